//! The track model: a helix with a Kalman filter, the gas that it passes through, and the clusters that it leaves.

mod field;
mod material;
mod state;
#[cfg(test)]
mod tests;
mod variances;

use isokern::prelude::*;

pub use field::LocalField;
pub use material::{Hypothesis, KAON_GEV, Medium, PION_GEV, PROTON_GEV, SCATTERING_GEV, stopping_power};
pub use state::{Crossing, TrackState};
pub use variances::Variances;

/// Like `max`, but cheaper, as it need not pass over a NaN in `least`.
#[device]
pub fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

/// Likewise for `min`.
#[device]
pub fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}
