//! Tracklet selector: keeps the tracklets that win most of their hits, and makes them the owners.
//!
//! One block takes one tracklet. All bid for their hits first, by an atomic maximum, which no order of threads can
//! change. Each hit then has one winner, so no two threads write the same place. The hits that a dropped tracklet
//! won stay free for the next round.

use isokern::prelude::*;

use super::Round;
use crate::hits::{Hit, NONE, prefetch_ahead};
use crate::tracklet::{Tracklet, by_row};

pub struct TrackletSelector;
pub const BID: u32 = 0;
pub const KEEP: u32 = 1;

#[kernel]
impl Kernel<BID> for TrackletSelector {
    const BLOCK: BlockSize = BlockSize::preferred(64);

    fn thread(
        t: Thread,
        round: Round,
        totals: &[u32],
        tracklets: &[Tracklet],
        paths: &[u32],
        claims: &[Atomic<u64>],
    ) {
        let (first, end) = round.tracklets(totals, tracklets.len());
        for offset in t.block_items(end - first) {
            let index = first + offset;
            if tracklets[index].is_alive() {
                tracklets[index].bid(t, round.number, by_row(paths, index), claims);
            }
        }
    }
}

#[kernel]
impl Kernel<KEEP> for TrackletSelector {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    fn thread(
        t: Thread,
        round: Round,
        max_shared_fraction: f32,
        totals: &[u32],
        claims: &[u64],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        hits: &[Scatter<Hit>],
    ) {
        let (first, end) = round.tracklets(totals, tracklets.len());
        for offset in t.block_items(end - first) {
            let index = first + offset;
            let (tracklet, path) = (tracklets[index].get(), by_row(paths, index));
            if !tracklet.is_alive() {
                continue;
            }
            let won = drop_lost_hits(t, &tracklet, round.number, claims, path);
            let lost = tracklet.hits - won.hits;
            let stays =
                won.hits >= round.cuts.min_hits && lost as f32 <= max_shared_fraction * tracklet.hits as f32;
            for row in tracklet.block_rows(t) {
                let hit = path[row].get();
                if stays && hit != NONE {
                    prefetch_ahead(hits, hit);
                    hits[hit as usize].set(hits[hit as usize].get().with_owner(index as u32));
                }
            }
            if t.thread_index() == 0 {
                let Won { first_hit: key_hit, first_row, last_row, .. } = won;
                let hits = if stays { won.hits } else { 0 };
                tracklets[index].set(Tracklet { hits, key_hit, first_row, last_row, ..tracklet });
            }
        }
    }
}

/// The hits that a tracklet won.
#[derive(Clone, Copy, Data)]
struct Won {
    hits: u32,
    first_hit: u32,
    first_row: u32,
    last_row: u32,
}

#[device]
impl Won {
    fn and(self, other: Won) -> Won {
        Won {
            hits: self.hits + other.hits,
            first_hit: self.first_hit.min(other.first_hit),
            first_row: self.first_row.min(other.first_row),
            last_row: self.last_row.max(other.last_row),
        }
    }
}

/// Leaves in a tracklet's path only the hits that it won.
#[device]
fn drop_lost_hits(t: Thread, tracklet: &Tracklet, round: u32, claims: &[u64], path: &[Scatter<u32>]) -> Won {
    let (claim, mut won) =
        (tracklet.claim(round), Won { hits: 0, first_hit: NONE, first_row: NONE, last_row: 0 });
    for row in tracklet.block_rows(t) {
        let hit = path[row].get();
        prefetch_ahead(claims, hit);
        if hit != NONE && claims[hit as usize] == claim {
            won = won.and(Won { hits: 1, first_hit: hit, first_row: row as u32, last_row: row as u32 });
        } else {
            path[row].set(NONE);
        }
    }
    t.block_reduce(won, |a, b| a.and(b))
}
