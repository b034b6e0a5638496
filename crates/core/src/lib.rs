//! Kernels, buffers, streams and the backend interface of isokern. Programs use the `isokern` crate.

#[cfg(not(target_pointer_width = "64"))]
compile_error!(
    "isokern needs a 64-bit target, as `usize` has 64 bits on every backend; build for one such as x86_64 or aarch64"
);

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
