//! The track model: a helix with a Kalman filter, and the gas that it passes through.

mod field;
mod material;
mod state;
#[cfg(test)]
mod tests;

pub use field::LocalField;
pub use material::Medium;
pub use state::{Crossing, TrackState};
