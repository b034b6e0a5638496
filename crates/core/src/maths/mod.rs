//! Elementary functions that give the same bits on every backend and on the host.
//!
//! In a kernel, `x.sin()` means [`single::sin`] or [`double::sin`], and so on for the rest. They use only
//! correctly rounded operations, are within 2 ulp of the true value for every input, and have the special
//! cases of their namesakes in `std`.
//!
//! ```
//! use isokern_core::maths::{double, single};
//!
//! assert_eq!(single::log10(1000.0), 3.0);
//! assert_eq!(double::atan2(0.0, -1.0), std::f64::consts::PI);
//! ```

// Each family of functions is written once, in terms of `Float`, and compiled as a submodule of both
// precisions, which supply its constants and polynomials.
#![allow(clippy::duplicate_mod)]

pub mod double;
mod huge_angle;
pub(crate) mod named;
pub mod single;
