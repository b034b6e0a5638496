//! The final fit: one inward pass of the Kalman filter over each track's own clusters.
//!
//! One thread takes one track, and writes only that track's results. It first gives up the hits that
//! fit badly or might be another track's, so the parameters and χ² rest on exactly the clusters reported.

use isokern::prelude::*;

use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::merger::list::Live;
use crate::merger::refine::CHI2_STEPS;
use crate::search::hit_of;
use crate::settings::TrackSettings;
use crate::tracklet::{Tracklet, slot};
use crate::walk::{Position, Route, Walk};

/// The fit starts from the search's result, which keeps its first steps linear. With the covariance
/// multiplied by this, counting those hits twice changes the errors by less than a part in a hundred.
const RESTART_VARIANCE_FACTOR: f32 = 200.0;

/// A fitted track.
#[derive(Clone, Copy, Debug, Data)]
pub struct Fitted {
    /// At the innermost cluster.
    pub position: Position,
    pub chi2: f32,
    pub clusters: u32,
}

/// A track's part of the output, packed so that one scan counts both tracks and clusters.
#[device]
pub fn pack_size(tracks: u32, clusters: u32) -> u64 {
    ((tracks as u64) << 32) | clusters as u64
}

/// The numbers of tracks and of clusters in a size or a sum of sizes.
#[device]
pub fn unpack_size(size: u64) -> (usize, usize) {
    ((size >> 32) as usize, size as u32 as usize)
}

pub struct FitTracks;

#[kernel]
impl Kernel for FitTracks {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `fitted` and `sizes` have an entry for each item of `live`; the size of a dropped track is zero.
    fn thread(
        t: Thread,
        cuts: &TrackSettings,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        tracklets: &[Tracklet],
        misfits: &[u8],
        runner_up: &[u32],
        paths: &[Scatter<u32>],
        fitted: &[Scatter<Fitted>],
        sizes: &[Scatter<u64>],
    ) {
        let margin = (cuts.contest_margin_chi2 * CHI2_STEPS) as u32;
        let max_misfit = (cuts.max_cluster_chi2 * CHI2_STEPS) as u32;
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            let track = &tracklets[index];
            let mut size = 0;
            if track.is_alive() {
                let (first, end) = track.rows();
                for row in first..end {
                    let hit = paths[slot(index, row)].get();
                    if hit == NONE {
                        continue;
                    }
                    let misfit = misfits[slot(index, row)] as u32;
                    if misfit > max_misfit || misfit + margin >= runner_up[hit as usize] {
                        paths[slot(index, row)].set(NONE);
                    }
                }
                let result = fit(track, &paths[slot(index, 0)..slot(index + 1, 0)], &grids, conditions);
                fitted[item].set(result);
                if result.clusters >= cuts.min_clusters && result.position.state.is_sound() {
                    size = pack_size(1, result.clusters);
                }
            }
            sizes[item].set(size);
        }
    }
}

/// Fits a track from its outer end, and erases from `path` the hits passed over on the way.
#[device]
fn fit(track: &Tracklet, path: &[Scatter<u32>], grids: &Grids, conditions: &Conditions) -> Fitted {
    let route = Route {
        outward: false,
        leaves_sector: true,
        at_least_to_row: track.first_row,
        max_missed_rows: 0,
        scattering: 1.0,
    };
    let mut walk = Walk::new(track.outer.loosened(RESTART_VARIANCE_FACTOR), route, conditions);
    let mut result = Fitted { position: track.outer, chi2: 0.0, clusters: 0 };
    while let Some(prediction) = walk.advance(grids.planes, conditions) {
        let found = prediction.confirm(grids, path[walk.row()].get(), f32::MAX);
        path[walk.row()].set(hit_of(found));
        if let Some(found) = found {
            result.chi2 += walk.update(&prediction, &found, conditions);
            result.clusters += 1;
            result.position = walk.now;
            walk.watch_for_kink(Some(found), conditions);
        }
    }
    result
}
