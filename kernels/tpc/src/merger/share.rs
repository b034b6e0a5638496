//! Drops duplicate tracks, and finds how well each hit fits the best two of the tracks that remain.
//!
//! One block takes one track. All bid for their hits first, by an atomic maximum. Then each reads claims that are
//! final, and lowers each hit's best misfit by an atomic minimum. Every misfit but the least loses one such
//! comparison, in whatever order they come.

use isokern::prelude::*;

use super::list::Live;
use crate::hits::{NONE, prefetch_ahead};
use crate::settings::TrackSettings;
use crate::tracklet::{Tracklet, by_row};

pub struct ClaimHits;

#[kernel]
impl Kernel for ClaimHits {
    const BLOCK: BlockSize = BlockSize::preferred(64);

    /// Takes the tracks that have just been `refined`. `claims` starts as zeros.
    fn thread(
        t: Thread,
        live: Live,
        refined: &[bool],
        tracks: &[Tracklet],
        paths: &[u32],
        claims: &[Atomic<u64>],
    ) {
        for item in t.block_items(live.len()) {
            let index = live.tracklet(item);
            if refined[index] && tracks[index].is_alive() {
                tracks[index].bid(t, 0, by_row(paths, index), claims);
            }
        }
    }
}

pub struct DropDuplicates;

#[kernel]
impl Kernel for DropDuplicates {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `best` and `runner_up` have an entry for each hit, and start at their greatest value.
    fn thread(
        t: Thread,
        cuts: &TrackSettings,
        live: Live,
        paths: &[u32],
        misfits: &[u8],
        claims: &[u64],
        tracklets: &[Scatter<Tracklet>],
        best: &[Atomic<u32>],
        runner_up: &[Atomic<u32>],
    ) {
        for item in t.block_items(live.len()) {
            let index = live.tracklet(item);
            let (track, path, misfits) =
                (tracklets[index].get(), by_row(paths, index), by_row(misfits, index));
            if !track.is_alive() {
                continue;
            }
            let (claim, mut lost) = (track.claim(0), 0u32);
            for row in track.block_rows(t) {
                prefetch_ahead(claims, path[row]);
                lost += (path[row] != NONE && claims[path[row] as usize] != claim) as u32;
            }
            let lost = t.block_reduce(lost, |a, b| a + b);
            if track.hits < cuts.min_clusters || lost as f32 > cuts.max_shared_fraction * track.hits as f32 {
                if t.thread_index() == 0 {
                    tracklets[index].set(Tracklet { hits: 0, ..tracklets[index].get() });
                }
                continue;
            }
            for row in track.block_rows(t) {
                if path[row] != NONE {
                    let (hit, misfit) = (path[row] as usize, misfits[row] as u32);
                    prefetch_ahead(best, path[row]);
                    let earlier = best[hit].min(misfit);
                    if earlier != NONE {
                        runner_up[hit].min(earlier.max(misfit));
                    }
                }
            }
        }
    }
}
