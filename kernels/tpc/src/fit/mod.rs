//! The final fit, and the lists that go back to the host.

pub mod attach;
mod dedx;
pub mod kalman;
pub mod output;
