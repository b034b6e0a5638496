//! Tracklet constructor: grows each seed into a tracklet within its sector.
//!
//! One thread takes one seed. It fits the chain and searches on outward, then turns round, fits those
//! hits again and searches the rows that have none. Only hits that earlier rounds left free are taken.
//! Each tracklet then bids for its hits by an atomic maximum, which no order of threads can change.

use isokern::prelude::*;

use super::Round;
use super::start_hits::Seed;
use crate::Geometry;
use crate::detector::{Conditions, MAX_ROWS};
use crate::hits::{Grids, NONE};
use crate::model::TrackState;
use crate::position::Position;
use crate::search::hit_of;
use crate::tracklet::{Path, Tracklet, store_path};
use crate::walk::{End, Route, Walk};

/// On the way out a seed's momentum is still being found, so the gas's effect is reviewed this often.
const ROWS_PER_MEDIUM: usize = 16;

/// The rows that one thread went through on each of its two ways.
#[derive(Clone, Copy, Debug, Data)]
pub struct Passes {
    pub outward: u32,
    pub inward: u32,
}

pub struct TrackletConstructor;

#[kernel]
impl Kernel for TrackletConstructor {
    const BLOCK: BlockSize = BlockSize::preferred(64);

    /// `passes` has an entry for each seed, or is empty.
    fn thread(
        t: Thread,
        round: Round,
        conditions: &Conditions,
        grids: Grids,
        seeds: &[Seed],
        totals: &[u32],
        up: &[u32],
        owners: &[u32],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        claims: &[Atomic<u64>],
        passes: &[Scatter<Passes>],
    ) {
        let (first, end) = round.tracklets(totals, seeds.len());
        for offset in t.stride(end - first) {
            let index = first + offset;
            let mut path = [NONE; MAX_ROWS];
            let seed = seeds[index];
            let chain_end = read_chain(&seed, up, round.step(), conditions.seeding.max_chain_hits, &mut path);
            let start = start_of_chain(&seed, path[chain_end], &grids, conditions);
            let (End { position: outer, .. }, outward) =
                follow(start, true, chain_end as u32, &mut path, &grids, owners, conditions);
            let (inner, inward) = follow(
                outer.loosened(conditions.following.turn_variance_factor),
                false,
                seed.row,
                &mut path,
                &grids,
                owners,
                conditions,
            );
            let mut tracklet = Tracklet::new(&inner, outer, seed.hit, conditions);
            if tracklet.hits < round.cuts.min_hits {
                tracklet.hits = 0;
            }
            tracklets[index].set(tracklet);
            if !passes.is_empty() {
                passes[index].set(Passes { outward, inward });
            }
            if tracklet.is_alive() {
                store_path(&path, &tracklet, index, round.number, paths, claims);
            }
        }
    }
}

/// Puts the seed's chain in `path`, and returns its last row.
#[device]
fn read_chain(seed: &Seed, up: &[u32], step: usize, max_hits: u32, path: &mut Path) -> usize {
    let mut row = seed.row as usize;
    path[row] = seed.hit;
    for _ in 1..max_hits {
        let next = up[path[row] as usize];
        if next == NONE {
            break;
        }
        row += step;
        path[row] = next;
    }
    row
}

/// The straight line from a chain's first hit to its last. In a frame it is first taken to come from z = 0.
#[device]
fn start_of_chain(seed: &Seed, last_hit: u32, grids: &Grids, conditions: &Conditions) -> Position {
    let (from, to) = (grids.hits[seed.hit as usize], grids.hits[last_hit as usize]);
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let length = (dx * dx + dy * dy).sqrt();
    let z = from.z - seed.sector.z_shift(conditions.collision_time);
    let mut state = TrackState::line(from.x, from.y, z, dy / length, (to.z - from.z) / length);
    let (prior, time_offset) = (&conditions.seeding, conditions.collision_time);
    let q_error = if conditions.bend == 0.0 { 0.0 } else { prior.curvature_per_cm / conditions.bend.abs() };
    state.set_errors(prior.position_cm, prior.angle, q_error);
    let start = Position {
        state,
        sector: seed.sector,
        row: seed.row,
        time_offset,
        is_timed: !conditions.is_continuous,
    };
    if start.is_timed {
        return start;
    }
    let height = (seed.sector.side() * state.t * from.x).max(0.0);
    start.at_time(start.time_for(height.min(Geometry::DRIFT_LENGTH_CM)))
}

/// One pass. Hits of `path` that fit are kept, and other rows are searched, except between the hits
/// of the chain on the way out, where the track is not yet known well enough. Also counts the rows.
#[device]
fn follow(
    start: Position,
    outward: bool,
    known_to_row: u32,
    path: &mut Path,
    grids: &Grids,
    owners: &[u32],
    conditions: &Conditions,
) -> (End, u32) {
    let cuts = &conditions.following;
    let route = Route {
        outward,
        leaves_sector: false,
        at_least_to_row: known_to_row,
        max_missed_rows: cuts.max_missed_rows,
        scattering: conditions.material.search_scattering_factor,
    };
    let mut walk = Walk::new(start, route, conditions);
    let mut rows = 0;
    while let Some(prediction) = walk.advance(grids, conditions) {
        rows += 1;
        let row = walk.row();
        let in_chain = outward && prediction.row <= known_to_row;
        if in_chain && path[row] == NONE {
            continue;
        }
        let mut found = prediction.confirm(grids, path[row], cuts.max_chi2);
        if found.is_none() {
            found = prediction.search_in(grids, start.sector, cuts.max_chi2, |hit| owners[hit] == NONE);
        }
        path[row] = hit_of(found);
        walk.record(&prediction, found, conditions);
        if outward && row.is_multiple_of(ROWS_PER_MEDIUM) {
            walk.review_medium(conditions);
        }
    }
    (walk.best, rows)
}
