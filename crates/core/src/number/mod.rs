//! Numbers for everyday work: code that is generic over floats, its derivatives, and random numbers.

mod dual;
mod random;
mod real;

pub use dual::Dual;
pub use random::{Float, Random, Whole, philox};
pub use real::Real;
