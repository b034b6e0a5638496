//! The options of one call, and the checks that all primitives share.

use std::ops::Range;

use isokern::prelude::*;
use isokern::{Error, Result};

use crate::Scratch;
use crate::scratch::Pool;

/// Enough blocks to fill a GPU's processor, and to even out the work of a CPU's.
const BLOCKS_PER_PROCESSOR: usize = 8;

/// One call of a primitive, begun by [`Scratch::on`]: set any options, then name the primitive.
///
/// Besides the errors of a launch, a primitive returns one for views whose lengths do not fit together.
#[must_use = "nothing is queued until a primitive is named"]
pub struct Primitives<'a> {
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) call: Call<'a>,
}

impl<'a> Primitives<'a> {
    pub(crate) fn new(scratch: &'a mut Scratch, stream: &'a Stream) -> Self {
        Self { scratch, call: Call { stream, count: None, block_size: None, key_bits: None } }
    }

    /// Uses only the first `count[0]` items, a number that is read on the device. A count beyond the end of
    /// the input, such as that of a list that overflowed, means all of it.
    pub fn first(mut self, count: impl Into<View<'a, u32>>) -> Self {
        self.call.count = Some(count.into());
        self
    }

    /// Makes a sort compare only these of the keys' [ordered bits](crate::Key::ordered_bits). Each eight
    /// bits fewer save a pass. Other primitives have no keys, and ignore this.
    pub fn key_bits(mut self, bits: Range<u32>) -> Self {
        self.call.key_bits = Some(bits);
        self
    }

    /// Fixes the threads per block, which changes the speed and never the result. The passes of a sort take
    /// one thread on the CPU or if that is asked for, and otherwise 256.
    pub fn block_size(mut self, threads: usize) -> Self {
        self.call.block_size = Some(threads);
        self
    }
}

pub(crate) struct Call<'a> {
    pub(crate) stream: &'a Stream,
    count: Option<View<'a, u32>>,
    block_size: Option<usize>,
    pub(crate) key_bits: Option<Range<u32>>,
}

impl<'a> Call<'a> {
    /// The argument for [`limited`]: the count on the device, or an empty view.
    pub(crate) fn limit<'b>(&'b self, absent: &'b mut Pool) -> Result<View<'b, u32>> {
        match self.count {
            Some(count) => require_len("the count given to `first`", count.len(), 1).map(|()| count),
            None => Ok(absent.take(self.stream, 0)?.into()),
        }
    }

    pub(crate) fn auto_grid(&self) -> Grid {
        self.sized(Grid::auto())
    }

    /// The blocks of a grid that fills the device.
    pub(crate) fn most_blocks(&self) -> usize {
        self.stream.device().info().processors * BLOCKS_PER_PROCESSOR
    }

    /// A grid whose blocks each take one of `tiles` after another.
    pub(crate) fn tile_grid(&self, tiles: usize) -> Grid {
        self.sized(Grid::blocks(tiles.min(self.most_blocks()).max(1)))
    }

    /// Whether the caller or the device would have blocks of one thread.
    pub(crate) fn prefers_lone_threads(&self) -> bool {
        self.block_size == Some(1) || self.stream.device().info().warp_size == 1
    }

    pub(crate) fn sized(&self, grid: Grid) -> Grid {
        self.block_size.map_or(grid, |threads| grid.with_block(threads))
    }
}

/// How many of `len` items a kernel is to use.
#[device]
pub(crate) fn limited(len: usize, limit: &[u32]) -> usize {
    if limit.is_empty() { len } else { len.min(limit[0] as usize) }
}

pub(crate) fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(complaint())) }
}

pub(crate) fn require_len(what: &str, len: usize, expected: usize) -> Result<()> {
    require(len == expected, || format!("{what} has length {len}, but must have length {expected}"))
}

/// Positions and counts are `u32` on the device.
pub(crate) fn require_countable(what: &str, len: usize) -> Result<()> {
    require(u32::try_from(len).is_ok(), || format!("{what} has length {len}; the limit is {}", u32::MAX))
}
