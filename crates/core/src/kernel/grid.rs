//! The shape of a launch.

use super::WARP_SIZE;
use crate::backend::{DeviceInfo, Shape, Tuning};
use crate::{Error, Result};

const MAX_GRID_DIMS: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];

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
        let chosen = if device.warp_size > 1 || declared.exact_dims().is_some() || tuned.block.is_some() {
            usual
        } else {
            [1; 3]
        };
        let wish = tuning.block_size.map(|threads| [threads, 1, 1]).filter(|&dims| declared.allows(dims));
        let block = self.block.or(wish).unwrap_or(chosen);
        if let Some(dims) =
            [block, declared.preferred_dims()].into_iter().find(|&dims| !declared.allows(dims))
        {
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
        let warp_size = if declared.allows_any_warp() { device.warp_size } else { WARP_SIZE };
        Ok(Shape {
            blocks,
            block,
            warp_size,
            block_was_chosen: self.block.is_none(),
            block_is_usual: block == usual,
        })
    }
}
