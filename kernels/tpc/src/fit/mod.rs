//! The final fit, and the lists that go back to the host.

pub mod kalman;
pub mod output;
