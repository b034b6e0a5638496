//! Tracklet selector: keeps the tracklets that won most of their hits, and makes them the owners.
//!
//! One thread takes one tracklet. The claims are final and each hit has one winner, so no two threads
//! write the same place. The hits that a dropped tracklet won stay free for the next round.

use isokern::prelude::*;

use super::Round;
use crate::hits::NONE;
use crate::tracklet::{Tracklet, slot};

pub struct TrackletSelector;

#[kernel]
impl Kernel for TrackletSelector {
    const BLOCK: BlockSize = BlockSize::preferred(64);

    fn thread(
        t: Thread,
        round: Round,
        max_shared_fraction: f32,
        totals: &[u32],
        claims: &[u64],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        owners: &[Scatter<u32>],
    ) {
        let (first, end) = round.tracklets(totals, tracklets.len());
        for offset in t.stride(end - first) {
            let index = first + offset;
            let mut tracklet = tracklets[index].get();
            if !tracklet.is_alive() {
                continue;
            }
            let found = tracklet.hits;
            drop_lost_hits(&mut tracklet, index, round.number, claims, paths);
            let lost = found - tracklet.hits;
            if tracklet.hits < round.cuts.min_hits || lost as f32 > max_shared_fraction * found as f32 {
                tracklet.hits = 0;
            } else {
                let (first_row, end_row) = tracklet.rows();
                for row in first_row..end_row {
                    let hit = paths[slot(index, row)].get();
                    if hit != NONE {
                        owners[hit as usize].set(index as u32);
                    }
                }
            }
            tracklets[index].set(tracklet);
        }
    }
}

/// Leaves a tracklet only the hits that it won, and narrows its rows to those.
#[device]
fn drop_lost_hits(tracklet: &mut Tracklet, index: usize, vote: u32, claims: &[u64], paths: &[Scatter<u32>]) {
    let claim = tracklet.claim(vote);
    let (first, end) = tracklet.rows();
    tracklet.hits = 0;
    for row in first..end {
        let hit = paths[slot(index, row)].get();
        if hit != NONE && claims[hit as usize] == claim {
            if tracklet.hits == 0 {
                tracklet.first_row = row as u32;
                tracklet.key_hit = hit;
            }
            tracklet.last_row = row as u32;
            tracklet.hits += 1;
        } else {
            paths[slot(index, row)].set(NONE);
        }
    }
}
