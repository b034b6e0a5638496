//! What a track's outward pass expected in a row, kept for its inward pass.
//!
//! A thread holds one for each row, which on a GPU is far more than fits in the caches. So each is packed into eight bytes.

use isokern::prelude::*;

use crate::model::reciprocals;
use crate::search::Prediction;

/// Positions are kept in steps of one over this, in cm, and only their low 16 bits: the passes agree to within 32 cm.
const STEPS_PER_CM: f32 = 1024.0;
/// A variance keeps its exponent and five more bits.
const VARIANCE_BITS: u32 = 13;
const DROPPED_BITS: u32 = 31 - VARIANCE_BITS;

#[device]
#[derive(Clone, Copy)]
pub struct Forecast {
    /// y above z.
    position: u32,
    /// From the top: whether the pass found a hit, the sector's slice, and the variances in y and z.
    rest: u32,
}

#[device]
fn steps(length: f32) -> u32 {
    (length * STEPS_PER_CM) as i32 as u32
}

/// The way from `length` to the position whose low bits are those of `kept`.
#[device]
fn way_to(kept: u32, length: f32) -> f32 {
    (((kept - steps(length)) << 16) as i32 >> 16) as f32 * (1.0 / STEPS_PER_CM)
}

#[device]
fn pack(variance: f32) -> u32 {
    variance.to_bits() >> DROPPED_BITS
}

/// The middle of the variances that have the low bits of `packed`.
#[device]
fn unpack(packed: u32) -> f32 {
    f32::from_bits(((packed % (1 << VARIANCE_BITS)) << DROPPED_BITS) | (1 << (DROPPED_BITS - 1)))
}

#[device]
impl Forecast {
    /// In no sector, and without a hit.
    pub fn none() -> Forecast {
        Forecast { position: 0, rest: u32::MAX >> 1 }
    }

    /// The prediction's variances are positive.
    pub fn new(prediction: &Prediction, had_hit: bool) -> Forecast {
        let (flags, (yy, zz)) =
            (((had_hit as u32) << 5) | prediction.sector.slice(), prediction.track_variances);
        Forecast {
            position: (steps(prediction.y) << 16) | (steps(prediction.z) & 0xffff),
            rest: (flags << (2 * VARIANCE_BITS)) | (pack(yy) << VARIANCE_BITS) | pack(zz),
        }
    }

    pub fn had_hit(self) -> bool {
        self.rest >> 31 != 0
    }

    /// The weighted mean with a prediction, if that is in the same frame, and otherwise that prediction.
    pub fn combined(self, mut with: Prediction) -> Prediction {
        if (self.rest >> (2 * VARIANCE_BITS)) % 32 == with.sector.slice() {
            let (yy, zz) = (unpack(self.rest >> VARIANCE_BITS), unpack(self.rest));
            let (track, hit) = (with.track_variances, with.hit_variances);
            let (over_y, over_z) = reciprocals(track.0 + yy, track.1 + zz);
            let (share_y, share_z) = (track.0 * over_y, track.1 * over_z);
            with.y = share_y.mul_add(way_to(self.position >> 16, with.y), with.y);
            with.z = share_z.mul_add(way_to(self.position, with.z), with.z);
            with.track_variances = (share_y * yy, share_z * zz);
            with.weights = reciprocals(with.track_variances.0 + hit.0, with.track_variances.1 + hit.1);
        }
        with
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detector::Sector;

    fn prediction(sector: u32, y: f32, z: f32, variance: f32) -> Prediction {
        Prediction {
            sector: Sector::new(sector),
            row: 0,
            time_offset: 0.0,
            is_timed: true,
            x: 100.0,
            y,
            z,
            dy_dx: 0.0,
            dz_dx: 0.0,
            track_variances: (variance, 2.0 * variance),
            hit_variances: (0.01, 0.01),
            weights: (0.0, 0.0),
            over_pads: true,
        }
    }

    #[test]
    fn the_mean_is_weighted_by_the_variances_anywhere_in_the_chamber() {
        for (y, z) in [(0.1, -0.1), (-31.9, 63.9), (42.0, -249.0), (-7.0, 480.0)] {
            let forecast = Forecast::new(&prediction(17, y - 0.4, z + 0.8, 0.03), true);
            let mean = forecast.combined(prediction(35, y, z, 0.01));
            assert!((mean.y - (y - 0.1)).abs() < 0.003 && (mean.z - (z + 0.2)).abs() < 0.004, "{y}, {z}");
            assert!((mean.track_variances.1 / 0.015 - 1.0).abs() < 0.01 && forecast.had_hit());
        }
    }

    #[test]
    fn a_forecast_from_another_frame_or_none_changes_nothing() {
        for forecast in [Forecast::none(), Forecast::new(&prediction(3, 1.0, 1.0, 0.01), false)] {
            assert!(!forecast.had_hit() && forecast.combined(prediction(4, 2.0, 2.0, 0.01)).y == 2.0);
        }
    }
}
