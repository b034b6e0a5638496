//! Kernels, buffers, streams and the backend interface of isokern. Programs use the `isokern` crate.

pub mod backend;
pub mod closures;
mod error;
mod host;
mod kernel;
mod library;
pub mod maths;
mod number;
mod shape;
mod tally;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;

pub use closures::{Closure, Function};
pub use error::{Error, KernelFailure, Result};
pub use host::*;
pub use isokern_macros::{Args, Data, Shared, device, kernel};
pub use kernel::*;
pub use number::*;
pub use shape::{Out2, Out3, OutN, Shaped, View2, View3, ViewN};
pub use tally::*;

/// Generic floats in kernels, with the feature `num-traits`.
#[cfg(feature = "num-traits")]
pub mod num_traits {
    pub use crate::library::foreign::float::Float;
}
