//! A helix in the global frame, and its covariance.

use std::array::from_fn;
use std::f64::consts::TAU;

use isokern::maths::double;

/// The places in a covariance: the offset to the left, z, the azimuth, tan λ and q/pT.
pub const D: usize = 0;
pub const Z: usize = 1;
pub const PHI: usize = 2;
pub const T: usize = 3;
pub const Q: usize = 4;

type Matrix = [[f64; 5]; 5];

/// A point of a track in the global frame, and its outward direction.
#[derive(Clone, Copy)]
pub struct Flight {
    pub position: [f64; 3],
    /// The cosine and sine of its azimuth.
    pub heading: [f64; 2],
    pub t: f64,
    /// That of a particle which moves outward along it.
    pub q: f64,
    /// In the upright plane that is square to it.
    pub covariance: Matrix,
}

/// The cosine, and the sine over the angle, for up to a quarter of a radian. The series are far quicker than the functions.
fn cos_and_sinc(angle: f64) -> [f64; 2] {
    let series = |factors: [f64; 5]| {
        factors.iter().rev().fold(1.0, |sum, factor| 1.0 - angle * angle * sum * (1.0 / factor))
    };
    [series([2.0, 12.0, 30.0, 56.0, 90.0]), series([6.0, 20.0, 42.0, 72.0, 110.0])]
}

fn turned([x, y]: [f64; 2], [cos, sin]: [f64; 2]) -> [f64; 2] {
    [x * cos - y * sin, x * sin + y * cos]
}

impl Flight {
    /// From 0 to 2π.
    pub fn phi(&self) -> f64 {
        double::atan2(self.heading[1], self.heading[0]).rem_euclid(TAU)
    }

    /// By a small angle.
    pub fn turn(&mut self, angle: f64) {
        let [cos, sinc] = cos_and_sinc(angle);
        self.heading = turned(self.heading, [cos, angle * sinc]);
    }

    /// How far it is ahead of a point, and to the left of it.
    pub fn offset_from(&self, point: [f64; 2]) -> [f64; 2] {
        let ([cos, sin], [x, y]) = (self.heading, [0, 1].map(|axis| self.position[axis] - point[axis]));
        [x * cos + y * sin, y * cos - x * sin]
    }

    /// The transverse path to where it is nearest to a point.
    pub fn path_to(&self, point: [f64; 2], curvature: f64) -> f64 {
        let [along, across] = self.offset_from(point);
        if curvature == 0.0 {
            -along
        } else {
            -double::atan2(curvature * along, 1.0 + curvature * across) / curvature
        }
    }

    /// Needs a field.
    pub fn momentum(&self) -> [f64; 3] {
        let [cos, sin] = self.heading;
        [cos, sin, self.t].map(|it| it / self.q.abs())
    }

    pub fn radius(&self) -> f64 {
        let [x, y, _] = self.position;
        (x * x + y * y).sqrt()
    }

    pub fn after(&self, path: f64, curvature: f64) -> Self {
        let (half, [x, y, z]) = (0.5 * curvature * path, self.position);
        let [cos, sinc] = cos_and_sinc(half);
        let (chord, middle) = (path * sinc, turned(self.heading, [cos, half * sinc]));
        let position = [x + chord * middle[0], y + chord * middle[1], z + self.t * path];
        Self { position, heading: turned(middle, [cos, half * sinc]), ..*self }
    }

    pub fn advance(&mut self, path: f64, bend: f64) {
        let (curvature, t) = (bend * self.q, self.t);
        let [half_cos, half_sinc] = cos_and_sinc(0.5 * curvature * path);
        // These are sin(turn) / curvature and (1 - cos(turn)) / curvature².
        let (sine, versine) = (path * half_sinc * half_cos, 0.5 * path * path * half_sinc * half_sinc);
        let cos = 1.0 - curvature * curvature * versine;
        // A track that is further inside the turn has a shorter way, and so climbs less.
        let climb = [sine, versine, bend * path * path * path / 6.0].map(|it| -t * curvature * it);
        *self = self.after(path, curvature);
        self.transform(&[
            [cos, 0.0, sine, 0.0, bend * versine],
            [climb[0], 1.0, climb[1], path, climb[2]],
            [-curvature * curvature * sine, 0.0, cos, 0.0, bend * sine],
            [0.0, 0.0, 0.0, 1.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, 1.0],
        ]);
    }

    pub fn transform(&mut self, jacobian: &Matrix) {
        let dot = |a: &[f64; 5], b: &[f64; 5]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let half: Matrix = from_fn(|i| from_fn(|j| dot(&jacobian[i], &self.covariance[j])));
        self.covariance = from_fn(|i| from_fn(|j| dot(&half[i], &jacobian[j])));
    }
}
