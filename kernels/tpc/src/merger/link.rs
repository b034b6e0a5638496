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
use crate::model::TrackState;
use crate::position::Position;
use crate::settings::MergeSettings;
use crate::tracklet::Tracklet;
use crate::walk::{self, Manner, Route, Start, Step, Terrain, follow};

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
    const BLOCK: BlockSize = walk::LIGHT_BLOCK;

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
        let extrapolate = |end: u32, position: Position| {
            let route = Route::search(end % 2 == 1, position.row, conditions);
            // A tracklet's fit knew nothing of jumps, so its errors are too small.
            let factor = if grids.has_jumps(position.sector) { cuts.jump_variance_factor } else { 1.0 };
            let start = Start {
                position: position.loosened(factor),
                route: Route { skips_start: true, max_missed_rows: cuts.max_gap_rows, ..route },
            };
            let may_cross = !position.is_timed || position.height().abs() < cuts.max_electrode_shift_cm;
            (Poll { end, leader: NONE, lead: 0, hits: 0, may_cross }, start)
        };
        let start = |item: usize| {
            let end = end_of(live.tracklet(item / 2), item % 2 == 1);
            let position = position_of(end, tracklets);
            let last_row = if end % 2 == 1 { grids.planes.len() as u32 - 1 } else { 0 };
            (position.row != last_row).then(|| extrapolate(end as u32, position))
        };
        let choose = |poll: &mut Poll, step: &mut Step| {
            let (is_adrift, state, outward) =
                (step.is_adrift(&conditions.following), step.state(), step.is_outward());
            let leads_on = |owner: u32| {
                owner != NONE
                    && meets(
                        &state,
                        &position_of(end_of(owner as usize, !outward), tracklets).state,
                        conditions.bend,
                        cuts,
                    )
            };
            let found = if is_adrift {
                step.search(&grids, &conditions.following, |hit| leads_on(hit.owner()))
            } else {
                step.search(&grids, &conditions.following, |_| true)
            };
            if found.is_hit() {
                poll.count(grids.hits[found.hit as usize].owner());
                if poll.lead == cuts.min_common_hits || poll.hits == cuts.max_hits {
                    step.stop();
                }
            }
            found
        };
        follow(
            t.thin_stride(2 * live.len()),
            Terrain { manner: Manner::SEARCH, grids: &grids, conditions },
            start,
            |_, _| {},
            choose,
            |poll, _| {
                let (own, outward, other) = (poll.end as usize / 2, poll.end % 2 == 1, poll.leader as usize);
                let (inner, outer) = if outward { (own, other) } else { (other, own) };
                if poll.lead == cuts.min_common_hits && continues(&tracklets[inner], &tracklets[outer], cuts)
                {
                    let merit = merit(&tracklets[inner], &tracklets[outer]);
                    offers[end_of(inner, true)].max(offer(merit, outer, tracklets));
                    offers[end_of(outer, false)].max(offer(merit, inner, tracklets));
                } else if poll.may_cross {
                    let start;
                    (*poll, start) = extrapolate(
                        poll.end,
                        across_electrode(&position_of(poll.end as usize, tracklets), outward, conditions)?,
                    );
                    poll.may_cross = false;
                    return Some(start);
                }
                None
            },
        );
    }
}

#[device]
fn position_of(end: usize, tracklets: &[Tracklet]) -> Position {
    if end % 2 == 1 { tracklets[end / 2].outer } else { tracklets[end / 2].inner }
}

/// Whose hits the extrapolation of one end has met.
#[derive(Clone, Copy, Data)]
struct Poll {
    end: u32,
    leader: u32,
    lead: u32,
    hits: u32,
    /// Whether the other side of the electrode is still to be tried.
    may_cross: bool,
}

#[device]
impl Poll {
    /// A majority vote that needs no list: a hit of another tracklet cancels one of the leader's.
    fn count(&mut self, owner: u32) {
        self.hits += 1;
        if owner != NONE && (self.lead == 0 || owner == self.leader) {
            (self.leader, self.lead) = (owner, self.lead + 1);
        } else if owner != NONE {
            self.lead -= 1;
        }
    }
}

/// An end whose time is not known may be where its track meets the electrode, which then fixes the time. So may one that
/// is near the electrode, as a wrong drift velocity looks like a wrong time there.
#[device]
fn across_electrode(end: &Position, outward: bool, conditions: &Conditions) -> Option<Position> {
    let climb = end.sector.side() * if outward { end.state.t } else { -end.state.t };
    if climb > 0.0 && climb * climb > conditions.frames.level_chi2 * end.state.tt {
        return None;
    }
    let spread = climb * conditions.frames.crossing_spread_cm;
    let mut across = end.at_time(end.time_for(0.5 * spread.abs()));
    // An error in the time moves this side's clusters one way and the other side's the other.
    across.state.zz = 4.0 * (across.state.zz + spread * spread);
    across.state.zt = 0.0;
    Some(Position { sector: end.sector.opposite(), is_timed: true, ..across })
}

/// Whether `outer` can be the continuation of `inner`. The inner states are compared, because
/// they rest on all hits; q/pT and tan λ are the same in every frame.
#[device]
fn continues(inner: &Tracklet, outer: &Tracklet, cuts: &MergeSettings) -> bool {
    let chi2 = shape_chi2(&inner.inner.state, &outer.inner.state, cuts);
    inner.first_row < outer.first_row && inner.last_row < outer.last_row && chi2 < cuts.max_chi2
}

/// That of two tracks' curvatures and dips.
#[device]
fn shape_chi2(a: &TrackState, b: &TrackState, cuts: &MergeSettings) -> f32 {
    let (dq, dt, q_spread) = (a.q - b.q, a.t - b.t, cuts.q_spread * a.q);
    let t_spread = cuts.tan_lambda_spread;
    dq * dq / (a.qq + b.qq + q_spread * q_spread) + dt * dt / (a.tt + b.tt + t_spread * t_spread)
}

/// Whether a track has come to the end of a piece that is like it, and points its way. Both are in one frame.
#[device]
fn meets(track: &TrackState, end: &TrackState, bend: f32, cuts: &MergeSettings) -> bool {
    let dx = end.x - track.x;
    let (ds, spread) = (track.s + bend * track.q * dx - end.s, cuts.tan_lambda_spread);
    let chi2 = shape_chi2(track, end, cuts) + ds * ds / (track.ss + end.ss + spread * spread);
    dx.abs() < cuts.adrift_reach_cm && chi2 < cuts.adrift_chi2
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
