//! Labels: puts each cluster down to at most one track, whether or not it was fitted.
//!
//! A track claims its own clusters, those in a tube round it, and, if it is a leg of a looper, those along the arcs
//! that lead to its neighbouring legs. A cluster keeps the greatest claim, and no two claims are equal.

use isokern::prelude::*;

use super::kalman::{Fitted, inward_walk, unpack_size};
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::looper::{Circle, partner};
use crate::merger::list::Live;
use crate::position::Position;
use crate::settings::LabelSettings;
use crate::tracklet::{Tracklet, slot};

/// How a cluster belongs to a track, in the top two bits of a claim.
pub const ON_ARC: u64 = 1;
pub const IN_TUBE: u64 = 2;
pub const FITTED: u64 = 3;
/// An arc is followed in steps of this, in cm, which is less than any row's height.
const STEP_CM: f32 = 0.7;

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
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `ends` is the inclusive scan of the tracks' sizes, and `tracks` are the packed ones. `claims` starts as zeros.
    fn thread(
        t: Thread,
        cuts: &LabelSettings,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        tracklets: &[Tracklet],
        paths: &[u32],
        ends: &[u64],
        tracks: &[Fitted],
        offers: &[u64],
        claims: &[Atomic<u64>],
    ) {
        for item in t.stride(live.len()) {
            let track = unpack_size(if item == 0 { 0 } else { ends[item - 1] }).0;
            if unpack_size(ends[item]).0 == track {
                continue;
            }
            let (index, fitted) = (live.tracklet(item), &tracks[track]);
            let (first, end) = tracklets[index].rows();
            for row in first.max(fitted.position.row as usize)..end {
                if paths[slot(index, row)] != NONE {
                    claims[paths[slot(index, row)] as usize].max(claim(FITTED, fitted, track));
                }
            }

            let mut walk = inward_walk(&tracklets[index], 1.0, conditions);
            while let Some(prediction) = walk.advance(&grids, conditions) {
                let (from, to) = prediction.window(&grids, prediction.sector, cuts.max_chi2);
                for (offset, best) in claims[from..to].iter().enumerate() {
                    if prediction.confirm(&grids, (from + offset) as u32, cuts.max_chi2).is_some() {
                        best.max(claim(IN_TUBE, fitted, track));
                    }
                }
                if let Some(found) = prediction.confirm(&grids, paths[slot(index, walk.row())], f32::MAX) {
                    walk.update(&prediction, &found, conditions);
                }
            }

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
                    let length = (0.5 * circle.path_to(&to) + STEP_CM).min(cuts.max_arc_cm);
                    follow_arc(
                        &from,
                        &circle,
                        length,
                        cuts.arc_reach_cm,
                        &grids,
                        claims,
                        claim(ON_ARC, fitted, track),
                    );
                }
            }
        }
    }
}

/// Claims the hits near an arc. Here a track runs along the rows, so it is followed by its path and not by x.
#[device]
fn follow_arc(
    from: &Position,
    circle: &Circle,
    length: f32,
    reach: f32,
    grids: &Grids,
    claims: &[Atomic<u64>],
    claim: u64,
) {
    for step in 0..(length / STEP_CM) as u32 {
        let (x, y, z) = circle.after(step as f32 * STEP_CM);
        let sector = from.sector.at_azimuth(y.atan2(x));
        let (sin, cos) = sector.turn();
        let (x, y) = (x * cos + y * sin, y * cos - x * sin);
        let mut row = grids.planes.partition_point(|plane| plane.x < x - reach);
        while row < grids.planes.len() && grids.planes[row].x < x + reach {
            let (first, end) = grids.near(&grids.row(sector, row), z, reach);
            for (hit, best) in grids.hits[first..end].iter().zip(&claims[first..end]) {
                let (dx, dy, dz) = (hit.x - x, hit.y - y, hit.z - z);
                if dx * dx + dy * dy + dz * dz < reach * reach {
                    best.max(claim);
                }
            }
            row += 1;
        }
    }
}
