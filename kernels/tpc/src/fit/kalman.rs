//! The final fit: one inward pass of the Kalman filter over each track's own clusters.
//!
//! One thread takes one track, and writes only that track's results. It gives up the hits that
//! fit badly or might be another track's, so the parameters and χ² rest on exactly the clusters reported.
//! A fit that fails is retried with the badly fitting hits, and held closer to the search's result.

use isokern::prelude::*;

use crate::detector::Conditions;
use crate::hits::{Grids, NONE, prefetch_ahead};
use crate::merger::list::Live;
use crate::merger::refine::CHI2_STEPS;
use crate::position::Position;
use crate::search::Known;
use crate::settings::TrackSettings;
use crate::tracklet::{Tracklet, by_row};
use crate::walk::{Route, Walk};

/// A track's fit.
#[derive(Clone, Copy, Debug, Data)]
pub struct Fit {
    /// At the innermost cluster.
    pub position: Position,
    pub chi2: f32,
    pub clusters: u32,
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

/// A fit leaves out the hits with a greater misfit than this.
#[device]
pub fn worst_misfit(is_retry: bool, cuts: &TrackSettings) -> u8 {
    if is_retry { u8::MAX } else { (cuts.max_cluster_chi2 * CHI2_STEPS) as u8 }
}

/// What the fit reads and writes besides the grids.
#[derive(Args)]
pub struct Candidates<'a> {
    /// Hits that might be another track's, or lie in another frame than the track, are erased.
    pub paths: &'a [Scatter<u32>],
    /// For each place in a path.
    pub misfits: &'a [u8],
    /// For each hit, its misfit on the track that it fits second best.
    pub runner_up: &'a [u32],
    /// Receives, for each fitted hit, the bits of the square of the track's way over its pads. Empty without charges.
    pub ways: &'a [Scatter<u32>],
}

pub struct FitTracks;

#[kernel]
impl Kernel for FitTracks {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `fits` and `sizes` have an entry for each item of `live`; the size of a dropped track is zero.
    fn thread(
        t: Thread,
        cuts: &TrackSettings,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        tracklets: &[Tracklet],
        candidates: Candidates,
        fits: &[Scatter<Fit>],
        sizes: &[Scatter<u64>],
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            let (track, mut size, mut attempt) = (&tracklets[index], 0, 0);
            while track.is_alive() && size == 0 && attempt < 2 {
                let result = fit(track, index, attempt > 0, &candidates, &grids, cuts, conditions);
                if result.clusters >= cuts.min_clusters && result.position.state.is_sound() {
                    fits[item].set(result);
                    size = pack_size(1, result.clusters);
                }
                attempt += 1;
            }
            sizes[item].set(size);
        }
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

/// Fits a track from its outer end.
#[device]
fn fit(
    track: &Tracklet,
    index: usize,
    was_retried: bool,
    candidates: &Candidates,
    grids: &Grids,
    cuts: &TrackSettings,
    conditions: &Conditions,
) -> Fit {
    let (path, misfits) = (by_row(candidates.paths, index), by_row(candidates.misfits, index));
    let load = |row: usize| {
        let hit = path[row].get();
        prefetch_ahead(candidates.runner_up, hit);
        prefetch_ahead(candidates.ways, hit);
        let runner_up = candidates.runner_up[if hit == NONE { track.key_hit } else { hit } as usize];
        (Known::load(grids, hit, track.key_hit), misfits[row], runner_up)
    };
    let factor =
        if was_retried { conditions.following.turn_variance_factor } else { cuts.restart_variance_factor };
    let mut walk = inward_walk(track, factor, conditions);
    let mut result = Fit { position: track.outer, chi2: 0.0, clusters: 0, was_retried };
    let (margin, worst) = ((cuts.contest_margin_chi2 * CHI2_STEPS) as u32, worst_misfit(was_retried, cuts));
    let mut next = load(walk.row());
    while walk.advance(grids, conditions) {
        let (prediction, (known, misfit, runner_up)) = (walk.prediction(conditions), next);
        let found = prediction.confirm(&known, f32::MAX);
        next = load(walk.row().max(track.first_row as usize + 1) - 1);
        let is_contested = misfit as u32 + margin >= runner_up;
        if is_contested | !found.is_hit() {
            path[walk.row()].set(NONE);
        } else if misfit <= worst {
            if !candidates.ways.is_empty() {
                candidates.ways[found.hit as usize].set(walk.way_squared().to_bits());
            }
            result.chi2 += walk.update(&prediction, &found, conditions);
            result.clusters += 1;
            result.position = walk.now;
            walk.watch_for_kink(&found, conditions);
        }
    }
    result
}
