//! How well a cluster is measured.

use isokern::prelude::*;

use super::{Crossing, TrackState, at_least};
use crate::Geometry;
use crate::detector::RowPlane;
use crate::occupancy::Widening;
use crate::settings::ErrorSettings;

const DRIFT_LENGTH: f32 = Geometry::DRIFT_LENGTH_CM;

/// The squares of the [`ErrorSettings`].
#[derive(Clone, Copy, Debug, Data)]
pub struct Variances {
    floor_y: f32,
    floor_z: f32,
    diffusion: f32,
    angular_y: f32,
    angular_z: f32,
    edge_y: f32,
    edge_width_cm: f32,
    pub tail_chi2: f32,
}

impl Variances {
    pub fn new(errors: &ErrorSettings) -> Self {
        let square = |error: f32| error * error;
        Self {
            floor_y: square(errors.floor_y_cm),
            floor_z: square(errors.floor_z_cm),
            diffusion: square(errors.diffusion_sqrt_cm),
            angular_y: square(errors.angular_y),
            angular_z: square(errors.angular_z),
            edge_y: square(errors.edge_y_cm),
            edge_width_cm: errors.edge_width_cm,
            tail_chi2: errors.tail_chi2,
        }
    }
}

#[device]
impl Variances {
    /// Those in y and z of the cluster that a track leaves in a row.
    pub fn of(&self, track: &TrackState, crossing: &Crossing, row: &RowPlane, wider: Widening) -> (f32, f32) {
        let (drift, crowding) = (at_least(DRIFT_LENGTH - track.z.abs(), 0.0), wider.crowding * row.over_x);
        let common = self.diffusion.mul_add(drift, crowding * crowding);
        let (across_y, across_z) = (row.pad_height * crossing.dy_dx, row.pad_height * crossing.dz_dx);
        let edge = if row.half_width - track.y.abs() < self.edge_width_cm { self.edge_y } else { 0.0 };
        (
            wider.scale * (self.angular_y.mul_add(across_y * across_y, self.floor_y) + (common + edge)),
            wider.scale * (self.angular_z.mul_add(across_z * across_z, self.floor_z) + common),
        )
    }
}
