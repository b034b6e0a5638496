//! Tracklet constructor: grows each seed into a tracklet within its sector.
//!
//! One thread takes one seed, and writes only its tracklet. It fits the chain and searches on outward. Then it goes
//! back to where the track had become well known, and searches inward from there. Only hits that earlier rounds left
//! free are taken. Both ways share one loop, so a thread that turns early does not wait for the rest of its warp.

use isokern::prelude::*;

use super::Round;
use super::start_hits::Seed;
use crate::Geometry;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::model::TrackState;
use crate::position::Position;
use crate::tracklet::{Tracklet, by_row};
use crate::walk::{End, Route, Walk};

/// A seed's momentum is still being found, so the gas's effect is reviewed this often.
const ROWS_PER_MEDIUM: u32 = 16;

/// The rows that one thread went through on each of its two ways.
#[derive(Clone, Copy, Debug, Data)]
pub struct Passes {
    pub outward: u32,
    pub inward: u32,
}

pub struct TrackletConstructor;

#[kernel]
impl Kernel for TrackletConstructor {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `passes` has an entry for each seed, or is empty.
    fn thread(
        t: Thread,
        round: Round,
        conditions: &Conditions,
        grids: Grids,
        seeds: &[Seed],
        totals: &[u32],
        up: &[u32],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        passes: &[Scatter<Passes>],
    ) {
        let (first, end) = round.tracklets(totals, seeds.len());
        for offset in t.stride(end - first) {
            let index = first + offset;
            let chain = Chain::new(seeds[index], up, round.cuts.row_step, conditions.seeding.max_chain_hits);
            let (mut tracklet, rows) = follow(&chain, by_row(paths, index), &grids, conditions);
            if tracklet.hits < round.cuts.min_hits {
                tracklet.hits = 0;
            }
            tracklets[index].set(tracklet);
            if !passes.is_empty() {
                passes[index].set(rows);
            }
        }
    }
}

/// The linked hits that are trusted.
#[device]
struct Chain<'a> {
    seed: Seed,
    up: &'a [u32],
    row_step: u32,
    last_hit: u32,
    last_row: u32,
}

#[device]
impl<'a> Chain<'a> {
    fn new(seed: Seed, up: &'a [u32], row_step: u32, max_hits: u32) -> Chain<'a> {
        let (mut last_hit, mut hits) = (seed.hit, 1);
        while hits < max_hits && up[last_hit as usize] != NONE {
            (last_hit, hits) = (up[last_hit as usize], hits + 1);
        }
        Chain { seed, up, row_step, last_hit, last_row: seed.row + (hits - 1) * row_step }
    }

    /// The straight line from its first hit to its last. In a frame it is first taken to come from z = 0.
    fn start(&self, grids: &Grids, conditions: &Conditions) -> Position {
        let Seed { hit, row, sector } = self.seed;
        let (from, to) = (grids.hits[hit as usize], grids.hits[self.last_hit as usize]);
        let (dx, dy) = (to.x - from.x, to.y - from.y);
        let length = (dx * dx + dy * dy).sqrt();
        let z = from.z - sector.z_shift(conditions.collision_time);
        let mut state = TrackState::line(from.x, from.y, z, dy / length, (to.z - from.z) / length);
        let (prior, time_offset) = (&conditions.seeding, conditions.collision_time);
        let q_error =
            if conditions.bend == 0.0 { 0.0 } else { prior.curvature_per_cm / conditions.bend.abs() };
        state.set_errors(prior.position_cm, prior.angle, q_error);
        let start = Position { state, sector, row, time_offset, is_timed: !conditions.is_continuous };
        if start.is_timed {
            return start;
        }
        let height = (sector.side() * state.t * from.x).max(0.0);
        start.at_time(start.time_for(height.min(Geometry::DRIFT_LENGTH_CM)))
    }
}

/// Writes the hits to `path`. On the way out, the rows between the chain's hits are passed over, as the track is not
/// yet known well enough to search them.
#[device]
fn follow(
    chain: &Chain,
    path: &[Scatter<u32>],
    grids: &Grids,
    conditions: &Conditions,
) -> (Tracklet, Passes) {
    let (seed, cuts) = (chain.seed, &conditions.following);
    let route = Route {
        outward: true,
        leaves_sector: false,
        at_least_to_row: chain.last_row,
        max_missed_rows: cuts.max_missed_rows,
        scattering: conditions.material.search_scattering_factor,
    };
    let mut walk = Walk::new(chain.start(grids, conditions), route, conditions);
    // At first the place to turn at, and then what lies beyond it.
    let (mut other, mut outward) = (walk.best, 0);
    let (mut linked_hit, mut linked_row) = (seed.hit, seed.row);
    loop {
        let goes_on = walk.advance(grids, conditions);
        if !goes_on {
            if !walk.route.outward {
                break;
            }
            let turn = if other.hits > 0 && other.hits < walk.best.hits { other } else { walk.best };
            other =
                End { hits: walk.best.hits - turn.hits, score: walk.best.score - turn.score, ..walk.best };
            (outward, linked_row) = (walk.steps, NONE);
            walk.turn_inward(turn.position.loosened(cuts.turn_variance_factor), seed.row);
            continue;
        }
        let mut prediction = walk.prediction(conditions);
        let mut run = prediction.window(grids, seed.sector, cuts.max_chi2);
        if linked_row <= chain.last_row {
            let is_linked = prediction.row == linked_row;
            (run, prediction.over_pads) = ((linked_hit, linked_hit + is_linked as u32), is_linked);
            if is_linked {
                (linked_hit, linked_row) = (chain.up[linked_hit as usize], linked_row + chain.row_step);
            }
        }
        let found = prediction.best_in(grids, seed.sector, run, cuts.max_chi2, |hit| hit.is_free());
        path[walk.row()].set(found.hit);
        walk.record(&prediction, &found, conditions);
        if walk.route.outward & found.is_hit() & (walk.end().hits == conditions.seeding.turn_hits) {
            other = walk.end();
        }
        if walk.steps % ROWS_PER_MEDIUM == ROWS_PER_MEDIUM / 2 {
            walk.review_medium(conditions);
        }
    }
    let inward = Tracklet::new(&walk.best, other.position, seed.hit, conditions);
    let hits = if inward.is_alive() { inward.hits + other.hits } else { 0 };
    (
        Tracklet { hits, score: inward.score + other.score, ..inward },
        Passes { outward, inward: walk.steps - outward },
    )
}
