//! How well a cluster is measured.

use isokern::prelude::*;

use super::{TrackState, at_least};
use crate::detector::{RowPlane, Shape};
use crate::occupancy::Widening;
use crate::settings::ErrorSettings;

/// This keeps the errors of a track that runs along a curved row finite.
const MIN_DR_DX: f32 = 0.1;

/// The squares of the [`ErrorSettings`].
#[derive(Clone, Copy, Debug, Data)]
pub struct Variances {
    drift_cm: f32,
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
    pub fn new(errors: &ErrorSettings, shape: &Shape) -> Self {
        let square = |error: f32| error * error;
        Self {
            drift_cm: shape.drift_cm,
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
    /// Those in y and z of the cluster that a track with these slopes leaves in a flat row.
    pub fn of(
        &self,
        track: &TrackState,
        (dy_dx, dz_dx): (f32, f32),
        row: &RowPlane,
        wider: Widening,
    ) -> (f32, f32) {
        let (drift, crowding) = (at_least(self.drift_cm - track.z.abs(), 0.0), wider.crowding * row.over_x);
        let common = self.diffusion.mul_add(drift, crowding * crowding);
        let (across_y, across_z) = (row.pad_height * dy_dx, row.pad_height * dz_dx);
        let edge = if row.half_width - track.y.abs() < self.edge_width_cm { self.edge_y } else { 0.0 };
        (
            wider.scale * (self.angular_y.mul_add(across_y * across_y, self.floor_y) + (common + edge)),
            wider.scale * (self.angular_z.mul_add(across_z * across_z, self.floor_z) + common),
        )
    }

    /// The same in a curved row. There the slopes to the radius count, and the track sees an error along the arc as one in y.
    pub fn on_cylinder(
        &self,
        track: &TrackState,
        (dy_dx, dz_dx): (f32, f32),
        row: &RowPlane,
        wider: Widening,
    ) -> (f32, f32) {
        let dr_dx = at_least(dy_dx.mul_add(track.y, track.x) * row.over_x, MIN_DR_DX);
        let slopes = (dy_dx.mul_add(track.x, -track.y) * row.over_x / dr_dx, dz_dx / dr_dx);
        let (along, z) = self.of(track, slopes, row, wider);
        (along * dr_dx * dr_dx, z)
    }
}
