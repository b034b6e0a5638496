//! How long the contiguous runs are in which the CPU deals out work.

use std::sync::OnceLock;

use isokern_core::backend::Job;
use isokern_core::backend::native::Share;

/// The runs of one launch, whose blocks have one thread each.
///
/// A range is split evenly, unless the kernel could notice that two ranges are split differently. Then the first
/// range to be asked for sets the length of all runs.
pub struct Runs {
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

    /// The length of each thread's run of `len` items.
    pub fn len(&self, share: Share, len: usize) -> usize {
        let even = |len: usize| len.div_ceil(self.threads);
        match (share, self.are_paired) {
            // Every thread gets the same answer, whatever its `len`.
            (Share::Owned, false) => even(self.longest_owned),
            (_, false) => even(len),
            (Share::BlockItems, true) => *self.of_block_items.get_or_init(|| even(len)),
            (_, true) => *self.of_items.get_or_init(|| even(len.max(self.longest_owned))),
        }
    }
}
