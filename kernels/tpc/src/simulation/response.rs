//! What the readout makes of the crossings: resolution, charge, losses, overlaps and noise.

use super::material::stopping_power;
use super::random::Random;
use super::{Crossing, Settings};
use crate::{Geometry, PadRow};

/// Delta electrons pull a few clusters much further off.
const TAIL_SHARE: f64 = 0.02;
const TAIL_WIDENING: f64 = 3.0;
/// The others have this share of the geometry's errors, which are the rms of all.
const CORE: f64 = 0.928;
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
    /// Where it appears if it is made this much later.
    pub fn delayed(self, time_us: f64, geometry: &Geometry) -> Self {
        let velocity = geometry.side(self.sector) * geometry.drift_velocity_cm_per_us();
        Self { z: self.z - f64::from(velocity) * time_us, ..self }
    }

    pub fn arrival_us(&self, geometry: &Geometry) -> f64 {
        let height = f64::from(geometry.side(self.sector)) * self.z;
        (f64::from(geometry.drift_length_cm()) - height) / f64::from(geometry.drift_velocity_cm_per_us())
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
        Self { settings, dead: (0..settings.geometry.sectors()).map(sector).collect() }
    }

    fn pads(&self, row: u32) -> &PadRow {
        &self.settings.geometry.rows()[row as usize]
    }

    /// The cluster that a crossing leaves, if any.
    pub fn measure(&self, at: &Crossing, particle: usize, mass: f64, random: &mut Random) -> Option<Signal> {
        let geometry = &self.settings.geometry;
        let normal = if geometry.is_curved() { at.y.atan2(at.x) } else { 0.0 };
        let (sin_phi, cos_phi) = (at.phi - normal).sin_cos();
        if self.dead[at.sector as usize][at.row as usize]
            || sin_phi.abs() > MAX_SIN_PHI
            || random.chance(self.settings.cluster_loss)
        {
            return None;
        }
        let pads = self.pads(at.row);
        let (height, edge) = (f64::from(pads.pad_height), f64::from(pads.half_width()));
        let (errors, length) = (geometry.resolution(), f64::from(geometry.drift_length_cm()));
        let diffusion = f64::from(errors.diffusion_sqrt_cm).powi(2) * (length - at.z.abs());
        let scale =
            CORE * self.settings.smearing * if random.chance(TAIL_SHARE) { TAIL_WIDENING } else { 1.0 };
        let sigma = |floor: f32, angular: f32, slope: f64| {
            scale
                * (f64::from(floor).powi(2) + (f64::from(angular) * height * slope).powi(2) + diffusion)
                    .sqrt()
        };
        let sigma_y = normal.cos() * sigma(errors.floor_y_cm, errors.angular_y, sin_phi / cos_phi);
        let sigma_z = sigma(errors.floor_z_cm, errors.angular_z, at.tan_lambda / cos_phi);

        let sec_lambda = (1.0 + at.tan_lambda.powi(2)).sqrt();
        let beta_gamma = sec_lambda / (at.q_over_pt.abs() * mass);
        let mean_charge = GAIN * stopping_power(beta_gamma) * height * sec_lambda / cos_phi.abs();
        Some(Signal {
            sector: at.sector,
            row: at.row,
            y: (at.y + random.normal(sigma_y)).clamp(-edge, edge),
            z: (at.z + random.normal(sigma_z)).clamp(-length, length),
            charge: mean_charge * random.normal(CHARGE_SPREAD).exp(),
            particle: Some(particle),
        })
    }

    /// A cluster at a random place, in a frame whose last collision is at `last_us`; `None` if that is in a dead row.
    pub fn noise(&self, last_us: f64, random: &mut Random) -> Option<Signal> {
        let geometry = &self.settings.geometry;
        let (sector, row) = (random.index(geometry.sectors()), random.index(geometry.rows().len()));
        let edge = f64::from(self.pads(row as u32).half_width());
        let [side, length, velocity] =
            [geometry.side(sector as u32), geometry.drift_length_cm(), geometry.drift_velocity_cm_per_us()]
                .map(f64::from);
        (!self.dead[sector][row]).then(|| Signal {
            sector: sector as u32,
            row: row as u32,
            y: random.between(-edge, edge),
            z: side * random.between(-velocity * last_us, length),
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
