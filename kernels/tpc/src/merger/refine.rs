//! Merges each chain of tracklets into one track, and chooses its hits afresh.
//!
//! One thread takes one chain, and writes only to the chain's leader, which becomes the
//! track. An outward pass runs through the chain's hits and on beyond them. An inward pass then picks
//! the hit of each row against both passes' predictions, neither of which rests on that row. Any hit
//! may be taken, in any sector, so this also fills gaps and adopts stubs too short to be found alone.

use isokern::prelude::*;

use super::link::linked;
use super::list::Live;
use crate::detector::{Conditions, MAX_ROWS, Sector};
use crate::hits::{Grids, NONE};
use crate::position::{Position, crossing_time};
use crate::search::{Prediction, hit_of};
use crate::tracklet::{Path, Tracklet, slot, store_path};
use crate::walk::{End, Route, Walk};

/// A hit's χ² is stored in a byte, in steps of one over this.
pub const CHI2_STEPS: f32 = 8.0;

/// What the outward pass expected in one row.
#[device]
#[derive(Clone, Copy)]
struct Forecast {
    sector: Sector,
    y: f32,
    z: f32,
    yy: f32,
    zz: f32,
}

/// Linked tracklets.
#[device]
struct Chain {
    /// The inner end of the leader.
    start: Position,
    first_row: u32,
    last_row: u32,
}

type Forecasts = [Forecast; MAX_ROWS];

pub struct RefineTracks;

#[kernel]
impl Kernel for RefineTracks {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `heads` has the innermost tracklet of each leader's chain, and `NONE` for other tracklets.
    /// With no `offers`, no links are followed.
    /// `misfits` receives the χ² of each hit of `paths`. Each track bids for its hits in the vote `vote`.
    fn thread(
        t: Thread,
        vote: u32,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        heads: &[u32],
        offers: &[u64],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        misfits: &[Scatter<u8>],
        claims: &[Atomic<u64>],
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            if heads[index] == NONE {
                continue;
            }
            let mut forecasts =
                [Forecast { sector: Sector { index: NONE }, y: 0.0, z: 0.0, yy: 0.0, zz: 0.0 }; MAX_ROWS];
            let mut path = [NONE; MAX_ROWS];
            let chain = collect(heads[index] as usize, index, offers, tracklets, paths, &mut path);
            let outer = go_outward(&chain, &mut path, &mut forecasts, &grids, conditions);
            let own_misfits = &misfits[slot(index, 0)..slot(index, MAX_ROWS)];
            let inner = go_inward(&chain, &outer, &forecasts, &mut path, own_misfits, &grids, conditions);
            let track = Tracklet::new(&inner, outer, tracklets[index].get().key_hit, conditions);
            tracklets[index].set(track);
            if track.is_alive() {
                store_path(&path, &track, index, vote, paths, claims);
            }
        }
    }
}

/// Gathers the hits of the chain that starts at `innermost`.
#[device]
fn collect(
    innermost: usize,
    leader: usize,
    offers: &[u64],
    tracklets: &[Scatter<Tracklet>],
    paths: &[Scatter<u32>],
    path: &mut Path,
) -> Chain {
    let mut index = innermost;
    let mut piece = tracklets[index].get();
    let mut chain =
        Chain { start: tracklets[leader].get().inner, first_row: piece.first_row, last_row: piece.last_row };
    loop {
        let (first, end) = piece.rows();
        for row in first..end {
            if path[row] == NONE {
                path[row] = paths[slot(index, row)].get();
            }
        }
        chain.last_row = piece.last_row;
        let next = if offers.is_empty() { NONE } else { linked(offers, index, true) };
        if next == NONE {
            return chain;
        }
        index = next as usize;
        let before = piece.outer;
        piece = tracklets[index].get();
        if !chain.start.is_timed && before.sector.side() != piece.inner.sector.side() {
            chain.start =
                Position { is_timed: true, ..chain.start.at_time(crossing_time(&before, &piece.inner)) };
        }
    }
}

#[device]
fn route(outward: bool, at_least_to_row: u32, conditions: &Conditions) -> Route {
    Route {
        outward,
        leaves_sector: true,
        at_least_to_row,
        max_missed_rows: conditions.following.max_missed_rows,
        scattering: conditions.material.search_scattering_factor,
    }
}

/// Returns the track's outer end, with a forecast for every row from the start to there.
#[device]
fn go_outward(
    chain: &Chain,
    path: &mut Path,
    forecasts: &mut Forecasts,
    grids: &Grids,
    conditions: &Conditions,
) -> Position {
    let mut walk = Walk::new(
        chain.start.loosened(conditions.following.turn_variance_factor),
        route(true, chain.last_row, conditions),
        conditions,
    );
    while let Some(prediction) = walk.advance(grids, conditions) {
        let Prediction { sector, y, z, track_yy, track_zz, .. } = prediction;
        forecasts[walk.row()] = Forecast { sector, y, z, yy: track_yy, zz: track_zz };
        let mut found = prediction.confirm(grids, path[walk.row()], conditions.errors.tail_chi2);
        if found.is_none() {
            found = prediction.search(grids, &conditions.following);
        }
        path[walk.row()] = hit_of(found);
        walk.record(&prediction, found, conditions);
    }
    walk.best.position
}

/// Returns the track's inner end, with a hit or none in `path` for every row from there to `outer`.
#[device]
fn go_inward(
    chain: &Chain,
    outer: &Position,
    forecasts: &Forecasts,
    path: &mut Path,
    misfits: &[Scatter<u8>],
    grids: &Grids,
    conditions: &Conditions,
) -> End {
    let mut walk = Walk::new(
        outer.loosened(conditions.following.turn_variance_factor),
        route(false, chain.first_row, conditions),
        conditions,
    );
    while let Some(mut prediction) = walk.advance(grids, conditions) {
        let row = walk.row();
        if prediction.row >= chain.start.row {
            combine(&mut prediction, &forecasts[row]);
        }
        let found = prediction.search(grids, &conditions.following);
        let was_expected = path[row] != NONE && prediction.row >= chain.start.row;
        path[row] = hit_of(found);
        if let Some(found) = found {
            misfits[row].set((found.chi2 * CHI2_STEPS) as u8);
        }
        walk.record(&prediction, found, conditions);
        if was_expected {
            walk.watch_for_kink(found, conditions);
        }
    }
    walk.best
}

/// Replaces a prediction by its weighted mean with a forecast in the same frame.
#[device]
fn combine(prediction: &mut Prediction, forecast: &Forecast) {
    if forecast.sector.shares_frame_with(prediction.sector) {
        let share_y = prediction.track_yy / (prediction.track_yy + forecast.yy);
        let share_z = prediction.track_zz / (prediction.track_zz + forecast.zz);
        prediction.y += share_y * (forecast.y - prediction.y);
        prediction.z += share_z * (forecast.z - prediction.z);
        prediction.track_yy = share_y * forecast.yy;
        prediction.track_zz = share_z * forecast.zz;
    }
}
