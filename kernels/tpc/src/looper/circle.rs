//! The helix on which a track goes on beyond one of its ends.

use std::f32::consts::TAU;

use isokern::prelude::*;

use crate::position::Position;

/// In the frame that is common to the sectors, and in apparent z.
#[derive(Clone, Copy, Debug, Data)]
pub struct Circle {
    pub centre_x: f32,
    pub centre_y: f32,
    /// Positive if it turns toward greater azimuth.
    pub radius: f32,
    /// The end's azimuth about the centre.
    angle: f32,
    pub z: f32,
    /// The change of z per cm of transverse path.
    pub slope: f32,
}

#[device]
impl Circle {
    /// The way on from an outer or an inner end, for a track with this q/pT, which is not zero.
    pub fn leaving(end: &Position, outer: bool, q: f32, bend: f32) -> Circle {
        let ((x, y), (sin, cos), radius) = (end.global(), end.heading(), 1.0 / (bend * q));
        let (to_centre_x, to_centre_y, way) = (-radius * sin, radius * cos, if outer { 1.0 } else { -1.0 });
        Circle {
            centre_x: x + to_centre_x,
            centre_y: y + to_centre_y,
            radius: way * radius,
            angle: (-to_centre_y).atan2(-to_centre_x),
            z: end.apparent_z(),
            slope: way * end.state.t,
        }
    }

    /// An angle that is behind the end by less than `overlap` gives a negative path, and not a whole turn.
    fn path_to_angle(&self, angle: f32, overlap: f32) -> f32 {
        let turn = (angle - self.angle) * self.radius.signum() + overlap;
        (turn - TAU * (turn / TAU).floor() - overlap) * self.radius.abs()
    }

    /// The transverse path to where it first passes a position.
    pub fn path_to(&self, to: &Position, overlap: f32) -> f32 {
        let (x, y) = to.global();
        self.path_to_angle((y - self.centre_y).atan2(x - self.centre_x), overlap)
    }

    /// The same to the start of a circle with about the same centre.
    pub fn path_to_start(&self, other: &Circle, overlap: f32) -> f32 {
        self.path_to_angle(other.angle, overlap)
    }

    /// The point after this much transverse path.
    pub fn after(&self, path: f32) -> (f32, f32, f32) {
        let ((sin, cos), radius) = ((self.angle + path / self.radius).sin_cos(), self.radius.abs());
        (self.centre_x + radius * cos, self.centre_y + radius * sin, self.z + self.slope * path)
    }
}
