//! A track at one place in the detector, and the time of its collision.

use isokern::prelude::*;

use crate::detector::{Conditions, Sector};
use crate::model::TrackState;

/// A track on one row of one sector.
#[derive(Clone, Copy, Debug, Data)]
pub struct Position {
    pub state: TrackState,
    pub sector: Sector,
    pub row: u32,
    /// The time from the trigger or the frame's start to the track's collision, in cm of drift. The state holds the true z.
    pub delay: f32,
    /// Whether that time is known, from a trigger or from crossing the electrode. Otherwise it is an estimate.
    pub is_timed: bool,
}

#[device]
impl Position {
    /// The same track with its covariance multiplied by `factor`, ready for another pass over its rows.
    pub fn loosened(&self, factor: f32) -> Position {
        let mut position = *self;
        position.state.scale_covariance(factor);
        position
    }

    /// The distance from the electrode, into its own sector.
    pub fn height(&self) -> f32 {
        self.sector.side() * self.state.z
    }

    /// Where its clusters appear along z.
    pub fn apparent_z(&self) -> f32 {
        self.state.z + self.sector.z_shift(self.delay)
    }

    /// The track through the same clusters, had its collision come at another time.
    pub fn at_time(&self, delay: f32) -> Position {
        let mut position = Position { delay, ..*self };
        position.state.z += self.sector.z_shift(self.delay - delay);
        position
    }

    /// The time that would put it at this height.
    pub fn time_for(&self, height: f32) -> f32 {
        self.delay + (height - self.height())
    }

    /// Its x and y in the frame that is common to the sectors.
    pub fn global(&self) -> (f32, f32) {
        self.state.global(self.sector.turn())
    }

    /// The sine and cosine of its outward direction in the frame that is common to the sectors.
    pub fn heading(&self) -> (f32, f32) {
        self.state.heading(self.sector.turn())
    }
}

/// The collision time of a track with these ends: that which makes it come from z = 0 if it points at the beam line,
/// changed as little as will keep both ends inside the drift volume.
#[device]
fn estimate_time(inner: &Position, outer: &Position, conditions: &Conditions) -> f32 {
    let (approach, cuts) = (inner.state.approach(conditions.bend), &conditions.frames);
    let rise = outer.at_time(inner.delay).height() - inner.height();
    let height = if approach.distance.abs() < cuts.max_pointing_cm {
        inner.sector.side() * inner.state.t * approach.path
    } else {
        cuts.usual_tan_lambda * inner.state.x - rise.min(0.0)
    };
    inner.time_for(height.min(conditions.shape.drift_cm - rise.max(0.0)).max((-rise).max(0.0)))
}

/// Both ends of a track at its estimated time, unless the time is known.
#[device]
pub fn timed(inner: Position, outer: Position, conditions: &Conditions) -> (Position, Position) {
    if inner.is_timed {
        return (inner, outer);
    }
    let time = estimate_time(&inner, &outer, conditions);
    (inner.at_time(time), outer.at_time(time))
}

/// The one collision time at which a piece that ends in `before` runs on into one that starts at `after`, across
/// the electrode, and the χ² of the time that they have. Their times move the two in opposite directions.
#[device]
pub fn crossing_time(before: &Position, after: &Position) -> (f32, f32) {
    let ((x0, y0), (x1, y1), (sin, cos)) = (before.global(), after.global(), before.heading());
    let path = (x1 - x0) * cos + (y1 - y0) * sin;
    let gap = after.at_time(before.delay).state.z
        - (before.state.z + 0.5 * (before.state.t + after.state.t) * path);
    let variance = before.state.zz + after.state.zz + path * path * (before.state.tt + after.state.tt);
    (before.delay + 0.5 * before.sector.side() * gap, gap * gap / variance)
}
