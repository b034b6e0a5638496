//! A field that is not quite uniform.
//!
//! A step follows the helix of the field's bending part at its start. The part across the track then turns it toward
//! or away from the beam axis. The covariance is carried by the helix alone, as that part is a few percent at most.

use isokern::prelude::*;

use super::{Crossing, TrackState};
use crate::settings::FieldSettings;

/// What the field does to one track where it is. Each is a rate per cm of transverse path and per unit of q/pT.
#[derive(Clone, Copy, Data)]
pub struct LocalField {
    /// Of φ.
    pub bend: f32,
    /// Of the dip angle λ.
    pub dip: f32,
}

#[device]
fn quadratic(k: &[f32; 10], x: f32, y: f32, z: f32) -> f32 {
    k[0] + x * (k[1] + k[4] * x + k[5] * y + k[6] * z)
        + y * (k[2] + k[7] * y + k[8] * z)
        + z * (k[3] + k[9] * z)
}

#[device]
impl LocalField {
    pub fn uniform(bend: f32) -> LocalField {
        LocalField { bend, dip: 0.0 }
    }

    /// `angle` is that of the track's frame, and `bend` that of the nominal field.
    pub fn new(track: &TrackState, angle: f32, map: &FieldSettings, bend: f32) -> LocalField {
        let turn = angle.sin_cos();
        let ((x, y), (along_y, along_x)) = (track.global(turn), track.heading(turn));
        let (bx, by) = (quadratic(&map.x, x, y, track.z), quadratic(&map.y, x, y, track.z));
        let bz = quadratic(&map.z, x, y, track.z);
        LocalField {
            bend: bend * (bz - track.t * (along_x * bx + along_y * by)),
            dip: bend * (along_y * bx - along_x * by),
        }
    }

    /// Applies the change of dip along the step that ended in `crossing`. The momentum stays, so pT changes.
    pub fn tilt(&self, track: &mut TrackState, crossing: &Crossing) {
        let turn = self.dip * track.q * crossing.path;
        track.q += track.q * track.t * turn;
        track.t += (1.0 + track.t * track.t) * turn;
    }
}
