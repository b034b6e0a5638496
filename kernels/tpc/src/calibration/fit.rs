//! Fits the stacks' shifts and the drift velocity to the jumps of tracks.

use std::collections::{HashMap, HashSet};

use super::response::Response;
use super::seams::{self, Point};
use super::{Calibration, StackShift};
use crate::detector::Sector;
use crate::least_squares::{Equations, Measured, miss};
use crate::{Cluster, Geometry, Result, Settings, Track, Tracks};

/// Slower tracks scatter too much, in GeV.
const MIN_PT_GEV: f32 = 0.2;
/// A fit expects to move a stack by about this much, in cm. That settles what no jump shows, such as a shift of them all.
const PRIOR_CM: f64 = 1.0;
/// Likewise for the drift velocity, as a share. It is far looser, so a gap at the electrode goes to that and not to the stacks.
const PRIOR_DRIFT: f64 = 0.05;
/// A jump that misses the last round's fit by this χ² has half its weight.
const HALF_WEIGHT_CHI2: f64 = 9.0;
const ROUNDS: usize = 5;

/// Improves a calibration, from the tracks that were found with it in any number of events.
///
/// Tracks are found better with a better calibration, so do this two or three times.
pub struct Calibrator {
    geometry: Geometry,
    calibration: Calibration,
    collision_time_us: f32,
    response: Response,
    along_y: Vec<Measured>,
    along_z: Vec<Measured>,
    crossings: usize,
}

/// What a [`Calibrator`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Improved {
    /// With the dead regions and distortions that it had.
    pub calibration: Calibration,
    /// How often a track passed from one stack to another.
    pub jumps: usize,
    /// How many of those were at the electrode in a triggered event. Only they show the drift velocity.
    pub crossings: usize,
    /// The stacks that no track entered or left, which stay where they were.
    pub unseen_stacks: usize,
    /// The rms by which the stacks have moved, in y and z together, in cm.
    pub moved_cm: f32,
}

impl Calibrator {
    /// For tracks that are found with these.
    pub fn new(geometry: &Geometry, settings: &Settings, calibration: &Calibration) -> Result<Self> {
        calibration.check(geometry)?;
        Ok(Self {
            geometry: geometry.clone(),
            calibration: calibration.clone(),
            collision_time_us: settings.collision_time_us,
            response: Response::new(geometry, calibration),
            along_y: Vec::new(),
            along_z: Vec::new(),
            crossings: 0,
        })
    }

    /// Takes in one event.
    ///
    /// # Panics
    ///
    /// If the tracks are not of these clusters.
    pub fn add(&mut self, clusters: &[Cluster], tracks: &Tracks) {
        let by_id: HashMap<_, _> = clusters.iter().map(|cluster| (cluster.hit_id, cluster)).collect();
        let starts = self.geometry.stack_starts();
        for (track, hit_ids) in tracks.iter().filter(|(track, _)| track.pt().is_none_or(|pt| pt > MIN_PT_GEV))
        {
            let points = Vec::from_iter(hit_ids.iter().map(|id| self.point(by_id[id], track, starts.len())));
            for mut seam in seams::of_track(&points) {
                self.along_y.push(seam.y);
                match seam.drift_cm {
                    // A frame's track has been given the time at which its halves meet.
                    Some(_) if clusters[0].time.is_some() => continue,
                    Some(factor) => {
                        seam.z.terms.push((self.geometry.sectors() * starts.len(), factor));
                        self.crossings += 1;
                    }
                    None => {}
                }
                self.along_z.push(seam.z);
            }
        }
    }

    fn point(&self, cluster: &Cluster, track: &Track, stacks_per_sector: usize) -> Point {
        let geometry = &self.geometry;
        let (length, velocity) = (geometry.drift_length_cm(), geometry.drift_velocity_cm_per_us());
        let sector = Sector::new(cluster.sector, geometry.sectors_per_side() as u32);
        let z = match cluster.time {
            Some(time) => sector.side() * length + sector.z_shift(velocity * (time - track.time) as f32),
            None => cluster.z - sector.z_shift(velocity * self.collision_time_us),
        };
        let [x, y, z] = self.response.shifts().undo(sector, cluster.row, [cluster.x, cluster.y, z]);
        let [x, y] = geometry.to_global(cluster.sector, [x.into(), y.into()]);
        Point {
            position: [x, y, z.into()],
            stack: cluster.sector as usize * stacks_per_sector
                + geometry.rows()[cluster.row as usize].stack as usize,
            axis: geometry.to_global(cluster.sector, [1.0, 0.0]),
            drift_cm: f64::from(sector.side() * length - z),
        }
    }

    /// Fails if the result is beyond what a calibration may be.
    pub fn fit(self) -> Result<Improved> {
        let Self { geometry, mut calibration, along_y, along_z, crossings, .. } = self;
        let per_sector = geometry.stack_starts().len();
        let before = &calibration.stack_shifts(&geometry)[..geometry.sectors() * per_sector];
        let [y, z] = [&along_y, &along_z].map(|jumps| solve(jumps, before.len()));
        if crossings > 0 {
            let excess = calibration.drift_excess(&geometry) + z[before.len()] as f32;
            calibration.drift_velocity_cm_per_us = Some(geometry.drift_velocity_cm_per_us() / (1.0 - excess));
        }
        let to_microns = |cm: f64| ((cm * 1e4).round() / 1e4) as f32;
        let shift = |index: usize| StackShift {
            sector: (index / per_sector) as u32,
            stack: (index % per_sector) as u32,
            y_cm: to_microns(f64::from(before[index][0]) + y[index]),
            z_cm: to_microns(f64::from(before[index][1]) + z[index]),
        };
        calibration.stacks = (0..before.len()).map(shift).collect();
        calibration.check(&geometry)?;
        let seen: HashSet<_> = along_y.iter().flat_map(|jump| &jump.terms).map(|term| term.0).collect();
        let squares: f64 = (0..before.len()).map(|index| y[index] * y[index] + z[index] * z[index]).sum();
        Ok(Improved {
            calibration,
            jumps: along_y.len(),
            crossings,
            unseen_stacks: before.len() - seen.len(),
            moved_cm: (squares / before.len() as f64).sqrt() as f32,
        })
    }
}

/// The changes of the stacks along one axis, and then that of the drift velocity's excess.
fn solve(jumps: &[Measured], stacks: usize) -> Vec<f64> {
    let mut changes = Vec::new();
    for round in 0..ROUNDS {
        let mut equations = Equations::new(stacks + 1);
        for unknown in 0..=stacks {
            let prior = if unknown < stacks { PRIOR_CM } else { PRIOR_DRIFT };
            equations.add(&[(unknown, 1.0)], 0.0, 1.0 / (prior * prior));
        }
        for Measured { terms, value, variance } in jumps {
            let miss = if round == 0 { 0.0 } else { miss(terms, *value, &changes) };
            equations.add(terms, *value, 1.0 / (variance + miss * miss / HALF_WEIGHT_CHI2));
        }
        changes = equations.solve().0;
    }
    changes
}
