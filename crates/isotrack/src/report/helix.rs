//! The curve that is drawn for a track: its fit, in a uniform field and with no material.

use std::f32::consts::PI;

use isokern_tpc::Geometry;
use serde::Serialize;

/// In cm.
pub type Point = [f32; 3];

/// The step of the search for the chamber's wall.
const STEP_CM: f32 = 2.0;

/// A point of a sector's frame, in the global one.
pub fn global(geometry: &Geometry, sector: u32, [x, y, z]: Point) -> Point {
    let [x, y] = geometry.to_global(sector, [x.into(), y.into()]);
    [x as f32, y as f32, z]
}

/// In the global frame, going outward.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Helix {
    pub start: Point,
    /// The azimuth of its direction at the start.
    pub heading: f32,
    /// In 1/cm; positive if it turns anticlockwise.
    pub curvature: f32,
    pub tan_lambda: f32,
    /// In the x-y plane, in cm.
    pub length: f32,
}

impl Helix {
    /// The distance from its start, in the x-y plane.
    pub fn chord_to(&self, [x, y, _]: Point) -> f32 {
        (x - self.start[0]).hypot(y - self.start[1])
    }

    /// The length at which it is as far from its start as `end` is, up to half a turn.
    pub fn length_to(&self, end: Point) -> f32 {
        let (chord, bend) = (self.chord_to(end), self.curvature.abs());
        if bend == 0.0 { chord } else { 2.0 * (0.5 * bend * chord).min(1.0).asin() / bend }
    }

    /// The length at which it leaves a cylinder or stops moving outward.
    pub fn length_within(&self, radius: f32, half_length: f32) -> f32 {
        let ([mut x, mut y, z], mut length) = (self.start, 0.0);
        while length < PI * radius
            && x.hypot(y) < radius
            && (z + self.tan_lambda * length).abs() < half_length
        {
            let (sin, cos) = (self.heading + self.curvature * (length + 0.5 * STEP_CM)).sin_cos();
            if x * cos + y * sin < 0.0 {
                break;
            }
            (x, y, length) = (x + STEP_CM * cos, y + STEP_CM * sin, length + STEP_CM);
        }
        length.max(STEP_CM)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outward(curvature: f32, tan_lambda: f32) -> Helix {
        Helix { start: [100.0, 0.0, 0.0], heading: 0.0, curvature, tan_lambda, length: 0.0 }
    }

    #[test]
    fn the_length_to_a_point_follows_the_circle() {
        assert_eq!(outward(0.0, 0.0).length_to([130.0, 0.0, 9.0]), 30.0);
        assert!((outward(-0.02, 0.0).length_to([150.0, -50.0, 0.0]) - 25.0 * PI).abs() < 1e-3);
        assert!((outward(0.02, 0.0).length_to([100.0, 120.0, 0.0]) - 50.0 * PI).abs() < 1e-3);
    }

    #[test]
    fn it_ends_at_the_wall_at_the_end_plate_or_where_it_turns_back() {
        assert_eq!(outward(0.0, 0.0).length_within(250.0, 200.0), 150.0);
        assert_eq!(outward(0.0, -2.0).length_within(250.0, 200.0), 100.0);
        let furthest = 50.0 * (PI - 2f32.atan());
        assert!((outward(0.02, 0.0).length_within(250.0, 200.0) - furthest).abs() < STEP_CM);
    }
}
