//! Tracklets, their hits, and their claims on those hits.

use isokern::prelude::*;

use crate::detector::{Conditions, MAX_ROWS};
use crate::hits::NONE;
use crate::position::{Position, timed};
use crate::walk::End;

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
}

#[device]
impl Tracklet {
    /// The result of an inward pass that started from `outer`.
    pub fn new(inner: &End, outer: Position, key_hit: u32, conditions: &Conditions) -> Tracklet {
        let End { position, hits, wide_hits, score } = *inner;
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
        }
    }

    pub fn is_alive(&self) -> bool {
        self.hits > 0
    }

    /// The first row that may have a hit, and the one after the last.
    pub fn rows(&self) -> (usize, usize) {
        (self.first_row as usize, self.last_row as usize + 1)
    }

    /// A bid for a hit; the greatest wins. A later vote beats an earlier one, so claims need no
    /// clearing. Then the score counts, and then the earlier key hit, so no two bids are equal.
    pub fn claim(&self, vote: u32) -> u64 {
        let score = ((self.score * SCORE_STEPS) as u64).min(0xff_ffff);
        ((vote as u64 + 1) << 56) | (score << 32) | (NONE - self.key_hit) as u64
    }
}

/// The vote in which a claim was made, or `NONE`.
#[device]
pub fn vote_of(claim: u64) -> u32 {
    ((claim >> 56) as u32).wrapping_sub(1)
}

/// Scores are compared in steps of one over this.
const SCORE_STEPS: f32 = 1024.0;
/// A claim has room for this many votes.
pub const MAX_VOTES: usize = 255;

/// The hit of one tracklet in each row, or `NONE`.
pub type Path = [u32; MAX_ROWS];

/// Where a tracklet's hit of a row is kept, in the table of all tracklets' paths.
#[device]
pub fn slot(tracklet: usize, row: usize) -> usize {
    tracklet * MAX_ROWS + row
}

/// Stores a tracklet's path, and bids for each of its hits.
#[device]
pub fn store_path(
    path: &Path,
    tracklet: &Tracklet,
    index: usize,
    vote: u32,
    paths: &[Scatter<u32>],
    claims: &[Atomic<u64>],
) {
    let claim = tracklet.claim(vote);
    let (first, end) = tracklet.rows();
    for row in first..end {
        paths[slot(index, row)].set(path[row]);
        if path[row] != NONE {
            claims[path[row] as usize].max(claim);
        }
    }
}
