//! The ranks of a tile's keys by one digit, in a block with a thread for each digit.
//!
//! Counting gives each warp its first rank for each digit. It then walks its share in order, and lanes with the same digit
//! take consecutive ranks.

use isokern::prelude::*;

use super::pass::{DIGIT_BITS, DIGITS};

pub(super) const THREADS: usize = DIGITS;
/// No warp has fewer than 32 lanes.
const MOST_WARPS: usize = THREADS / 32;

#[derive(Shared)]
pub(crate) struct Ranking {
    /// For each warp and digit: first a count, then the next rank in the tile.
    next: [[Atomic<u32>; DIGITS]; MOST_WARPS],
    /// For each digit, what turns a rank into a place in the output.
    pub(super) shifts: [Cell<u32>; DIGITS],
}

#[device]
pub(super) fn warp(t: Thread<Ranking>) -> usize {
    // The remainder tells the compiler the range, which saves it checks.
    t.thread_index() % THREADS / t.warp_size()
}

/// The sum of the values of the block's earlier threads.
#[device]
pub(super) fn sum_before(t: Thread<Ranking>, value: u32) -> u32 {
    t.block_scan(value, |earlier, later| earlier + later) - value
}

#[device]
impl Ranking {
    pub(super) fn clear(&self, t: Thread<Ranking>) {
        for warp in 0..MOST_WARPS {
            self.next[warp][t.thread_index()].set(0);
        }
    }

    pub(super) fn count(&self, t: Thread<Ranking>, digit: usize) {
        self.next[warp(t)][digit].add(1);
    }

    /// Turns the counts into ranks. Gives the first rank and the count of this thread's digit, and the count to
    /// `counted` as soon as it is known.
    pub(super) fn accumulate(&self, t: Thread<Ranking>, counted: impl Fn(u32)) -> (u32, u32) {
        let (digit, mut count, mut before) = (t.thread_index(), 0, [0u32; MOST_WARPS]);
        for warp in 0..MOST_WARPS {
            before[warp] = count;
            count += self.next[warp][digit].get();
        }
        counted(count);
        let first_rank = sum_before(t, count);
        for warp in 0..MOST_WARPS {
            self.next[warp][digit].set(first_rank + before[warp]);
        }
        t.sync();
        (first_rank, count)
    }

    /// The rank of this thread's next key.
    pub(super) fn take(&self, t: Thread<Ranking>, digit: usize) -> u32 {
        let mut peers = u64::MAX >> (64 - t.warp_size());
        for bit in 0..DIGIT_BITS {
            // With the bit as a sign, this takes the fewest instructions.
            let signed = (digit as i32) << (31 - bit);
            peers &= !(t.warp_ballot(signed < 0) ^ (signed >> 31) as u64);
        }
        let earlier = peers & ((1 << t.lane()) - 1);
        let count =
            |lanes: u64| if t.warp_size() <= 32 { (lanes as u32).count_ones() } else { lanes.count_ones() };
        // All lanes with a digit store the same value, which needs no branch.
        let next = &self.next[warp(t)][digit];
        let first = next.get();
        t.warp_sync();
        next.set(first + count(peers));
        t.warp_sync();
        first + count(earlier)
    }
}
