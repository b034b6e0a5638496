//! Kernels, buffers, streams and the backend interface of isokern. Programs use the `isokern` crate.

pub mod backend;
mod error;
mod host;
mod kernel;
mod library;
pub mod maths;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;

pub use error::{Error, KernelFailure, Result};
pub use host::*;
pub use isokern_macros::{Args, Data, Shared, device, kernel};
pub use kernel::*;
