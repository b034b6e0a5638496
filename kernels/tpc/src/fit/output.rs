//! Packs the good tracks and their `hit_id`s into two dense lists, at places that a scan has fixed.
//!
//! One block takes one track, and each of its threads a run of rows.

use isokern::prelude::*;

use super::kalman::{Fit, unpack_size, worst_misfit};
use crate::hits::{NONE, prefetch_ahead};
use crate::merger::list::Live;
use crate::model::Hypothesis;
use crate::position::Position;
use crate::sector::thread_run;
use crate::settings::TrackSettings;
use crate::tracklet::{Tracklet, by_row};

/// A track as it is sent to the host.
#[derive(Clone, Copy, Debug, Data)]
pub struct Fitted {
    /// At the innermost cluster.
    pub position: Position,
    /// At the outer end, from the search.
    pub outer: Position,
    pub chi2: f32,
    pub clusters: u32,
    /// Negative if no cluster has a charge.
    pub dedx: f32,
    pub was_retried: bool,
    /// What it was last fitted as.
    pub hypothesis: Hypothesis,
    /// Whose path holds exactly its clusters, in the rows between its ends.
    pub tracklet: u32,
}

/// The lists that the kernel writes. No hit is on two tracks, so one entry for each hit is room enough.
#[derive(Args)]
pub struct Lists<'a> {
    pub tracks: &'a [Scatter<Fitted>],
    pub hit_ids: &'a [Scatter<u32>],
    /// The lengths of those two.
    pub lengths: &'a [Scatter<u32>],
}

pub struct WriteTracks;

#[kernel]
impl Kernel for WriteTracks {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `ends` is the inclusive scan of the tracks' sizes. The outliers are erased from `paths`.
    fn thread(
        t: Thread,
        cuts: &TrackSettings,
        live: Live,
        ends: &[u64],
        fits: &[Fit],
        tracklets: &[Tracklet],
        misfits: &[u8],
        hit_ids: &[u32],
        paths: &[Scatter<u32>],
        lists: Lists,
    ) {
        for item in t.block_items(live.len()) {
            let (track, first) = unpack_size(if item == 0 { 0 } else { ends[item - 1] });
            let (tracks_end, end) = unpack_size(ends[item]);
            if item + 1 == live.len() && t.thread_index() == 0 {
                lists.lengths[0].set(tracks_end as u32);
                lists.lengths[1].set(end as u32);
            }
            if tracks_end == track {
                continue;
            }
            let (index, Fit { position, chi2, clusters, was_retried }) = (live.tracklet(item), fits[item]);
            let outer = tracklets[index].outer;
            if t.thread_index() == 0 {
                let tracklet = index as u32;
                lists.tracks[track].set(Fitted {
                    position,
                    outer,
                    chi2,
                    clusters,
                    dedx: -1.0,
                    was_retried,
                    hypothesis: Hypothesis::USUAL,
                    tracklet,
                });
            }

            let (from, to) = thread_run(t, (outer.row + 1 - position.row) as usize);
            let (from, to) = (position.row as usize + from, position.row as usize + to);
            let (path, mut count) = (&by_row(paths, index)[from..to], 0u32);
            let worst = worst_misfit(was_retried, cuts);
            for (hit, &misfit) in path.iter().zip(&by_row(misfits, index)[from..to]) {
                if misfit > worst {
                    hit.set(NONE);
                }
                count += (hit.get() != NONE) as u32;
            }
            let mut place = first + (t.block_scan(count, |a, b| a + b) - count) as usize;
            for hit in path {
                if hit.get() != NONE {
                    prefetch_ahead(hit_ids, hit.get());
                    lists.hit_ids[place].set(hit_ids[hit.get() as usize]);
                    place += 1;
                }
            }
        }
    }
}
