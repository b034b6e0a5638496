//! Parallel building blocks for isokern: fill, reduce, scan, compact, histogram, sort and connected
//! components.
//!
//! Each gives the same bits on every backend, block size and warp width, also with float operators. Each
//! is a method of [`Primitives`] that queues launches on a stream and returns without waiting.
//!
//! ```
//! use isokern::prelude::*;
//! use isokern_primitives::{Scratch, Sum};
//!
//! # fn main() -> isokern::Result<()> {
//! let device = Device::from_env()?;
//! let stream = device.stream()?;
//! let mut scratch = Scratch::new();
//!
//! let charges = device.upload(&[4.0f32, 0.5, 2.0, 1.0])?;
//! let wanted = device.upload(&[true, false, true, true])?;
//! let (mut kept, mut count) = (device.zeros::<f32>(4)?, device.zeros::<u32>(1)?);
//! let mut total = device.zeros::<f32>(1)?;
//!
//! // The count of kept items never leaves the device.
//! scratch.on(&stream).compact(&charges, &wanted, &mut kept, &mut count)?;
//! scratch.on(&stream).first(&count).sort(&mut kept)?;
//! scratch.on(&stream).first(&count).reduce(Sum, &kept, &mut total)?;
//!
//! assert_eq!(stream.download(&kept)?[..3], [1.0, 2.0, 4.0]);
//! assert_eq!(stream.download(&total)?, [7.0]);
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "GPUs unroll loops over ranges, but not all others")]

mod block;
mod call;
mod combine;
mod compact;
mod components;
mod fill;
mod histogram;
pub mod kernels;
mod operator;
mod scan;
mod scratch;
mod segments;
mod sort;

use isokern::{Entry, entry};

pub use call::Primitives;
pub use combine::{AnyOperator, ClosureOperator, Combine, operator};
pub use compact::Flag;
pub use components::NO_VERTEX;
pub use histogram::{Binning, EvenBins, UnitBins};
pub use operator::{Max, Min, Operator, Sum};
pub use scratch::Scratch;
pub use sort::Key;

/// Every kernel of this crate, for a few representative types, to check that they compile for a device.
pub fn entries() -> Vec<Entry> {
    vec![
        entry!(fill::Fill::<u32>),
        entry!(fill::Fill::<u64>),
        entry!(scan::Reduce::<f32, Max>),
        entry!(scan::unordered::ReduceUnordered::<u32, Sum>),
        entry!(scan::Scan::<u32, Sum>),
        entry!(scan::Scan::<f64, Sum>),
        entry!(segments::Fold::<f32, Sum, false>),
        entry!(segments::Fold::<u64, Max, true>),
        entry!(compact::Compact::<f32, bool>[compact::ITEMS]),
        entry!(compact::Compact::<u32, u32>[compact::INDICES]),
        entry!(histogram::Histogram::<u32, UnitBins>),
        entry!(histogram::Histogram::<f32, EvenBins<f32>>),
        entry!(sort::radix::RadixSortCount::<u32, u32>),
        entry!(sort::alone::RadixSortAlone::<u32, u32>),
        entry!(sort::together::RadixSortTogether::<u32, u32, true>),
        entry!(sort::together::RadixSortTogether::<f64, f64, false>),
        entry!(sort::segmented::SegmentedSort::<u64, u32>),
        entry!(components::Components[components::SEPARATE]),
        entry!(components::Components[components::JOIN]),
        entry!(components::Components[components::FLATTEN]),
    ]
}
