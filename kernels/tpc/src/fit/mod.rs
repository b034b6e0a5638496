//! The final fit, and the lists that go back to the host.

pub mod attach;
pub mod dedx;
pub mod kalman;
pub mod masses;
pub mod output;
pub mod residuals;
