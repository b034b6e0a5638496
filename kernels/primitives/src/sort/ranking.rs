//! The stable order of one tile's keys by one digit, found by a block of any size and warp width.
//!
//! Up to eight warps each take a contiguous share of the tile. Counting gives each of them its first rank
//! for each digit; it then walks its share in order, and lanes with the same digit take consecutive ranks.

use isokern::prelude::*;

use super::Key;
use super::key::BitField;
use crate::Sum;
use crate::block::{Prefixes, SLOTS, for_each_loaded};

pub(super) const DIGITS: usize = SLOTS;
pub(super) const DIGIT_BITS: usize = DIGITS.ilog2() as usize;
pub(super) const MOST_KEYS: usize = 4096;
const MOST_WARPS: usize = 8;

#[derive(Shared)]
pub(super) struct Ranking {
    /// For each warp and digit: first a count, then the next rank among the keys with that digit.
    next: [[Atomic<u32>; DIGITS]; MOST_WARPS],
    first_ranks: Prefixes<u32>,
    /// For each rank, the index of the key that has it.
    sources: [Cell<u16>; MOST_KEYS],
}

/// How the warps divide a tile.
#[device]
struct Shares {
    lanes: usize,
    warps: usize,
    keys_per_warp: u32,
}

#[device]
fn shares<S>(t: Thread<S>, keys: usize) -> Shares {
    let lanes = t.warp_size().min(t.block_size());
    let warps = (t.block_size() / lanes).min(MOST_WARPS);
    Shares { lanes, warps, keys_per_warp: (keys as u32).div_ceil(warps as u32) }
}

#[device]
impl Ranking {
    /// Copies `keys` to `stage`, and calls `counted(digit, count)` on the thread that `block_stride` gives
    /// each digit to.
    pub(super) fn count<S, K: Key>(
        &self,
        t: Thread<S>,
        field: BitField,
        keys: &[K],
        stage: &[Cell<K>],
        counted: impl Fn(usize, u32),
    ) {
        let keys_per_warp = shares(t, keys.len()).keys_per_warp;
        for digit in t.block_stride(DIGITS) {
            for next in &self.next {
                next[digit].set(0);
            }
        }
        t.sync();
        let consume = |i: usize, key| {
            stage[i].set(key);
            self.next[(i as u32 / keys_per_warp) as usize][field.of(key) as usize % DIGITS].add(1);
        };
        for_each_loaded(t, keys.len(), |i| keys[i], consume);
        t.sync();
        for digit in t.block_stride(DIGITS) {
            let mut total = 0;
            for next in &self.next {
                let count = next[digit].get();
                next[digit].set(total);
                total += count;
            }
            self.first_ranks.put(digit, total);
            counted(digit, total);
        }
        self.first_ranks.accumulate::<S, Sum>(t);
    }

    /// Ranks the counted keys. After a barrier, [`source`](Self::source) gives the result.
    pub(super) fn order<S, K: Key>(&self, t: Thread<S>, field: BitField, stage: &[Cell<K>]) {
        let Shares { lanes, warps, keys_per_warp } = shares(t, stage.len());
        let warp = t.thread_index() / t.warp_size();
        if warp >= warps {
            return;
        }
        let end = stage.len().min((warp + 1) * keys_per_warp as usize);
        let mut first = warp * keys_per_warp as usize;
        while first < end {
            let i = first + t.lane();
            let digit = field.of(stage[i.min(end - 1)].get()) as usize % DIGITS;
            let peers = lanes_with_digit(t, digit, i < end);
            // The first lane with a digit takes the ranks for all of them. The shuffle waits for its result, so
            // the next round cannot overtake it.
            let leader = if i < end { peers.trailing_zeros() as usize } else { t.lane() };
            let leads = i < end && leader == t.lane();
            let start = if leads { self.next[warp][digit].add(peers.count_ones()) } else { 0 };
            let taken = t.warp_shuffle(start, leader) + (peers & ((1 << t.lane()) - 1)).count_ones();
            if i < end {
                self.sources[(self.first_rank(digit) + taken) as usize].set(i as u16);
            }
            first += lanes;
        }
    }

    /// The rank of the first key with this digit.
    pub(super) fn first_rank(&self, digit: usize) -> u32 {
        self.first_ranks.before::<Sum>(digit)
    }

    pub(super) fn source(&self, rank: usize) -> usize {
        self.sources[rank].get() as usize
    }
}

/// The mask of the lanes that are `present` and have the same digit as this one.
#[device]
fn lanes_with_digit<S>(t: Thread<S>, digit: usize, present: bool) -> u64 {
    let mut peers = t.warp_ballot(present);
    for bit in 0..DIGIT_BITS {
        let set = (digit >> bit) & 1 == 1;
        let with_bit = t.warp_ballot(set);
        peers &= if set { with_bit } else { !with_bit };
    }
    peers
}
