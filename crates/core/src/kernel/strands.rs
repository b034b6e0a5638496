//! A block's reduction of a range, in an order that the block's size does not change.

#![allow(clippy::needless_range_loop, reason = "GPUs unroll loops over ranges, but not all others")]

use super::{Data, Thread};
use crate::device;

const STRANDS: usize = 256;

#[device(crate = crate)]
impl<S> Thread<'_, S> {
    /// Combines `item(at)` for each `at` below `len`. All threads of the block call it alike, share the items, and get
    /// the result. Also a barrier.
    ///
    /// The result is the same with any block size. Item `at` joins strand `at % 256`, each strand starts from
    /// `identity`, and the strands are grouped as by [`block_reduce`](Self::block_reduce). So `combine` should be
    /// commutative as well as associative.
    #[track_caller]
    pub fn block_reduce_over<T: Data>(
        self,
        len: usize,
        identity: T,
        item: impl Fn(usize) -> T,
        combine: impl Fn(T, T) -> T,
    ) -> T {
        if self.block_size() == STRANDS {
            let mut strand = identity;
            for row in 0..len / STRANDS {
                strand = combine(strand, item(row * STRANDS + self.thread_index()));
            }
            if self.thread_index() < len % STRANDS {
                strand = combine(strand, item(len / STRANDS * STRANDS + self.thread_index()));
            }
            return self.block_reduce(strand, combine);
        }
        if self.block_size() == 1 {
            return reduce_strands(0, STRANDS, len, identity, &item, &combine);
        }
        let workers = 1 << self.block_size().min(STRANDS).ilog2();
        let count = STRANDS / workers;
        let mut own = identity;
        if self.thread_index() < workers {
            own = reduce_strands(self.thread_index() * count, count, len, identity, &item, &combine);
        }
        self.block_broadcast(self.block_scan(own, combine), workers - 1)
    }
}

/// The total of `count` strands from `first` on, which is a power of two. A row at a time is vector code on the CPU.
#[device(crate = crate)]
fn reduce_strands<T: Data>(
    first: usize,
    count: usize,
    len: usize,
    identity: T,
    item: impl Fn(usize) -> T,
    combine: impl Fn(T, T) -> T,
) -> T {
    let mut strands = [identity; STRANDS];
    let mut start = first;
    while start < len {
        for strand in 0..count.min(len - start) {
            strands[strand] = combine(strands[strand], item(start + strand));
        }
        start += STRANDS;
    }
    let mut nodes = count / 2;
    while nodes > 0 {
        for node in 0..nodes {
            strands[node] = combine(strands[2 * node], strands[2 * node + 1]);
        }
        nodes /= 2;
    }
    strands[0]
}
