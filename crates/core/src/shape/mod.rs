//! Views and outputs of several dimensions.

#![allow(clippy::needless_range_loop, reason = "GPUs unroll loops over ranges, but not all others")]

mod host;
mod out;
mod placement;
mod points;
mod view;

pub use host::Shaped;
pub use out::{Out2, Out3, OutN};
pub(crate) use points::{Points, Window};
pub use view::{View2, View3, ViewN};
