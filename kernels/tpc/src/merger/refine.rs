//! Chooses the hits of each track afresh.
//!
//! One thread takes one track, and writes only to it. An outward pass runs on to its outer end and beyond, and an
//! inward pass then picks the hit of each row. Any hit may be taken, in any sector, so this also fills gaps and adopts
//! stubs too short to be found alone.

use isokern::prelude::*;

use super::list::Live;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::position::Position;
use crate::search::Known;
use crate::tracklet::{Tracklet, by_row};
use crate::walk::{End, Route, Walk};

/// A hit's χ² is stored in a byte, in steps of one over this.
pub const CHI2_STEPS: f32 = 8.0;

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
        for item in t.thin_stride(live.len()) {
            let index = live.tracklet(item);
            if !due[index] {
                continue;
            }
            let (track, path) = (tracklets[index].get(), by_row(paths, index));
            let outer = go_outward(&track, path, &grids, conditions);
            let inner = go_inward(&track, &outer, path, by_row(misfits, index), &grids, conditions);
            tracklets[index].set(Tracklet::new(&inner, outer, track.key_hit, conditions));
        }
    }
}

#[device]
fn walk_from(start: Position, outward: bool, at_least_to_row: u32, conditions: &Conditions) -> Walk {
    let route = Route {
        outward,
        leaves_sector: true,
        at_least_to_row,
        max_missed_rows: conditions.following.max_missed_rows,
        scattering: conditions.material.search_scattering_factor,
    };
    Walk::new(start, route, conditions)
}

/// Returns the track's outer end. It carries on from the tracklet's, unless that rests on too few hits.
#[device]
fn go_outward(track: &Tracklet, path: &[Scatter<u32>], grids: &Grids, conditions: &Conditions) -> Position {
    let cuts = &conditions.following;
    let carries_on = track.outward_hits as u32 >= cuts.trusted_hits;
    let start = if carries_on { track.outer } else { track.inner.loosened(cuts.turn_variance_factor) };
    let mut walk = walk_from(start, true, track.last_row, conditions);
    if carries_on {
        walk.skip_row();
    }
    let mut known = Known::load(grids, path[walk.row() + carries_on as usize].get(), track.key_hit);
    while walk.advance(grids, conditions) {
        let prediction = walk.prediction(conditions);
        let mut found = prediction.confirm(&known, conditions.variances.tail_chi2);
        known = Known::load(grids, path[walk.row() + 1].get(), track.key_hit);
        if !found.is_hit() {
            found = prediction.search(grids, cuts);
        }
        path[walk.row()].set(found.hit);
        walk.record(&prediction, &found, conditions);
    }
    walk.best.position
}

/// Returns the track's inner end, with a hit or none in `path` for every row from there to `outer`.
#[device]
fn go_inward(
    track: &Tracklet,
    outer: &Position,
    path: &[Scatter<u32>],
    misfits: &[Scatter<u8>],
    grids: &Grids,
    conditions: &Conditions,
) -> End {
    let start = outer.loosened(conditions.following.turn_variance_factor);
    let mut walk = walk_from(start, false, track.first_row, conditions);
    while walk.advance(grids, conditions) {
        let (prediction, was_expected) = (walk.prediction(conditions), path[walk.row()].get() != NONE);
        let found = prediction.search(grids, &conditions.following);
        path[walk.row()].set(found.hit);
        misfits[walk.row()].set(((found.chi2 * CHI2_STEPS) as u32).min(255) as u8);
        walk.record(&prediction, &found, conditions);
        if was_expected {
            walk.watch_for_kink(&found, conditions);
        }
    }
    walk.best
}
