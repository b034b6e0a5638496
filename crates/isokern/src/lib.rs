//! Write a kernel once in stable Rust, run it on a GPU or the CPU, and get the same bits from each.
//!
//! ```
//! use isokern::prelude::*;
//!
//! struct Scale;
//!
//! #[kernel]
//! impl Kernel for Scale {
//!     fn thread(t: Thread, factor: f32, x: &[f32], y: Out<f32>) {
//!         for (i, y) in t.own(y) {
//!             *y = factor * x[i];
//!         }
//!     }
//! }
//!
//! # fn main() -> isokern::Result<()> {
//! let device = Device::from_env()?;
//! let (stream, x, mut y) = (device.stream()?, device.upload(&[1.0, 2.0])?, device.zeros(2)?);
//! launch!(stream, Scale, Grid::auto(), (3.0, &x, &mut y))?;
//! assert_eq!(stream.download(&y)?, [3.0, 6.0]);
//! # Ok(())
//! # }
//! ```
//!
//! `docs/kernel-language.md` says what a kernel may contain, and `docs/running-kernels.md` covers the host.

#[cfg(doctest)]
#[doc = concat!(include_str!("../../../README.md"), include_str!("../../../docs/kernel-language.md"))]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/extending.md")]
struct Extending;

mod backends;
mod device;
#[cfg(feature = "clap")]
mod flags;
mod options;
mod selector;
mod source;
mod watchdog;

pub use device::{Device, Listing};
#[cfg(feature = "clap")]
pub use flags::DeviceArgs;
pub use isokern_core::*;
pub use options::Options;
pub use source::{Language, source};

/// What a backend implements, and the list of backends. `docs/extending.md` is the manual.
pub mod backend {
    pub use isokern_core::backend::*;

    pub use crate::backends::{Listed, listed, register};
}

/// Sharing streams and memory with code that uses cudarc, without a copy. It needs the feature `cudarc`.
#[cfg(feature = "cudarc")]
pub mod cuda {
    pub use isokern_cuda::{Lent, LentMut, SharedStream, cudarc};
}

/// What most programs need.
pub mod prelude {
    pub use std::cell::Cell;

    pub use isokern_core::{
        Args, Atomic, Block, BlockSize, Buffer, Columns, Data, Event, Grid, Kernel, Lanes, Launch, Mask, Out,
        Pinned, Scatter, Segments, Shared, Stream, Thread, Value, View, ViewMut, device, entry, fence,
        kernel, lanes, launch, prefetch, prepare, shared,
    };

    pub use crate::Device;
}
