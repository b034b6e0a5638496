//! Choices that change how fast launches run, and never what they compute.

use std::any::TypeId;
use std::collections::HashMap;

use crate::Entry;

/// What a device's streams do where a launch leaves the choice.
#[derive(Clone, Debug, Default)]
pub struct Tuning {
    /// The threads of a block for every kernel that allows them. It beats `sizes`.
    pub block_size: Option<usize>,
    /// By [`Entry::id`].
    pub sizes: HashMap<TypeId, LaunchSize>,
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
    pub(crate) fn size(&self, kernel: &Entry) -> LaunchSize {
        self.sizes.get(&kernel.id()).copied().unwrap_or_default()
    }

    /// The block that gets code of its own on a GPU.
    pub(crate) fn usual_block(&self, kernel: &Entry) -> [usize; 3] {
        self.size(kernel).block.map_or(kernel.block_size().preferred_dims(), |threads| [threads, 1, 1])
    }
}
