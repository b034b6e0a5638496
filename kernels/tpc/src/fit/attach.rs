//! Labels: puts each cluster down to at most one track, whether or not it was fitted.
//!
//! A track claims its own clusters, those in a tube round it, and, if it is a leg of a looper, those along the arcs
//! that lead to its neighbouring legs. A cluster keeps the greatest claim, and no two claims are equal.

use isokern::prelude::*;

use super::output::Fitted;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::looper::{Circle, partner};
use crate::position::Position;
use crate::search::Match;
use crate::settings::LabelSettings;
use crate::tracklet::by_row;
use crate::walk::{self, Manner, Route, Start, Step, Terrain, follow};

/// How a cluster belongs to a track, in the top two bits of a claim.
pub const ON_ARC: u64 = 1;
pub const IN_TUBE: u64 = 2;
pub const FITTED: u64 = 3;

/// In the same role the stiffer track wins, and then the later one.
#[device]
fn claim(role: u64, fitted: &Fitted, track: usize) -> u64 {
    (role << 62) | (((!fitted.position.state.q.abs().to_bits()) >> 2) as u64) << 32 | track as u64
}

/// The role and the track of a claim.
pub fn unpack_claim(claim: u64) -> (u64, usize) {
    (claim >> 62, claim as u32 as usize)
}

pub struct AttachClusters;

#[kernel]
impl Kernel for AttachClusters {
    const BLOCK: BlockSize = walk::BLOCK;

    /// `count[0]` is the number of `tracks`, and `overlap` that of the loopers' settings. `claims` starts as zeros.
    fn thread(
        t: Thread,
        cuts: &LabelSettings,
        overlap: f32,
        conditions: &Conditions,
        grids: Grids,
        count: &[u32],
        paths: &[u32],
        tracks: &[Fitted],
        offers: &[u64],
        claims: &[Atomic<u64>],
    ) {
        let path = |track: usize| by_row(paths, tracks[track].tracklet as usize);
        let start = |track: usize| {
            let fitted = &tracks[track];
            for &hit in &path(track)[fitted.position.row as usize..=fitted.outer.row as usize] {
                if hit != NONE {
                    claims[hit as usize].max(claim(FITTED, fitted, track));
                }
            }
            Some((
                track,
                Start { position: fitted.outer, route: Route::fit(fitted.position.row, conditions) },
            ))
        };
        let choose = |&mut track: &mut usize, step: &mut Step| {
            let (prediction, own) = (step.prediction, path(track)[step.row()]);
            let (from, to) = prediction.window(&grids, prediction.sector, cuts.max_chi2);
            for hit in from..to {
                if prediction.confirm(&grids, hit, cuts.max_chi2).is_hit() {
                    claims[hit as usize].max(claim(IN_TUBE, &tracks[track], track));
                }
            }
            if own == NONE {
                Match::none(prediction.sector)
            } else {
                prediction.confirm(&grids, own, f32::MAX)
            }
        };
        follow(
            t.thin_stride(count[0] as usize),
            Terrain { manner: Manner::FIT, grids: &grids, conditions },
            start,
            |_, _| {},
            choose,
            |&mut track, _| {
                let fitted = &tracks[track];
                for outer in [false, true] {
                    let other = partner(offers, 2 * track + outer as usize);
                    if other != NONE {
                        let neighbour = &tracks[other as usize / 2];
                        let (from, to) = if outer {
                            (fitted.outer, neighbour.outer)
                        } else {
                            (fitted.position, neighbour.position)
                        };
                        let circle = Circle::leaving(&from, outer, fitted.position.state.q, conditions.bend);
                        let length =
                            (0.5 * circle.path_to(&to, overlap) + cuts.arc_step_cm).min(cuts.max_arc_cm);
                        follow_arc(
                            &from,
                            &circle,
                            length,
                            cuts,
                            &grids,
                            claims,
                            claim(ON_ARC, fitted, track),
                        );
                    }
                }
                None
            },
        );
    }
}

/// Claims the hits near an arc. Here a track runs along the rows, so it is followed by its path and not by x.
#[device]
fn follow_arc(
    from: &Position,
    circle: &Circle,
    length: f32,
    cuts: &LabelSettings,
    grids: &Grids,
    claims: &[Atomic<u64>],
    claim: u64,
) {
    let reach = cuts.arc_reach_cm;
    for step in 0..(length / cuts.arc_step_cm) as u32 {
        let (x, y, z) = circle.after(step as f32 * cuts.arc_step_cm);
        let sector = from.sector.at_azimuth(y.atan2(x));
        let (sin, cos) = sector.turn();
        let (x, y) = (x * cos + y * sin, y * cos - x * sin);
        let depth = grids.shape.depth(x, y);
        let nearest = grids.planes.partition_point(|plane| plane.x < depth).min(grids.planes.len() - 1);
        let shift = grids.shifts().at(sector, nearest as u32, y, z - sector.z_shift(from.delay));
        let (x, y, z) = (x + shift.x, y + shift.y, z + shift.z);
        let mut row = grids.planes.partition_point(|plane| plane.x < depth + shift.x - reach);
        while row < grids.planes.len() && grids.planes[row].x < depth + shift.x + reach {
            let (first, end) = grids.near(&grids.row(sector, row), z, reach);
            let run = first as usize..end as usize;
            for (hit, best) in grids.hits[run.clone()].iter().zip(&claims[run]) {
                let (dx, dy, dz) = (hit.x - x, hit.y - y, hit.z - z);
                if dx * dx + dy * dy + dz * dz < reach * reach {
                    best.max(claim);
                }
            }
            row += 1;
        }
    }
}
