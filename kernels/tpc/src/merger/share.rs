//! Drops duplicate tracks, and finds how well each hit fits the best two of the tracks that remain.
//!
//! One thread takes one track. It reads claims that are final and lowers each hit's best misfit by an
//! atomic minimum. Every misfit but the least loses one such comparison, in whatever order they come.

use isokern::prelude::*;

use super::list::Live;
use crate::hits::NONE;
use crate::settings::TrackSettings;
use crate::tracklet::{Tracklet, slot};

pub struct DropDuplicates;

#[kernel]
impl Kernel for DropDuplicates {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `best` and `runner_up` have an entry for each hit, and start at their greatest value.
    fn thread(
        t: Thread,
        vote: u32,
        cuts: &TrackSettings,
        live: Live,
        paths: &[u32],
        misfits: &[u8],
        claims: &[u64],
        tracklets: &[Scatter<Tracklet>],
        best: &[Atomic<u32>],
        runner_up: &[Atomic<u32>],
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            let mut track = tracklets[index].get();
            if !track.is_alive() {
                continue;
            }
            let claim = track.claim(vote);
            let (first, end) = track.rows();
            let mut lost = 0u32;
            for row in first..end {
                let hit = paths[slot(index, row)];
                lost += (hit != NONE && claims[hit as usize] != claim) as u32;
            }
            if track.hits < cuts.min_clusters || lost as f32 > cuts.max_shared_fraction * track.hits as f32 {
                track.hits = 0;
                tracklets[index].set(track);
                continue;
            }
            for row in first..end {
                let hit = paths[slot(index, row)];
                if hit != NONE {
                    let misfit = misfits[slot(index, row)] as u32;
                    let earlier = best[hit as usize].min(misfit);
                    if earlier != NONE {
                        runner_up[hit as usize].min(earlier.max(misfit));
                    }
                }
            }
        }
    }
}
