//! Packs the good tracks and their `hit_id`s into two dense lists, at places that a scan has fixed.

use isokern::prelude::*;

use super::kalman::{Fitted, unpack_size};
use crate::hits::NONE;
use crate::merger::list::Live;
use crate::tracklet::slot;

pub struct WriteTracks;

#[kernel]
impl Kernel for WriteTracks {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `ends` is the inclusive scan of the tracks' sizes. `total` receives the numbers of tracks and
    /// of clusters. No hit is on two tracks, so one entry for each hit is room enough.
    fn thread(
        t: Thread,
        live: Live,
        ends: &[u64],
        fitted: &[Fitted],
        paths: &[u32],
        hit_ids: &[u32],
        tracks: &[Scatter<Fitted>],
        track_hit_ids: &[Scatter<u32>],
        total: &[Scatter<u32>],
    ) {
        for item in t.stride(live.len()) {
            let (track, first) = unpack_size(if item == 0 { 0 } else { ends[item - 1] });
            let (tracks_end, end) = unpack_size(ends[item]);
            if item + 1 == live.len() {
                total[0].set(tracks_end as u32);
                total[1].set(end as u32);
            }
            if tracks_end == track {
                continue;
            }
            tracks[track].set(fitted[item]);
            let mut next = slot(live.tracklet(item), fitted[item].position.row as usize);
            let mut place = first;
            while place < end {
                if paths[next] != NONE {
                    track_hit_ids[place].set(hit_ids[paths[next] as usize]);
                    place += 1;
                }
                next += 1;
            }
        }
    }
}
