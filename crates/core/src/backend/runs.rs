//! How long the contiguous runs are in which the CPU deals out work.

use std::sync::OnceLock;

use super::Job;

/// The runs of one launch, whose blocks have one thread each.
///
/// A range is split evenly, unless the kernel could notice that two ranges are split differently. Then the first
/// range to be asked for sets the length of all runs.
pub(crate) struct Runs {
    threads: usize,
    /// The most elements or segments that one view has to share out.
    longest_owned: usize,
    are_paired: bool,
    of_items: OnceLock<usize>,
    of_block_items: OnceLock<usize>,
}

impl Runs {
    pub fn new(job: &Job, threads: usize) -> Self {
        Self {
            threads,
            longest_owned: job.arguments.longest_owned(),
            are_paired: job.shape.pairs_shares,
            of_items: OnceLock::new(),
            of_block_items: OnceLock::new(),
        }
    }

    /// For `own`. Every thread gets the same answer, whatever its `len`.
    #[inline]
    pub fn of_owned(&self, len: usize) -> usize {
        if self.are_paired { self.of_items(len) } else { self.longest_owned.div_ceil(self.threads) }
    }

    /// For `stride`.
    #[inline]
    pub fn of_items(&self, len: usize) -> usize {
        if !self.are_paired {
            return len.div_ceil(self.threads);
        }
        *self.of_items.get_or_init(|| len.max(self.longest_owned).div_ceil(self.threads))
    }

    /// For `block_items`.
    #[inline]
    pub fn of_block_items(&self, len: usize) -> usize {
        let even = || len.div_ceil(self.threads);
        if self.are_paired { *self.of_block_items.get_or_init(even) } else { even() }
    }
}
