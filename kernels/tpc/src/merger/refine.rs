//! Chooses the hits of each track afresh.
//!
//! One thread takes one track, and writes only to it. An outward pass runs through its hits and on beyond them. An
//! inward pass then picks the hit of each row against both passes' predictions, neither of which rests on that row.
//! Any hit may be taken, in any sector, so this also fills gaps and adopts stubs too short to be found alone.

use isokern::prelude::*;

use super::forecast::Forecast;
use super::list::Live;
use crate::detector::{Conditions, MAX_ROWS};
use crate::hits::Grids;
use crate::position::Position;
use crate::search::Known;
use crate::tracklet::{Tracklet, by_row};
use crate::walk::{End, Route, Walk};

/// A hit's χ² is stored in a byte, in steps of one over this.
pub const CHI2_STEPS: f32 = 8.0;

/// One for each row from the track's inner end. The threads of a warp thus write them side by side.
type Forecasts = [Forecast; MAX_ROWS];

pub struct RefineTracks;

#[kernel]
impl Kernel for RefineTracks {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// Takes the tracklets that are `due`, whose paths hold in every row. `misfits` receives the χ² of each hit of `paths`.
    fn thread(
        t: Thread,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        due: &[bool],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        misfits: &[Scatter<u8>],
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            if !due[index] {
                continue;
            }
            let (track, path) = (tracklets[index].get(), by_row(paths, index));
            let mut forecasts = [Forecast::none(); MAX_ROWS];
            let outer = go_outward(&track, path, &mut forecasts, &grids, conditions);
            let inner =
                go_inward(&track, &outer, &forecasts, path, by_row(misfits, index), &grids, conditions);
            tracklets[index].set(Tracklet::new(&inner, outer, track.key_hit, conditions));
        }
    }
}

#[device]
fn walk_from(start: &Position, outward: bool, at_least_to_row: u32, conditions: &Conditions) -> Walk {
    let route = Route {
        outward,
        leaves_sector: true,
        at_least_to_row,
        max_missed_rows: conditions.following.max_missed_rows,
        scattering: conditions.material.search_scattering_factor,
    };
    Walk::new(start.loosened(conditions.following.turn_variance_factor), route, conditions)
}

/// Returns the track's outer end, with a forecast for every row from the start to there.
#[device]
fn go_outward(
    track: &Tracklet,
    path: &[Scatter<u32>],
    forecasts: &mut Forecasts,
    grids: &Grids,
    conditions: &Conditions,
) -> Position {
    let mut walk = walk_from(&track.inner, true, track.last_row, conditions);
    let mut known = Known::load(grids, path[walk.row()].get(), track.key_hit);
    while walk.advance(grids, conditions) {
        let prediction = walk.prediction(conditions);
        let mut found = prediction.confirm(&known, conditions.variances.tail_chi2);
        known = Known::load(grids, path[walk.row() + 1].get(), track.key_hit);
        if !found.is_hit() {
            found = prediction.search(grids, &conditions.following);
        }
        forecasts[walk.steps as usize - 1] = Forecast::new(&prediction, found.is_hit());
        walk.record(&prediction, &found, conditions);
    }
    walk.best.position
}

/// Returns the track's inner end, with a hit or none in `path` for every row from there to `outer`.
#[device]
fn go_inward(
    track: &Tracklet,
    outer: &Position,
    forecasts: &Forecasts,
    path: &[Scatter<u32>],
    misfits: &[Scatter<u8>],
    grids: &Grids,
    conditions: &Conditions,
) -> End {
    // No geometry has a row in the last place, so that stands for those inside the start.
    let forecast_of = |row: u32| forecasts[(row - track.inner.row).min(MAX_ROWS as u32 - 1) as usize];
    let (mut walk, mut next) = (walk_from(outer, false, track.first_row, conditions), forecast_of(outer.row));
    while walk.advance(grids, conditions) {
        let (prediction, forecast) = (walk.prediction(conditions), next);
        next = forecast_of(prediction.row - 1);
        let found = forecast.combined(prediction).search(grids, &conditions.following);
        path[walk.row()].set(found.hit);
        misfits[walk.row()].set(((found.chi2 * CHI2_STEPS) as u32).min(255) as u8);
        walk.record(&prediction, &found, conditions);
        if forecast.had_hit() {
            walk.watch_for_kink(&found, conditions);
        }
    }
    walk.best
}
