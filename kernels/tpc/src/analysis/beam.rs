//! A track's parameters at the beam line.

use std::f64::consts::{PI, TAU};

use super::Analysis;
use super::flight::{D, Z};

/// A particle where its track is nearest to the beam line, in the global frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AtBeamLine {
    /// The distance in cm, which is positive if the beam line is on the right of the outward track, seen from positive z.
    pub dca_xy: f32,
    /// Its z there, in cm.
    pub dca_z: f32,
    /// The azimuth of its direction of flight, from 0 to 2π.
    pub phi: f32,
    /// Its pz over its transverse momentum.
    pub tan_lambda: f32,
    /// In 1/GeV. There is none without a field.
    pub q_over_pt: Option<f32>,
    /// Of those five: the lower triangle, row by row. That of `dca_z` includes the error of a time that is not known.
    pub covariance: [f32; 15],
    /// In GeV, likewise only with a field.
    pub momentum: Option<[f32; 3]>,
}

impl Analysis {
    /// That of the track at this place among [`tracks`](Self::tracks); `None` for a particle that moves inward and stops before.
    pub fn at_beam_line(&self, index: usize) -> Option<AtBeamLine> {
        let (track, mut flight) = (&self.tracks[index], self.nearest[index]?);
        flight.covariance[Z][Z] += self.time_variance(index);
        let (way, turn) = if track.is_inward { (-1.0, PI) } else { (1.0, 0.0) };
        let signs = [1.0, 1.0, 1.0, way, way];
        let mut triangle =
            (D..5).flat_map(|i| (D..=i).map(move |j| signs[i] * signs[j] * flight.covariance[i][j]));
        let has_momentum = track.pt().is_some();
        Some(AtBeamLine {
            dca_xy: flight.offset_from([0.0; 2])[1] as f32,
            dca_z: flight.position[2] as f32,
            phi: (flight.phi() + turn).rem_euclid(TAU) as f32,
            tan_lambda: (way * flight.t) as f32,
            q_over_pt: track.q_over_pt.map(|_| (way * flight.q) as f32),
            covariance: std::array::from_fn(|_| triangle.next().expect("it has 15") as f32),
            momentum: has_momentum.then(|| flight.momentum().map(|it| (way * it) as f32)),
        })
    }

    /// What a track's unknown time does to its z. One that points at the beam line has been put at z = 0, and is off by its
    /// vertex's z. Any other may be anywhere in its half of the chamber.
    pub(super) fn time_variance(&self, index: usize) -> f64 {
        let (track, geometry) = (&self.tracks[index], &self.chamber.geometry);
        if track.is_timed {
            return 0.0;
        }
        let [distance, z] = track.closest_approach();
        let is_pointing = distance.abs() < self.chamber.settings.frames.max_pointing_cm;
        let [spread, length] = [geometry.collision_spread_cm(), geometry.drift_length_cm()];
        f64::from(if is_pointing { (spread * spread).max(z * z) } else { length * length / 12.0 })
    }
}
