//! Choices that change how fast launches run, and never what they compute.

use std::collections::HashMap;

use crate::{Entry, Result};

/// What a device's streams do where a launch leaves the choice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tuning {
    /// The threads of a block for every kernel that leaves the choice and allows them. It beats `sizes`.
    pub block_size: Option<usize>,
    /// The shapes of particular kernels.
    pub sizes: HashMap<Entry, LaunchSize>,
    /// As [`Job::folds`](super::Job::folds).
    pub folds: bool,
    /// As [`Job::joins_graph`](super::Job::joins_graph).
    pub graphs: bool,
}

/// The shape for one kernel's launches.
#[derive(Clone, Copy, Debug, Default)]
pub struct LaunchSize {
    /// The threads of a block, in place of those that the kernel prefers.
    pub block: Option<usize>,
    /// The blocks of an automatic grid for each processor, in place of as many as fit.
    pub blocks_per_processor: Option<usize>,
}

impl Tuning {
    /// A kernel's size, without the parts that could change its result.
    pub(crate) fn size(&self, kernel: &Entry) -> Result<LaunchSize> {
        let Some(size) = self.sizes.get(kernel) else { return Ok(LaunchSize::default()) };
        let leeway = kernel.leeway()?;
        Ok(LaunchSize {
            block: size.block.filter(|_| leeway.block_size),
            blocks_per_processor: size.blocks_per_processor.filter(|_| leeway.block_count),
        })
    }

    /// The block that gets code of its own on a GPU.
    pub(crate) fn usual_block(&self, kernel: &Entry) -> Result<[usize; 3]> {
        let tuned = self.size(kernel)?.block.map(|threads| [threads, 1, 1]);
        Ok(tuned.unwrap_or(kernel.block_size().preferred_dims()))
    }
}
