//! Exact motion in a uniform field, over steps much shorter than a turn.

use std::f64::consts::PI;

/// This many bring a step down to under a micrometre.
const HALVINGS: u32 = 16;

/// A point on a helix about the z axis, in any frame that shares that axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Helix {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    /// The direction of flight in the x-y plane.
    pub phi: f64,
    pub tan_lambda: f64,
    /// The change of `phi` per cm of transverse path.
    pub curvature: f64,
}

impl Helix {
    pub fn radius(&self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The point after `arc` cm of transverse path.
    pub fn advanced(&self, arc: f64) -> Self {
        let half_turn = 0.5 * self.curvature * arc;
        let chord = if half_turn == 0.0 { arc } else { arc * half_turn.sin() / half_turn };
        let (sin, cos) = (self.phi + half_turn).sin_cos();
        Self {
            x: self.x + chord * cos,
            y: self.y + chord * sin,
            z: self.z + arc * self.tan_lambda,
            phi: self.phi + 2.0 * half_turn,
            ..*self
        }
    }

    /// The same point in a frame turned by `angle`, with `phi` from −π to π.
    pub fn in_frame(&self, angle: f64) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self {
            x: self.x * cos + self.y * sin,
            y: self.y * cos - self.x * sin,
            phi: (self.phi - angle + PI).rem_euclid(2.0 * PI) - PI,
            ..*self
        }
    }

    /// Where the helix meets a cylinder round the z axis, which it crosses within `arc`.
    pub fn at_radius(&self, radius: f64, arc: f64) -> Self {
        let (mut near, mut far) = (0.0, arc);
        for _ in 0..HALVINGS {
            let middle = 0.5 * (near + far);
            let is_before = (self.advanced(middle).radius() < radius) == (self.radius() < radius);
            (near, far) = if is_before { (middle, far) } else { (near, middle) };
        }
        self.advanced(near)
    }

    /// Where the helix meets the plane `x`, unless it turns back first.
    pub fn at_plane(&self, x: f64) -> Option<Self> {
        let (sin, cos) = self.phi.sin_cos();
        let sin_there = sin + self.curvature * (x - self.x);
        if sin_there.abs() >= 1.0 {
            return None;
        }
        let cos_there = (1.0 - sin_there * sin_there).sqrt().copysign(cos);
        let dy = (x - self.x) * (sin + sin_there) / (cos + cos_there);
        let chord = (x - self.x).hypot(dy);
        let sin_half_turn = 0.5 * self.curvature * chord;
        let arc = if sin_half_turn == 0.0 { chord } else { chord * sin_half_turn.asin() / sin_half_turn };
        let (z, phi) = (self.z + arc * self.tan_lambda, sin_there.atan2(cos_there));
        Some(Self { x, y: self.y + dy, z, phi, ..*self })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plane_is_met_where_stepping_arrives() {
        for (phi, curvature) in [(0.3, 0.02), (2.6, -0.01), (-0.4, 0.0)] {
            let start = Helix { x: 90.0, y: 3.0, z: -7.0, phi, tan_lambda: 0.6, curvature };
            let end = start.advanced(5.0);
            let met = start.at_plane(end.x).unwrap();
            for difference in [met.y - end.y, met.z - end.z, met.phi - end.phi] {
                assert!(difference.abs() < 1e-12, "{met:?} is not {end:?}");
            }
        }
    }

    #[test]
    fn a_plane_beyond_the_circle_is_never_met() {
        let start = Helix { x: 0.0, y: 0.0, z: 0.0, phi: 0.0, tan_lambda: 0.0, curvature: 0.1 };
        assert!(start.at_plane(9.9).is_some() && start.at_plane(10.1).is_none());
    }
}
