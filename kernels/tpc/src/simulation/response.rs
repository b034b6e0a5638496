//! What the readout makes of the crossings: resolution, charge, losses, overlaps and noise.

use super::material::stopping_power;
use super::random::Random;
use super::{Crossing, Settings};
use crate::{Geometry, PadRow};

const DRIFT_LENGTH_CM: f64 = Geometry::DRIFT_LENGTH_CM as f64;
const DRIFT_VELOCITY: f64 = Geometry::DRIFT_VELOCITY_CM_PER_US as f64;

/// The resolution is the sum in quadrature of a floor, a share of the distance that the track covers over
/// the pad, and diffusion over the whole drift.
const FLOOR_CM: f64 = 0.05;
const SLOPE_SHARE: f64 = 0.12;
const DIFFUSION_CM: f64 = 0.065;
/// Delta electrons pull a few clusters much further off.
const TAIL_SHARE: f64 = 0.02;
const TAIL_WIDENING: f64 = 3.0;
/// A track that runs nearly along a row leaves no cluster in it.
const MAX_SIN_PHI: f64 = 0.97;

/// ADC counts per GeV·cm²/g of stopping power, for each cm of track.
const GAIN: f64 = 4e4;
/// The standard deviation of the charge's logarithm.
const CHARGE_SPREAD: f64 = 0.35;
const NOISE_CHARGE: f64 = 25.0;

/// Clusters closer than both of these are read out as one.
const MERGE_PADS: f64 = 1.2;
const MERGE_Z_CM: f64 = 0.6;

/// A cluster that has no `hit_id` yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Signal {
    pub sector: u32,
    pub row: u32,
    pub y: f64,
    pub z: f64,
    pub charge: f64,
    pub particle: Option<usize>,
}

impl Signal {
    fn side(&self) -> f64 {
        if (self.sector as usize) < Geometry::SECTORS / 2 { 1.0 } else { -1.0 }
    }

    /// Where it appears if it is made this much later.
    pub fn delayed(self, time_us: f64) -> Self {
        Self { z: self.z - self.side() * DRIFT_VELOCITY * time_us, ..self }
    }

    pub fn arrival_us(&self) -> f64 {
        (DRIFT_LENGTH_CM - self.side() * self.z) / DRIFT_VELOCITY
    }

    /// The centroid, credited to the particle that gave more charge.
    fn merged_with(self, other: Self) -> Self {
        let charge = self.charge + other.charge;
        let centroid = |a: f64, b: f64| (a * self.charge + b * other.charge) / charge;
        let particle = if self.charge >= other.charge { self.particle } else { other.particle };
        Self { y: centroid(self.y, other.y), z: centroid(self.z, other.z), charge, particle, ..self }
    }
}

pub(super) struct Readout<'a> {
    settings: &'a Settings,
    /// By sector, then row.
    dead: Vec<Vec<bool>>,
}

impl<'a> Readout<'a> {
    pub fn new(settings: &'a Settings, random: &mut Random) -> Self {
        let rows = settings.geometry.rows();
        let sector = |_| rows.iter().map(|_| random.chance(settings.dead_rows)).collect();
        Self { settings, dead: (0..Geometry::SECTORS).map(sector).collect() }
    }

    fn pads(&self, row: u32) -> &PadRow {
        &self.settings.geometry.rows()[row as usize]
    }

    /// The cluster that a crossing leaves, if any.
    pub fn measure(&self, at: &Crossing, particle: usize, mass: f64, random: &mut Random) -> Option<Signal> {
        let (sin_phi, cos_phi) = at.phi.sin_cos();
        if self.dead[at.sector as usize][at.row as usize]
            || sin_phi.abs() > MAX_SIN_PHI
            || random.chance(self.settings.cluster_loss)
        {
            return None;
        }
        let pads = self.pads(at.row);
        let (height, edge) = (f64::from(pads.pad_height), f64::from(pads.half_width()));
        let diffusion = DIFFUSION_CM.powi(2) * (1.0 - at.z.abs() / DRIFT_LENGTH_CM);
        let scale = self.settings.smearing * if random.chance(TAIL_SHARE) { TAIL_WIDENING } else { 1.0 };
        let sigma = |slope: f64| {
            scale * (FLOOR_CM.powi(2) + (SLOPE_SHARE * height * slope).powi(2) + diffusion).sqrt()
        };

        let sec_lambda = (1.0 + at.tan_lambda.powi(2)).sqrt();
        let beta_gamma = sec_lambda / (at.q_over_pt.abs() * mass);
        let mean_charge = GAIN * stopping_power(beta_gamma) * height * sec_lambda / cos_phi.abs();
        Some(Signal {
            sector: at.sector,
            row: at.row,
            y: (at.y + random.normal(sigma(sin_phi / cos_phi))).clamp(-edge, edge),
            z: (at.z + random.normal(sigma(at.tan_lambda / cos_phi)))
                .clamp(-DRIFT_LENGTH_CM, DRIFT_LENGTH_CM),
            charge: mean_charge * random.normal(CHARGE_SPREAD).exp(),
            particle: Some(particle),
        })
    }

    /// A cluster at a random place, in a frame whose last collision is at `last_us`; `None` if that is in a dead row.
    pub fn noise(&self, last_us: f64, random: &mut Random) -> Option<Signal> {
        let (sector, row) =
            (random.index(Geometry::SECTORS), random.index(self.settings.geometry.rows().len()));
        let edge = f64::from(self.pads(row as u32).half_width());
        let side = if sector < Geometry::SECTORS / 2 { 1.0 } else { -1.0 };
        (!self.dead[sector][row]).then(|| Signal {
            sector: sector as u32,
            row: row as u32,
            y: random.between(-edge, edge),
            z: side * random.between(-DRIFT_VELOCITY * last_us, DRIFT_LENGTH_CM),
            charge: NOISE_CHARGE * random.normal(CHARGE_SPREAD).exp(),
            particle: None,
        })
    }

    /// Joins the clusters that the readout cannot tell apart.
    pub fn merge_overlaps(&self, mut signals: Vec<Signal>) -> Vec<Signal> {
        signals.sort_by(|a, b| (a.sector, a.row).cmp(&(b.sector, b.row)).then(a.z.total_cmp(&b.z)));
        let mut merged: Vec<Signal> = Vec::with_capacity(signals.len());
        for signal in signals {
            let reach = MERGE_PADS * f64::from(self.pads(signal.row).pad_width);
            let overlap = merged
                .iter_mut()
                .rev()
                .take_while(|near| {
                    (near.sector, near.row) == (signal.sector, signal.row) && signal.z - near.z < MERGE_Z_CM
                })
                .find(|near| (near.y - signal.y).abs() < reach);
            match overlap {
                Some(near) => *near = near.merged_with(signal),
                None => merged.push(signal),
            }
        }
        merged
    }
}

#[cfg(test)]
mod tests {
    use super::super::System;
    use super::*;

    #[test]
    fn overlapping_clusters_become_their_centroid() {
        let settings = Settings::new(System::ProtonProton);
        let faint = Signal { sector: 3, row: 9, y: 1.0, z: 50.0, charge: 10.0, particle: Some(0) };
        let bright = Signal { y: 1.4, z: 50.4, charge: 30.0, particle: Some(1), ..faint };
        let apart =
            [Signal { y: 3.0, z: 50.2, ..faint }, Signal { z: 52.0, ..faint }, Signal { row: 10, ..faint }];
        let readout = Readout::new(&settings, &mut Random::new(0));
        let merged = readout.merge_overlaps([&[bright, faint][..], &apart].concat());
        assert_eq!((merged.len(), merged[0].charge, merged[0].particle), (4, 40.0, Some(1)));
        assert!((merged[0].y - 1.3).abs() < 1e-12 && (merged[0].z - 50.3).abs() < 1e-12);
    }
}
