//! Tracklet constructor: grows each seed into a tracklet within its sector.
//!
//! One thread takes one seed, and writes only its tracklet. It fits the chain and searches on outward. Then it goes
//! back to where the track had become well known, and searches inward from there. Only hits that earlier rounds left
//! free are taken.

use isokern::prelude::*;

use super::Round;
use super::start_hits::Seed;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::model::TrackState;
use crate::position::Position;
use crate::search::Match;
use crate::tracklet::{Tracklet, at_row};
use crate::walk::{self, End, Manner, Route, Start, Step, Tally, Terrain, follow};

/// The rows that one thread went through on each of its two ways.
#[derive(Clone, Copy, Debug, Data)]
pub struct Passes {
    pub outward: u32,
    pub inward: u32,
}

pub struct TrackletConstructor;

#[kernel]
impl Kernel for TrackletConstructor {
    const BLOCK: BlockSize = walk::BLOCK;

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
        let start = |offset: usize| {
            Some(Growth::new(first + offset, seeds[first + offset], up, &round, &grids, conditions))
        };
        let choose =
            |own: &mut Growth, step: &mut Step| own.choose(step, paths, up, &round, &grids, conditions);
        follow(
            share(t, end - first),
            Terrain { manner: Manner::SEED, grids: &grids, conditions },
            start,
            |_, _| {},
            choose,
            |own, end| {
                if end.is_outward {
                    return Some(own.turn(end, conditions));
                }
                let tracklet = own.tracklet(end, conditions);
                let hits = if tracklet.hits < round.cuts.min_hits { 0 } else { tracklet.hits };
                tracklets[own.index as usize].set(Tracklet { hits, ..tracklet });
                if !passes.is_empty() {
                    passes[own.index as usize].set(Passes { outward: own.outward_steps, inward: end.steps });
                }
                None
            },
        );
    }
}

/// Few seeds are spread over a third of the warps that fit, which is about one for each scheduler. More would be no quicker,
/// and would leave no room for another event's kernels.
#[device]
fn share(t: Thread, seeds: usize) -> impl Iterator<Item = usize> {
    t.thin_stride((3 * seeds).min(t.global_size()).max(seeds)).take_while(move |&seed| seed < seeds)
}

/// A seed on its way to becoming a tracklet.
#[derive(Clone, Copy, Data)]
struct Growth {
    index: u32,
    seed: Seed,
    /// The chain's next hit, its row, and the row of the last that is trusted.
    linked_hit: u32,
    linked_row: u32,
    last_linked_row: u32,
    /// On the way out, the place to turn at, once there is one. On the way in, the outer end.
    other: Position,
    /// What was gathered up to that place, and then what was gathered beyond it.
    hits: u32,
    score: f32,
    outward_hits: u32,
    outward_steps: u32,
}

#[device]
fn route(outward: bool, at_least_to_row: u32, conditions: &Conditions) -> Route {
    Route {
        max_missed_rows: conditions.seeding.max_missed_rows,
        ..Route::search(outward, at_least_to_row, conditions)
    }
}

#[device]
impl Growth {
    fn new(
        index: usize,
        seed: Seed,
        up: &[u32],
        round: &Round,
        grids: &Grids,
        conditions: &Conditions,
    ) -> (Growth, Start) {
        let (mut last_hit, mut hits) = (seed.hit, 1);
        while hits < conditions.seeding.max_chain_hits && up[last_hit as usize] != NONE {
            (last_hit, hits) = (up[last_hit as usize], hits + 1);
        }
        let (position, last_linked_row) =
            (line_to(last_hit, &seed, grids, conditions), seed.row + (hits - 1) * round.cuts.row_step);
        let growth = Growth {
            index: index as u32,
            seed,
            linked_hit: seed.hit,
            linked_row: seed.row,
            last_linked_row,
            other: position,
            hits: 0,
            score: 0.0,
            outward_hits: 0,
            outward_steps: 0,
        };
        (growth, Start { position, route: route(true, last_linked_row, conditions) })
    }

    /// Writes the hit to its path. On the way out, the rows between the chain's hits are passed over, as the track is not
    /// yet known well enough to search them.
    fn choose(
        &mut self,
        step: &mut Step,
        paths: &[Scatter<u32>],
        up: &[u32],
        round: &Round,
        grids: &Grids,
        conditions: &Conditions,
    ) -> Match {
        if step.is_outward() & (self.hits == 0) & (step.best().tally.hits >= conditions.seeding.turn_hits) {
            let End { position, tally: Tally { hits, score, .. }, .. } = step.best();
            (self.other, self.hits, self.score) = (position, hits, score);
        }
        let (sector, max_chi2) = (self.seed.sector, conditions.following.max_chi2);
        let mut run = step.window;
        if self.linked_row <= self.last_linked_row {
            run = (self.linked_hit, self.linked_hit + 1);
            (self.linked_hit, self.linked_row) =
                (up[self.linked_hit as usize], self.linked_row + round.cuts.row_step);
            for row in step.prediction.row + 1..self.linked_row.min(self.last_linked_row) {
                at_row(paths, self.index as usize, row as usize).set(NONE);
                step.skip_row();
            }
        }
        let found = step.prediction.best_in(grids, sector, run, max_chi2, |hit| hit.is_free());
        at_row(paths, self.index as usize, step.row()).set(found.hit);
        found
    }

    fn turn(&mut self, outer: &End, conditions: &Conditions) -> Start {
        let Tally { hits, score, .. } = outer.tally;
        let position = if self.hits > 0 { self.other } else { outer.position };
        (self.hits, self.score) =
            if self.hits > 0 { (hits - self.hits, score - self.score) } else { (0, 0.0) };
        (self.other, self.outward_hits, self.outward_steps, self.linked_row) =
            (outer.position, hits, outer.steps, NONE);
        Start {
            position: position.loosened(conditions.following.turn_variance_factor),
            route: route(false, self.seed.row, conditions),
        }
    }

    fn tracklet(&self, inner: &End, conditions: &Conditions) -> Tracklet {
        let inward = Tracklet::new(inner, self.other, self.seed.hit, conditions);
        let hits = if inward.is_alive() { inward.hits + self.hits } else { 0 };
        Tracklet { hits, score: inward.score + self.score, outward_hits: self.outward_hits as u16, ..inward }
    }
}

/// The straight line from a chain's first hit to its last. In a frame it is first taken to come from z = 0.
#[device]
fn line_to(
    last_hit: u32,
    &Seed { hit, row, sector }: &Seed,
    grids: &Grids,
    conditions: &Conditions,
) -> Position {
    let (from, to) = (grids.hits[hit as usize], grids.hits[last_hit as usize]);
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let length = (dx * dx + dy * dy).sqrt();
    let z = from.z - sector.z_shift(conditions.delay);
    let mut state = TrackState::line(from.x, from.y, z, dy / length, (to.z - from.z) / length);
    let (prior, delay) = (&conditions.seeding, conditions.delay);
    let q_error = if conditions.bend == 0.0 { 0.0 } else { prior.curvature_per_cm / conditions.bend.abs() };
    state.set_errors(prior.position_cm, prior.angle, q_error);
    let mut start = Position { state, sector, row, delay, is_timed: !conditions.is_continuous };
    if !start.is_timed {
        let height = (sector.side() * state.t * from.x).max(0.0);
        start = start.at_time(start.time_for(height.min(grids.shape.drift_cm)));
    }
    let [x, y, z] = grids.shifts().undo(sector, row, [from.x, from.y, start.state.z]);
    Position { state: TrackState { x, y, z, ..start.state }, ..start }
}
