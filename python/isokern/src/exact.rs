//! Sums that are rounded only once.

use isokern::prelude::*;
use isokern::{Addend, Tallies, Tally};

#[device]
pub trait BinNumber: Data {
    fn widened(self) -> i64;
}

#[device]
impl BinNumber for i32 {
    fn widened(self) -> i64 {
        self as i64
    }
}

#[device]
impl BinNumber for i64 {
    fn widened(self) -> i64 {
        self
    }
}

#[kernel]
pub fn scatter_add<I: BinNumber, T: Addend>(t: Thread, index: &[I], values: &[T], sums: Tallies<T>) {
    for at in t.stride(index.len()) {
        let (bin, bins) = (index[at].widened(), sums.len());
        assert!((bin as usize) < bins, "index[{at}] is {bin}, but there are {bins} bins");
        sums.add(bin as usize, values[at]);
    }
}

/// Threads that added to one word would wait for each other, so a block has this many sums.
const SUMS_OF_A_BLOCK: usize = 32;

#[kernel(block = BlockSize::preferred(256))]
pub fn exact_sum<T: Addend>(t: Thread<[Tally<T>; SUMS_OF_A_BLOCK]>, x: &[T], total: Tallies<T>) {
    let sums = &t.shared()[..t.block_size().min(SUMS_OF_A_BLOCK)];
    for at in t.block_stride(sums.len()) {
        sums[at].clear();
    }
    t.sync();
    let own = &sums[t.thread_index() % sums.len()];
    for at in t.stride(x.len()) {
        own.add(x[at]);
    }
    t.sync();
    for at in t.block_stride(sums.len()) {
        total.add_tally(0, &sums[at]);
    }
}
