//! The shape of a launch.

use super::{Entry, WARP_SIZE};
use crate::backend::{DeviceInfo, Shape, Tuning};
use crate::{Error, Result};

const MAX_GRID_DIMS: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];

/// With no more than these, a step of a whole grid from any index of a buffer fits in a `usize`.
const MAX_THREADS: usize = isize::MAX as usize;

/// The threads of an automatic grid whose size a result can tell. Results depend on these two numbers, so they must
/// not change. More threads would fill the largest GPUs better, but each costs the CPU and `check` some time.
const FIXED_THREADS: usize = 1 << 17;
const MOST_FIXED_BLOCKS: usize = 4096;

/// How many threads a launch has, and how they form blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    extent: Extent,
    block: Option<[usize; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Extent {
    Auto,
    Items(usize),
    Blocks([usize; 3]),
}

impl Grid {
    /// For a kernel that strides over its work: as many threads as suit the device.
    ///
    /// If the result could tell how many there are, and the kernel's [`BlockSize`](crate::BlockSize) does not say
    /// otherwise, every device gets the same grid: enough blocks for 131,072 threads, but at most 4,096.
    pub const fn auto() -> Self {
        Self { extent: Extent::Auto, block: None }
    }

    /// Enough blocks for a thread per item.
    pub const fn items(items: usize) -> Self {
        Self { extent: Extent::Items(items), block: None }
    }

    /// This many blocks.
    pub const fn blocks(blocks: usize) -> Self {
        Self { extent: Extent::Blocks([blocks, 1, 1]), block: None }
    }

    /// This many blocks along each axis, with this many threads along each axis.
    pub const fn new(blocks: [usize; 3], threads: [usize; 3]) -> Self {
        Self { extent: Extent::Blocks(blocks), block: Some(threads) }
    }

    /// The same with this many threads in each block, on every backend.
    pub const fn with_block(self, threads: usize) -> Self {
        Self { block: Some([threads, 1, 1]), ..self }
    }

    /// Makes the choices that are left open, and checks the limits that all backends share.
    pub(crate) fn resolve(self, kernel: &Entry, device: &DeviceInfo, tuning: &Tuning) -> Result<Shape> {
        let block = self.resolve_block(kernel, device, tuning)?;
        let threads: usize = block.iter().product();
        let blocks = match self.extent {
            Extent::Auto => automatic_blocks(kernel, threads, device, tuning)?.map(|blocks| [blocks, 1, 1]),
            Extent::Items(items) => Some([items.div_ceil(threads), 1, 1]),
            Extent::Blocks(blocks) => Some(blocks),
        };
        let usual_block = tuning.usual_block(kernel)?;
        match self.extent {
            // Where the CPU has chosen blocks of one thread, it takes as many items as a GPU would.
            Extent::Items(items) if self.block.is_none() && device.warp_size == 1 => {
                let usual_threads = usual_block.iter().product();
                check_size([items.div_ceil(threads.max(usual_threads)), 1, 1], usual_threads)?;
            }
            _ => blocks.map_or(Ok(()), |blocks| check_size(blocks, threads))?,
        }
        Ok(Shape {
            blocks,
            block,
            warp_size: if kernel.block_size().allows_any_warp() { device.warp_size } else { WARP_SIZE },
            pairs_shares: kernel.program()?.can_tell_pairing(),
            block_was_chosen: self.block.is_none(),
            block_is_usual: block == usual_block,
        })
    }

    fn resolve_block(self, kernel: &Entry, device: &DeviceInfo, tuning: &Tuning) -> Result<[usize; 3]> {
        let declared = kernel.block_size();
        let wish = tuning.block_size.map(|threads| [threads, 1, 1]).filter(|&dims| declared.allows(dims));
        let block = match (self.block, wish) {
            (Some(given), _) => given,
            _ if !kernel.leeway()?.block_size => declared.preferred_dims(),
            (None, Some(wish)) => wish,
            _ if device.warp_size == 1 && tuning.size(kernel)?.block.is_none() => [1; 3],
            _ => tuning.usual_block(kernel)?,
        };
        match [block, declared.preferred_dims()].into_iter().find(|&dims| !declared.allows(dims)) {
            None => Ok(block),
            Some(dims) => Err(Error::Invalid(format!(
                "kernel {} cannot run blocks of {dims:?}: it needs {}",
                kernel.name(),
                declared.describe()
            ))),
        }
    }
}

fn check_size(blocks: [usize; 3], block_threads: usize) -> Result<()> {
    if blocks.iter().zip(MAX_GRID_DIMS).any(|(&count, most)| count > most) {
        return Err(Error::Invalid(format!("a grid has at most {MAX_GRID_DIMS:?} blocks, not {blocks:?}")));
    }
    match blocks.iter().try_fold(block_threads, |threads, &count| threads.checked_mul(count)) {
        Some(..=MAX_THREADS) => Ok(()),
        _ => Err(Error::Invalid(format!(
            "a grid has at most {MAX_THREADS} threads, not {blocks:?} blocks of {block_threads}"
        ))),
    }
}

/// The blocks of an automatic grid, each of so many threads; `None` leaves them to the backend.
fn automatic_blocks(
    kernel: &Entry,
    threads: usize,
    device: &DeviceInfo,
    tuning: &Tuning,
) -> Result<Option<usize>> {
    if kernel.program()?.needs_sized_grid() {
        return Err(Error::Invalid(format!(
            "kernel {} finds its work by `global_index` or `block_index` alone, so `Grid::auto()` may leave some undone; \
             launch it with `Grid::items(n)` or `Grid::blocks(n)`, or loop over `t.stride(n)`",
            kernel.name()
        )));
    }
    if !kernel.leeway()?.block_count {
        return Ok(Some(FIXED_THREADS.div_ceil(threads).min(MOST_FIXED_BLOCKS)));
    }
    Ok(tuning.size(kernel)?.blocks_per_processor.map(|each| each.saturating_mul(device.processors)))
}
