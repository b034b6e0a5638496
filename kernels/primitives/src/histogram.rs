//! Counting items by bin. Integer additions commute, so the order of the atomics does not matter.

use std::marker::PhantomData;

use isokern::Result;
use isokern::prelude::*;

use crate::Primitives;
use crate::block::{for_each_loaded, tally};
use crate::call::{limited, require_countable};

/// Up to this many bins, each block counts in shared memory first.
const MOST_SHARED_BINS: usize = 8192;
const TILE: usize = 4096;

/// Assigns items to the bins of a histogram.
#[device]
pub trait Binning<T: Data>: Data {
    /// The bin of `item`, given how many there are. An item with no bin, or a bin beyond the last, is not
    /// counted.
    fn bin(self, item: T, bins: usize) -> Option<usize>;
}

/// One bin for each of a range of consecutive integers.
#[derive(Clone, Copy, Debug, Data)]
pub struct UnitBins {
    first: i64,
}

impl UnitBins {
    /// Bin `k` counts the items equal to `first + k`.
    pub fn starting_at(first: i64) -> Self {
        Self { first }
    }
}

macro_rules! unit_bins {
    ($($integer:ident)*) => {$(
        #[device]
        impl Binning<$integer> for UnitBins {
            fn bin(self, item: $integer, _bins: usize) -> Option<usize> {
                let signed = item as i64;
                let wrapped = item > 0 && signed < 0;
                if signed < self.first || wrapped { None } else { Some((signed - self.first) as usize) }
            }
        }
    )*};
}

unit_bins!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// Bins of equal width over a range of `f32` or `f64`.
#[derive(Clone, Copy, Debug, Data)]
pub struct EvenBins<T: Data> {
    low: T,
    high: T,
}

impl<T: Data> EvenBins<T> {
    /// Bins from `low`, inclusive, to `high`, exclusive. Other items, and NaNs, are not counted.
    pub fn new(low: T, high: T) -> Self {
        Self { low, high }
    }
}

macro_rules! even_bins {
    ($($float:ident)*) => {$(
        #[device]
        impl Binning<$float> for EvenBins<$float> {
            fn bin(self, item: $float, bins: usize) -> Option<usize> {
                let position = (item - self.low) * (bins as $float / (self.high - self.low));
                // Rounding may carry an item just below `high` past the last bin.
                let bin = (position as u32 as usize).min(bins - 1);
                if item >= self.low && item < self.high { Some(bin) } else { None }
            }
        }
    )*};
}

even_bins!(f32 f64);

impl Primitives<'_> {
    /// Sets `counts[k]` to the number of items of `input` in bin `k`.
    pub fn histogram<'v, T: Data, B: Binning<T>>(
        self,
        binning: B,
        input: impl Into<View<'v, T>>,
        counts: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (input, mut counts) = (input.into(), counts.into());
        require_countable("the input of a histogram", input.len())?;
        let limit = self.call.limit(&mut self.scratch.absent)?;
        if counts.is_empty() {
            return Ok(());
        }
        self.call.clear(counts.view_mut(), limit)?;
        let private = shared(if counts.len() <= MOST_SHARED_BINS { counts.len() } else { 0 });
        let grid = self.call.tile_grid(input.len().div_ceil(TILE));
        launch!(self.call.stream, Histogram::<T, B>, grid, (binning, input, limit, counts, private)).map(drop)
    }
}

pub(crate) struct Histogram<T, B>(PhantomData<(T, B)>);

#[kernel]
impl<T: Data, B: Binning<T>> Kernel for Histogram<T, B> {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    /// `private` is the block's own copy of `counts`, or empty.
    fn thread(
        t: Thread,
        binning: B,
        input: &[T],
        limit: &[u32],
        counts: &[Atomic<u32>],
        private: &[Atomic<u32>],
    ) {
        for bin in t.block_stride(private.len()) {
            private[bin].set(0);
        }
        t.sync();
        let count = |_, item| match binning.bin(item, counts.len()) {
            Some(bin) if bin < private.len() => tally(t, &private[bin]),
            Some(bin) if bin < counts.len() => {
                counts[bin].add(1);
            }
            _ => {}
        };
        let len = limited(input.len(), limit);
        for tile in t.block_items(len.div_ceil(TILE)) {
            let items = &input[tile * TILE..len.min((tile + 1) * TILE)];
            for_each_loaded(t, items.len(), |i| items[i], count);
        }
        t.sync();
        for bin in t.block_stride(private.len()) {
            if private[bin].get() != 0 {
                counts[bin].add(private[bin].get());
            }
        }
    }
}
