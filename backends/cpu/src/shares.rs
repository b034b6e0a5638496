//! Which worker runs which blocks.
//!
//! Each worker has a share of its own, and helps the others only when that is done. So from launch to launch it meets
//! about the same part of the data, which is still in its cache, and two workers seldom write to one cache line.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The blocks of one share that have not been taken, on cache lines of their own.
#[repr(align(128))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

pub struct Shares {
    shares: Vec<Share>,
    piece: usize,
}

impl Shares {
    /// Blocks are taken `piece` at a time.
    pub fn new(blocks: usize, workers: usize, piece: usize) -> Self {
        let each = blocks.div_ceil(workers);
        let share =
            |worker: usize| Share { next: (worker * each).into(), end: blocks.min((worker + 1) * each) };
        Self { shares: (0..workers).map(share).collect(), piece }
    }

    /// The pieces that a worker gets, until none is left.
    pub fn take(&self, worker: usize) -> impl Iterator<Item = Range<usize>> {
        self.shares.iter().cycle().skip(worker).take(self.shares.len()).flat_map(|Share { next, end }| {
            std::iter::from_fn(|| {
                let has_more = next.load(Ordering::Relaxed) < *end;
                let first = has_more.then(|| next.fetch_add(self.piece, Ordering::Relaxed))?;
                (first < *end).then(|| first..(first + self.piece).min(*end))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_start_on_their_own_shares_and_take_each_block_once() {
        for (blocks, workers, piece) in [(0, 3, 0), (1, 4, 1), (100, 4, 3), (101, 7, 1), (5, 1, 5)] {
            let shares = Shares::new(blocks, workers, piece);
            let first = shares.take(workers - 1).next().unwrap_or_default();
            assert!(blocks < 100 || first.start == (workers - 1) * blocks.div_ceil(workers));
            let mut taken: Vec<_> = first.chain(shares.take(0).flatten()).collect();
            taken.sort();
            assert!(taken.into_iter().eq(0..blocks) && shares.take(0).next().is_none());
        }
    }
}
