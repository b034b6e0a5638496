//! Decides which tracklets become tracks.
//!
//! At first that is the leader of each chain: its tracklet with the most hits. A link can be wrong, or
//! lead round a kink that the track does not follow, so afterwards each other tracklet whose hits are
//! still free becomes a track of its own. Every tracklet is written by one thread only.

use isokern::prelude::*;

use super::link::linked;
use super::list::Live;
use crate::hits::NONE;
use crate::tracklet::{Tracklet, slot, vote_of};

pub struct ChooseLeaders;

#[kernel]
impl Kernel for ChooseLeaders {
    /// Sets `heads` to the chain's innermost tracklet for each leader, and to `NONE` for the rest.
    fn thread(t: Thread, live: Live, tracklets: &[Tracklet], offers: &[u64], heads: &[Scatter<u32>]) {
        for item in t.stride(live.len()) {
            let innermost = live.tracklet(item);
            if linked(offers, innermost, false) != NONE {
                continue;
            }
            let (mut leader, mut next) = (innermost, innermost as u32);
            while next != NONE {
                let index = next as usize;
                heads[index].set(NONE);
                if tracklets[index].hits > tracklets[leader].hits {
                    leader = index;
                }
                next = linked(offers, index, true);
            }
            heads[leader].set(innermost as u32);
        }
    }
}

pub struct ReleaseOrphans;

#[kernel]
impl Kernel for ReleaseOrphans {
    /// Drops the tracklets that tracks have absorbed, and leaves in `heads` only the orphans, each as its own chain.
    fn thread(
        t: Thread,
        vote: u32,
        max_shared_fraction: f32,
        live: Live,
        paths: &[u32],
        claims: &[u64],
        tracklets: &[Scatter<Tracklet>],
        heads: &[Scatter<u32>],
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            if heads[index].get() != NONE {
                heads[index].set(NONE);
                continue;
            }
            let mut tracklet = tracklets[index].get();
            let (first, end) = tracklet.rows();
            let mut taken = 0u32;
            for row in first..end {
                let hit = paths[slot(index, row)];
                taken += (hit != NONE && vote_of(claims[hit as usize]) == vote) as u32;
            }
            if taken as f32 > max_shared_fraction * tracklet.hits as f32 {
                tracklet.hits = 0;
                tracklets[index].set(tracklet);
            } else {
                heads[index].set(index as u32);
            }
        }
    }
}
