//! The final fit: one inward pass of the Kalman filter over each track's own clusters.
//!
//! One thread takes one track, and writes only that track's results. It first gives up the hits that
//! fit badly or might be another track's, so the parameters and χ² rest on exactly the clusters reported.
//! A fit that fails is retried with the badly fitting hits, and held closer to the search's result.

use isokern::prelude::*;

use super::dedx::Samples;
use crate::detector::{Conditions, MAX_ROWS};
use crate::hits::{Grids, NONE};
use crate::merger::list::Live;
use crate::merger::refine::CHI2_STEPS;
use crate::position::Position;
use crate::search::hit_of;
use crate::settings::TrackSettings;
use crate::tracklet::{Path, Tracklet, slot};
use crate::walk::{Route, Walk};

/// A fitted track.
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

/// The merger's verdict on each hit.
#[derive(Args)]
pub struct Misfits<'a> {
    /// For each place in a path.
    pub own: &'a [u8],
    /// For each hit, on the track that it fits second best.
    pub runner_up: &'a [u32],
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
        charges: &[f32],
        live: Live,
        tracklets: &[Tracklet],
        misfits: Misfits,
        paths: &[Scatter<u32>],
        fitted: &[Scatter<Fitted>],
        sizes: &[Scatter<u64>],
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            let (track, stored) = (&tracklets[index], &paths[slot(index, 0)..slot(index + 1, 0)]);
            let (first, end) = track.rows();
            let mut size = 0;
            for attempt in 0..if track.is_alive() { 2 } else { 0 } {
                let mut path = [NONE; MAX_ROWS];
                for row in first..end {
                    path[row] = misfits.keep(stored[row].get(), slot(index, row), attempt == 0, cuts);
                }
                let result = fit(track, attempt > 0, &mut path, &grids, charges, cuts, conditions);
                if result.clusters >= cuts.min_clusters && result.position.state.is_sound() {
                    for row in first..end {
                        stored[row].set(path[row]);
                    }
                    fitted[item].set(result);
                    size = pack_size(1, result.clusters);
                    break;
                }
            }
            sizes[item].set(size);
        }
    }
}

#[device]
impl Misfits<'_> {
    /// The hit at a place in a path, or `NONE` if it is contested or, where outliers are rejected, fits badly.
    fn keep(&self, hit: u32, place: usize, rejects: bool, cuts: &TrackSettings) -> u32 {
        if hit == NONE {
            return NONE;
        }
        let misfit = self.own[place] as u32;
        let is_outlier = rejects && misfit > (cuts.max_cluster_chi2 * CHI2_STEPS) as u32;
        let is_contested =
            misfit + (cuts.contest_margin_chi2 * CHI2_STEPS) as u32 >= self.runner_up[hit as usize];
        if is_outlier || is_contested { NONE } else { hit }
    }
}

/// A walk from a track's outer end to its first row, with the covariance multiplied by `factor`.
#[device]
pub fn inward_walk(track: &Tracklet, factor: f32, conditions: &Conditions) -> Walk {
    let route = Route {
        outward: false,
        leaves_sector: true,
        at_least_to_row: track.first_row,
        max_missed_rows: 0,
        scattering: 1.0,
    };
    Walk::new(track.outer.loosened(factor), route, conditions)
}

/// Fits a track from its outer end, and erases from `path` the hits passed over on the way.
#[device]
fn fit(
    track: &Tracklet,
    was_retried: bool,
    path: &mut Path,
    grids: &Grids,
    charges: &[f32],
    cuts: &TrackSettings,
    conditions: &Conditions,
) -> Fitted {
    let factor =
        if was_retried { conditions.following.turn_variance_factor } else { cuts.restart_variance_factor };
    let (mut walk, mut samples) = (inward_walk(track, factor, conditions), Samples::new());
    let mut result =
        Fitted { position: track.outer, outer: track.outer, chi2: 0.0, clusters: 0, dedx: 0.0, was_retried };
    while let Some(prediction) = walk.advance(grids, conditions) {
        let found = prediction.confirm(grids, path[walk.row()], f32::MAX);
        path[walk.row()] = hit_of(found);
        if let Some(found) = found {
            result.chi2 += walk.update(&prediction, &found, conditions);
            result.clusters += 1;
            result.position = walk.now;
            walk.watch_for_kink(Some(found), conditions);
            if !charges.is_empty() {
                samples.add(charges[found.hit as usize], grids.planes[walk.row()].pad_height, &prediction);
            }
        }
    }
    Fitted { dedx: samples.truncated_mean(cuts), ..result }
}
