//! Links tracklets end to end.
//!
//! Each end of each tracklet is extrapolated, over gaps, sector boundaries and the central electrode,
//! and picks up hits as it goes. Once it has enough hits of one other tracklet, it offers a link to
//! both. An end keeps its best offer by an atomic maximum, and a link holds if it is the best at both
//! its ends. Links lead strictly outward, so they form simple chains.

use isokern::prelude::*;

use super::list::Live;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::position::Position;
use crate::settings::MergeSettings;
use crate::tracklet::Tracklet;
use crate::walk::{Route, Walk};

/// Where the best offer to one end of a tracklet is kept.
#[device]
fn end_of(tracklet: usize, outer: bool) -> usize {
    2 * tracklet + outer as usize
}

/// The tracklet that is linked to one end of another, or `NONE`.
#[device]
pub fn linked(offers: &[u64], tracklet: usize, outer: bool) -> u32 {
    let offer = offers[end_of(tracklet, outer)];
    let partner = offer as u32;
    let is_mutual = offer != 0 && offers[end_of(partner as usize, !outer)] as u32 == tracklet as u32;
    if is_mutual { partner } else { NONE }
}

pub struct LinkTracklets;

#[kernel]
impl Kernel for LinkTracklets {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `offers` has two entries for each tracklet, and starts as zeros.
    fn thread(
        t: Thread,
        cuts: &MergeSettings,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        tracklets: &[Tracklet],
        offers: &[Atomic<u64>],
    ) {
        for end in t.stride(2 * live.len()) {
            let (index, outward) = (live.tracklet(end / 2), end % 2 == 1);
            let own = &tracklets[index];
            let (mut start, mut partner) = (Some(if outward { own.outer } else { own.inner }), None);
            while let (Some(from), None) = (start, partner) {
                partner = extrapolate(own, from, outward, cuts, conditions, &grids, tracklets);
                start = across_electrode(&from, outward, conditions);
            }
            let Some(partner) = partner else { continue };
            let (inner, outer) = if outward { (index, partner) } else { (partner, index) };
            let merit = merit(&tracklets[inner], &tracklets[outer]);
            offers[end_of(inner, true)].max(offer(merit, outer, tracklets));
            offers[end_of(outer, false)].max(offer(merit, inner, tracklets));
        }
    }
}

/// An end whose time is not known may be where its track meets the electrode, which then fixes the time.
#[device]
fn across_electrode(end: &Position, outward: bool, conditions: &Conditions) -> Option<Position> {
    let climb = end.sector.side() * if outward { end.state.t } else { -end.state.t };
    if end.is_timed || (climb > 0.0 && climb * climb > conditions.frames.level_chi2 * end.state.tt) {
        return None;
    }
    let spread = climb * conditions.frames.crossing_spread_cm;
    let mut across = end.at_time(end.time_for(0.5 * spread.abs()));
    // An error in the time moves this side's clusters one way and the other side's the other.
    across.state.zz = 4.0 * (across.state.zz + spread * spread);
    across.state.zt = 0.0;
    Some(Position { sector: end.sector.opposite(), is_timed: true, ..across })
}

/// The tracklet that one end of another runs into.
#[device]
fn extrapolate(
    own: &Tracklet,
    start: Position,
    outward: bool,
    cuts: &MergeSettings,
    conditions: &Conditions,
    grids: &Grids,
    tracklets: &[Tracklet],
) -> Option<usize> {
    let route = Route {
        outward,
        leaves_sector: true,
        at_least_to_row: start.row,
        max_missed_rows: cuts.max_gap_rows,
        scattering: conditions.material.search_scattering_factor,
    };
    let mut walk = Walk::new(start, route, conditions);
    let (mut leader, mut lead, mut hits) = (NONE, 0, 0);
    while hits < cuts.max_hits && walk.advance(grids, conditions) {
        // The state already includes the hit of its own row.
        if walk.steps == 1 {
            continue;
        }
        let prediction = walk.prediction(conditions);
        let found = prediction.search(grids, &conditions.following);
        walk.record(&prediction, &found, conditions);
        if !found.is_hit() {
            continue;
        }
        let owner = grids.hits[found.hit as usize].owner();
        hits += 1;
        // A majority vote that needs no list: a hit of another tracklet cancels one of the leader's.
        if owner == NONE {
            continue;
        } else if lead == 0 || owner == leader {
            leader = owner;
            lead += 1;
        } else {
            lead -= 1;
        }
        if lead == cuts.min_common_hits {
            let other = &tracklets[leader as usize];
            let joins = if outward { continues(own, other, cuts) } else { continues(other, own, cuts) };
            return if joins { Some(leader as usize) } else { None };
        }
    }
    None
}

/// Whether `outer` can be the continuation of `inner`. The inner states are compared, because
/// they rest on all hits; q/pT and tan λ are the same in every frame.
#[device]
fn continues(inner: &Tracklet, outer: &Tracklet, cuts: &MergeSettings) -> bool {
    let (a, b) = (&inner.inner.state, &outer.inner.state);
    let (dq, dt, q_spread) = (a.q - b.q, a.t - b.t, cuts.q_spread * a.q);
    let t_spread = cuts.tan_lambda_spread;
    let chi2 = dq * dq / (a.qq + b.qq + q_spread * q_spread) + dt * dt / (a.tt + b.tt + t_spread * t_spread);
    inner.first_row < outer.first_row && inner.last_row < outer.last_row && chi2 < cuts.max_chi2
}

/// Higher for ends that meet more nearly, and then for more hits. Never zero.
#[device]
fn merit(inner: &Tracklet, outer: &Tracklet) -> u32 {
    ((255 - inner.last_row.abs_diff(outer.first_row)) << 16) | (inner.hits + outer.hits)
}

/// Ties go by sector before position, since only within a sector is the tracklets' order the same
/// however the sectors were divided among lanes.
#[device]
fn offer(merit: u32, partner: usize, tracklets: &[Tracklet]) -> u64 {
    ((merit as u64) << 40) | ((tracklets[partner].inner.sector.place() as u64) << 32) | partner as u64
}
