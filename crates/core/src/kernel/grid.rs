//! The shape of a launch.

use crate::backend::{DeviceInfo, Shape, Tuning};
use crate::{Error, Result};

/// The most threads in a block, on every backend.
pub const MAX_BLOCK_SIZE: usize = 1024;

const MAX_BLOCK_DIMS: [usize; 3] = [MAX_BLOCK_SIZE, MAX_BLOCK_SIZE, 64];
const MAX_GRID_DIMS: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];

/// The block sizes for which a kernel is correct, and the one that it prefers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockSize {
    preferred: [usize; 3],
    exact: bool,
    at_most: usize,
    power_of_two: bool,
}

impl BlockSize {
    /// Any size. Where the grid leaves the choice, GPUs use `threads` and the CPU uses 1.
    pub const fn preferred(threads: usize) -> Self {
        Self { preferred: [threads, 1, 1], exact: false, at_most: MAX_BLOCK_SIZE, power_of_two: false }
    }

    /// Only this size.
    pub const fn exactly(threads: usize) -> Self {
        Self::exactly_xyz([threads, 1, 1])
    }

    /// Only this shape.
    pub const fn exactly_xyz(dims: [usize; 3]) -> Self {
        Self { preferred: dims, exact: true, ..Self::preferred(1) }
    }

    /// No more than `threads`.
    pub const fn at_most(self, threads: usize) -> Self {
        Self { at_most: threads, ..self }
    }

    /// Only powers of two.
    pub const fn power_of_two(self) -> Self {
        Self { power_of_two: true, ..self }
    }

    /// Whether the kernel is correct with blocks of this shape.
    pub fn allows(self, dims: [usize; 3]) -> bool {
        let threads = dims.iter().fold(1usize, |threads, &extent| threads.saturating_mul(extent));
        (!self.exact || dims == self.preferred)
            && (1..=self.at_most.min(MAX_BLOCK_SIZE)).contains(&threads)
            && dims.iter().zip(MAX_BLOCK_DIMS).all(|(&extent, max)| extent <= max)
            && (!self.power_of_two || threads.is_power_of_two())
    }

    /// The shape that a GPU uses where the grid leaves the choice.
    pub const fn preferred_dims(self) -> [usize; 3] {
        self.preferred
    }

    /// The only shape, if there is just one.
    pub const fn exact_dims(self) -> Option<[usize; 3]> {
        if self.exact { Some(self.preferred) } else { None }
    }

    fn describe(self) -> String {
        let kind = if self.power_of_two { ", a power of two" } else { "" };
        match self.exact_dims() {
            Some(dims) => format!("exactly {dims:?} threads (at most {MAX_BLOCK_SIZE}, and 64 along z)"),
            None => {
                format!("1 to {} threads{kind}, and at most 64 along z", self.at_most.min(MAX_BLOCK_SIZE))
            }
        }
    }
}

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
    /// Enough threads to fill the device, for a kernel that strides over its work.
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

    /// Makes the choices that are left to the backend, and checks the limits that all backends share.
    pub(crate) fn resolve(
        self,
        kernel: &super::Entry,
        device: &DeviceInfo,
        tuning: &Tuning,
    ) -> Result<Shape> {
        let (declared, tuned, usual) = (kernel.block_size(), tuning.size(kernel), tuning.usual_block(kernel));
        let chosen =
            if device.warp_size > 1 || declared.exact || tuned.block.is_some() { usual } else { [1; 3] };
        let wish = tuning.block_size.map(|threads| [threads, 1, 1]).filter(|&dims| declared.allows(dims));
        let block = self.block.or(wish).unwrap_or(chosen);
        if let Some(dims) = [block, declared.preferred].into_iter().find(|&dims| !declared.allows(dims)) {
            let (name, rule) = (kernel.name(), declared.describe());
            return Err(Error::Invalid(format!(
                "kernel {name} cannot run blocks of {dims:?}: it needs {rule}"
            )));
        }
        let blocks = match self.extent {
            Extent::Auto => {
                tuned.blocks_per_processor.map(|each| [each.saturating_mul(device.processors), 1, 1])
            }
            Extent::Items(items) => Some([items.div_ceil(block.iter().product()), 1, 1]),
            Extent::Blocks(blocks) => Some(blocks),
        };
        let limited = device.warp_size > 1 || matches!(self.extent, Extent::Blocks(_));
        if let Some(dims) =
            blocks.filter(|dims| limited && dims.iter().zip(MAX_GRID_DIMS).any(|(&n, max)| n > max))
        {
            return Err(Error::Invalid(format!("a grid has at most {MAX_GRID_DIMS:?} blocks, not {dims:?}")));
        }
        Ok(Shape { blocks, block, block_was_chosen: self.block.is_none(), block_is_usual: block == usual })
    }
}
