//! Fits again the tracks that are not pions moving outward: slow kaons and protons, and the returning legs of loopers.
//!
//! Charges are not calibrated, but most particles are pions. So one block takes one event, and finds the dE/dx at the minimum
//! of ionisation from the median of its tracks. Then one thread takes one track.

use isokern::prelude::*;

use super::output::Fitted;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::looper::Leg;
use crate::model::{Hypothesis, KAON_GEV, PION_GEV, PROTON_GEV, TrackState};
use crate::search::Match;
use crate::sector::thread_run;
use crate::settings::MassSettings;
use crate::tracklet::at_row;
use crate::walk::{self, Manner, Route, Start, Step, Terrain, Trail, follow};

/// A truncated mean goes with β to about minus twice this power, below the minimum.
const POWER: f32 = 0.85;
/// Slower tracks than this, in GeV, are often electrons, and do not count toward the median.
const MIN_MEDIAN_GEV: f32 = 0.25;
/// The histogram's bins are a float's leading bits, which make 16 for each factor of 2 from 2⁻⁸ up.
const BINS: usize = 512;
const BIN_SHIFT: u32 = 19;
const FIRST_BIN: u32 = (127 - 8) << 4;

#[device]
fn over_momentum_squared(state: &TrackState) -> f32 {
    state.q * state.q / (1.0 + state.t * state.t)
}

/// A particle's dE/dx over that at the minimum.
#[device]
fn ionisation(state: &TrackState, mass_gev: f32) -> f32 {
    (POWER * (1.0 + mass_gev * mass_gev * over_momentum_squared(state)).ln()).exp()
}

#[derive(Shared)]
pub struct Histogram {
    counts: [Atomic<u32>; BINS],
}

pub struct LeastIonisation;

#[kernel]
impl Kernel for LeastIonisation {
    type Shared = Histogram;
    const BLOCK: BlockSize = BlockSize::preferred(1024);

    /// `count[0]` is the number of tracks. `minima` gets a value for each event, which is zero if that has too few.
    fn thread(
        t: Thread<Self::Shared>,
        cuts: &MassSettings,
        count: &[u32],
        tracks: &[Fitted],
        minima: &[Scatter<f32>],
    ) {
        let (tracks, counts) = (&tracks[..count[0] as usize], &t.shared().counts);
        let start_of =
            |event: usize| tracks.partition_point(|it| (it.position.sector.event() as usize) < event);
        for event in t.block_items(minima.len()) {
            for bin in t.block_stride(BINS) {
                counts[bin].set(0);
            }
            t.sync();
            let own = if minima.len() == 1 { tracks } else { &tracks[start_of(event)..start_of(event + 1)] };
            for index in t.block_stride(own.len()) {
                let Fitted { position, dedx, clusters, .. } = &own[index];
                let is_fast = over_momentum_squared(&position.state) * MIN_MEDIAN_GEV * MIN_MEDIAN_GEV < 1.0;
                if *dedx > 0.0 && *clusters >= cuts.min_clusters && is_fast {
                    let bits = (dedx / ionisation(&position.state, PION_GEV)).to_bits() >> BIN_SHIFT;
                    counts[(bits.saturating_sub(FIRST_BIN) as usize).min(BINS - 1)].add(1);
                }
            }
            t.sync();
            let median = median(t, cuts.min_tracks);
            if t.thread_index() == 0 {
                minima[event].set(if cuts.minimum_dedx > 0.0 { cuts.minimum_dedx } else { median });
            }
        }
    }
}

/// The lower edge of its bin, which makes up for the heavier particles. It is zero if there are fewer than `least`.
#[device]
fn median(t: Thread<Histogram>, least: u32) -> f32 {
    let (counts, (from, to)) = (&t.shared().counts, thread_run(t, BINS));
    let own: u32 = counts[from..to].iter().map(|count| count.get()).sum();
    let (all, mut up_to) = (t.block_reduce(own, |a, b| a + b), t.block_scan(own, |a, b| a + b) - own);
    let mut below = 0;
    for count in &counts[from..to] {
        up_to += count.get();
        below += (2 * up_to < all) as u32;
    }
    let bin = t.block_reduce(below, |a, b| a + b);
    if all < least.max(1) { 0.0 } else { f32::from_bits((FIRST_BIN + bin) << BIN_SHIFT) }
}

/// That of a kaon or a proton, if a track is clearly one. Otherwise zero.
#[device]
fn clear_mass(track: &Fitted, minimum: f32, cuts: &MassSettings) -> f32 {
    let state = &track.position.state;
    let is_heavy = track.dedx > cuts.min_excess * minimum * ionisation(state, PION_GEV);
    if !is_heavy || minimum == 0.0 || track.clusters < cuts.min_clusters {
        return 0.0;
    }
    let misfit = |mass_gev: f32| {
        let ratio = track.dedx / (minimum * ionisation(state, mass_gev));
        ratio.max(1.0 / ratio)
    };
    let (kaon, proton) = (misfit(KAON_GEV), misfit(PROTON_GEV));
    let nearer = if kaon < proton { KAON_GEV } else { PROTON_GEV };
    if kaon.min(proton) < cuts.max_misfit { nearer } else { 0.0 }
}

pub struct Refit;

#[kernel]
impl Kernel for Refit {
    const BLOCK: BlockSize = walk::LIGHT_BLOCK;

    /// `count[0]` is the number of tracks. A fit that fails leaves its track as it was.
    fn thread(
        t: Thread,
        cuts: &MassSettings,
        restart_variance_factor: f32,
        conditions: &Conditions,
        grids: Grids,
        count: &[u32],
        minima: &[f32],
        legs: &[Leg],
        paths: &[u32],
        tracks: &[Scatter<Fitted>],
    ) {
        let start = |index: usize| {
            let track = tracks[index].get();
            let mass_gev = clear_mass(&track, minima[track.position.sector.event() as usize], cuts);
            let hypothesis = Hypothesis { mass_gev, is_inward: legs[index].is_inward };
            if mass_gev == 0.0 && !hypothesis.is_inward {
                return None;
            }
            let route = Route { hypothesis, ..Route::fit(track.position.row, conditions) };
            let position = track.outer.loosened(restart_variance_factor);
            let tracklet = track.tracklet as usize;
            let trail = Trail::new(*at_row(paths, tracklet, position.row as usize));
            Some((Retry { index, tracklet, hypothesis, trail }, Start { position, route }))
        };
        let fetch = |own: &mut Retry, row: usize| {
            let tracklet = own.tracklet;
            own.trail.fetch(row, grids.hits, |row| *at_row(paths, tracklet, row));
        };
        let choose = |own: &mut Retry, step: &mut Step| {
            let Trail { index, hit, .. } = own.trail;
            step.expects_hit = index != NONE;
            let found = step.prediction.confirm_loaded(&grids, index, &hit, f32::MAX);
            if step.expects_hit { found } else { Match::none(step.prediction.sector) }
        };
        follow(
            t.thin_stride(count[0] as usize),
            Terrain { manner: Manner::FIT, grids: &grids, conditions },
            start,
            fetch,
            choose,
            |own, end| {
                let (track, hypothesis) = (tracks[own.index].get(), own.hypothesis);
                if end.tally.hits == track.clusters && end.position.state.is_sound() {
                    tracks[own.index].set(Fitted {
                        position: end.position,
                        chi2: end.tally.chi2,
                        hypothesis,
                        ..track
                    });
                }
                None
            },
        );
    }
}

/// A track that is being fitted again.
#[derive(Clone, Copy, Data)]
struct Retry {
    index: usize,
    tracklet: usize,
    hypothesis: Hypothesis,
    trail: Trail,
}
