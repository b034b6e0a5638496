//! Tracklets, their hits, and their claims on those hits.

use isokern::prelude::*;

use crate::detector::{Conditions, MAX_ROWS};
use crate::hits::{NONE, prefetch_ahead};
use crate::position::{Position, timed};
use crate::walk::{End, Tally};

/// A piece of a track: first within one sector, and after merging the whole of it.
#[derive(Clone, Copy, Debug, Data)]
pub struct Tracklet {
    pub inner: Position,
    pub outer: Position,
    /// Its hits lie in the rows from `first_row` to `last_row`.
    pub first_row: u32,
    pub last_row: u32,
    /// Zero for a tracklet that was dropped.
    pub hits: u32,
    /// Higher for more and closer hits.
    pub score: f32,
    /// A hit that no rival has in this field, which breaks ties.
    pub key_hit: u32,
    /// The hits of its last pass, before it lost any, and how many of those fitted worse than is typical.
    pub fitted_hits: u16,
    pub wide_hits: u16,
    /// The hits on which `outer` rests, if it comes from the constructor.
    pub outward_hits: u16,
}

#[device]
impl Tracklet {
    /// The result of an inward pass that started from `outer`.
    pub fn new(inner: &End, outer: Position, key_hit: u32, conditions: &Conditions) -> Tracklet {
        let End { position, tally: Tally { hits, wide_hits, score, .. }, .. } = *inner;
        let (inner, outer) = timed(position, outer, conditions);
        let (fitted_hits, wide_hits) = (hits as u16, wide_hits as u16);
        Tracklet {
            inner,
            outer,
            first_row: inner.row,
            last_row: outer.row,
            hits,
            score,
            key_hit,
            fitted_hits,
            wide_hits,
            outward_hits: 0,
        }
    }

    pub fn is_alive(&self) -> bool {
        self.hits > 0
    }

    /// The first row that may have a hit, and the one after the last.
    pub fn rows(&self) -> (usize, usize) {
        (self.first_row as usize, self.last_row as usize + 1)
    }

    /// A bid for a hit; the greatest wins, and none is zero. A later round beats an earlier one, so claims need no
    /// clearing. Then the score counts, and then the earlier key hit, so no two bids are equal.
    pub fn claim(&self, round: u32) -> u64 {
        let score = ((self.score * SCORE_STEPS) as u64).min(0xff_ffff);
        ((round as u64 + 1) << 56) | (score << 32) | (NONE - self.key_hit) as u64
    }

    /// This thread's share of its rows, which the block covers once.
    pub fn block_rows<S>(&self, t: Thread<S>) -> impl Iterator<Item = usize> {
        let (first, end) = self.rows();
        t.block_stride(end - first).map(move |offset| first + offset)
    }

    /// Bids for each of its hits, with the whole block.
    pub fn bid(&self, t: Thread, round: u32, path: &[u32], claims: &[Atomic<u64>]) {
        let claim = self.claim(round);
        for row in self.block_rows(t) {
            if path[row] != NONE {
                prefetch_ahead(claims, path[row]);
                claims[path[row] as usize].max(claim);
            }
        }
    }
}

/// Scores are compared in steps of one over this.
const SCORE_STEPS: f32 = 1024.0;
/// A claim has room for this many rounds.
pub const MAX_ROUNDS: usize = 254;

/// A tracklet's part of a table that has an entry for each row of each tracklet.
///
/// One such table is that of the paths: the hit in each row, or `NONE`. Outside a tracklet's rows it means nothing.
#[device]
pub fn by_row<T>(table: &[T], tracklet: usize) -> &[T] {
    &table[tracklet * MAX_ROWS..][..MAX_ROWS]
}

/// One entry of that part, for one check of bounds.
#[device]
pub fn at_row<T>(table: &[T], tracklet: usize, row: usize) -> &T {
    &table[tracklet * MAX_ROWS + row]
}

/// Prefetches a tracklet's path.
#[device]
pub fn prefetch_rows(paths: &[Scatter<u32>], tracklet: usize) {
    const PER_CACHE_LINE: usize = 16;
    for line in 0..MAX_ROWS / PER_CACHE_LINE {
        prefetch(paths, tracklet * MAX_ROWS + line * PER_CACHE_LINE);
    }
}
