//! The final fit: one inward pass of the Kalman filter over each track's own clusters.
//!
//! One thread takes one track, and writes only that track's results. It gives up the hits that
//! fit badly or might be another track's, so the parameters and χ² rest on exactly the clusters reported.
//! A fit that fails is retried with the badly fitting hits, and held closer to the search's result.

use isokern::prelude::*;

use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::merger::list::Live;
use crate::merger::refine::CHI2_STEPS;
use crate::position::Position;
use crate::search::Match;
use crate::settings::TrackSettings;
use crate::tracklet::{Tracklet, at_row, prefetch_rows};
use crate::walk::{self, Manner, Route, Schedule, Start, Step, Tally, Terrain, Trail, follow};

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
    const BLOCK: BlockSize = walk::BLOCK;

    /// `fits` and `sizes` have an entry for each item of `live`; the size of a dropped track is zero.
    fn thread(
        t: Thread,
        cuts: &TrackSettings,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        schedule: Schedule,
        tracklets: &[Tracklet],
        candidates: Candidates,
        fits: &[Scatter<Fit>],
        sizes: &[Scatter<u64>],
    ) {
        let attempt = |item: usize, is_retry: bool| {
            let index = live.tracklet(item);
            let factor = if is_retry {
                conditions.following.turn_variance_factor
            } else {
                cuts.restart_variance_factor
            };
            let (position, route) =
                (tracklets[index].outer.loosened(factor), Route::fit(tracklets[index].first_row, conditions));
            let trail = Trail::new(at_row(candidates.paths, index, position.row as usize).get());
            let worst = worst_misfit(is_retry, cuts);
            (
                Attempt { item, index, is_retry, worst, trail, misfit: 0, runner_up: 0 },
                Start { position, route },
            )
        };
        let start = |place: usize| {
            let item = schedule.item(place);
            sizes[item].set(0);
            prefetch_rows(candidates.paths, live.tracklet(item));
            tracklets[live.tracklet(item)].is_alive().then(|| attempt(item, false))
        };
        let margin = (cuts.contest_margin_chi2 * CHI2_STEPS) as u32;
        let fetch = |own: &mut Attempt, row: usize| candidates.fetch(own, row, &grids);
        let choose = |own: &mut Attempt, step: &mut Step| candidates.choose(own, step, margin, &grids);
        follow(
            t.thin_stride(live.len()),
            Terrain { manner: Manner::FIT, grids: &grids, conditions },
            start,
            fetch,
            choose,
            |own, end| {
                let Tally { hits: clusters, chi2, .. } = end.tally;
                if clusters >= cuts.min_clusters && end.position.state.is_sound() {
                    fits[own.item].set(Fit {
                        position: end.position,
                        chi2,
                        clusters,
                        was_retried: own.is_retry,
                    });
                    sizes[own.item].set(pack_size(1, clusters));
                } else if !own.is_retry {
                    let start;
                    (*own, start) = attempt(own.item, true);
                    return Some(start);
                }
                None
            },
        );
    }
}

/// One try at fitting an item of the live list.
#[derive(Clone, Copy, Data)]
struct Attempt {
    item: usize,
    index: usize,
    is_retry: bool,
    worst: u8,
    trail: Trail,
    /// Those of the trail's hit.
    misfit: u32,
    runner_up: u32,
}

#[device]
impl Candidates<'_> {
    fn fetch(&self, own: &mut Attempt, row: usize, grids: &Grids) {
        let tracklet = own.index;
        own.trail.fetch(row, grids.hits, |row| at_row(self.paths, tracklet, row).get());
        if own.trail.index != NONE {
            own.misfit = *at_row(self.misfits, tracklet, row) as u32;
            own.runner_up = self.runner_up[own.trail.index as usize];
        }
        prefetch(self.runner_up, own.trail.next as usize);
        prefetch(self.ways, own.trail.next as usize);
    }

    /// The track's hit in this row, unless it is an outlier, or another track's misfit is within `margin` of its own.
    fn choose(&self, own: &Attempt, step: &mut Step, margin: u32, grids: &Grids) -> Match {
        let Attempt { trail: Trail { index, hit, .. }, misfit, runner_up, .. } = *own;
        let none = Match::none(step.prediction.sector);
        if index == NONE {
            return none;
        }
        let is_contested = misfit + margin >= runner_up;
        let found = step.prediction.confirm_loaded(grids, index, &hit, f32::MAX);
        if is_contested | !found.is_hit() {
            at_row(self.paths, own.index, step.row()).set(NONE);
            return none;
        }
        if misfit > own.worst as u32 {
            return none;
        }
        if !self.ways.is_empty() {
            self.ways[index as usize].set(step.way_squared(&grids.shape).to_bits());
        }
        step.expects_hit = true;
        found
    }
}
