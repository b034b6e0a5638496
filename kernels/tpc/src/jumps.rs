//! How far tracks jump where they pass from one readout stack to the next, which shows how well those are aligned.
//!
//! Measure carries each tracklet over each gap between stacks, and notes how far off the nearest hit there is. Judge takes
//! the mean product of two tracklets' misses at one gap. Noise and wrong hits cancel in that, so it is the square of the jump.
//! The sums are of integers, so their order does not matter.

use isokern::prelude::*;

use crate::detector::Sector;
use crate::hits::{Grids, NONE};
use crate::merger::list::Live;
use crate::search::Prediction;
use crate::settings::JumpSettings;
use crate::tracklet::{Tracklet, by_row};

/// Each axis of each gap has the number of misses, their sum, and that of their squares.
pub const SUMS_PER_GAP: usize = 2 * SUMS_PER_AXIS;
const SUMS_PER_AXIS: usize = 3;
const UNITS_PER_CM: f32 = 256.0;
/// A tracklet's direction at a gap is that over this many rows.
const LEVER_ROWS: u32 = 8;
/// A tracklet with a greater |dy/dx| is carried too poorly.
const MAX_SLOPE: f32 = 0.7;

/// The variances of a jump in y and z, in cm².
#[device]
#[derive(Clone, Copy)]
pub struct Jump {
    pub yy: f32,
    pub zz: f32,
}

pub struct Jumps;
pub const MEASURE: u32 = 0;
pub const JUDGE: u32 = 1;

#[kernel]
impl Kernel<MEASURE> for Jumps {
    const BLOCK: BlockSize = BlockSize::preferred(128);

    /// `sums` has those of each sector, and starts as zeros.
    fn thread(
        t: Thread,
        cuts: &JumpSettings,
        bend: f32,
        grids: Grids,
        live: Live,
        tracklets: &[Tracklet],
        paths: &[u32],
        sums: &[Atomic<i64>],
    ) {
        let gaps = grids.gaps;
        for item in t.stride(live.len() * gaps.len()) {
            let (index, gap) = (live.tracklet(item / gaps.len()), item % gaps.len());
            let tracklet = &tracklets[index];
            let Some(at) = carry(tracklet, by_row(paths, index), gaps[gap], bend, &grids) else { continue };
            let reach = cuts.reach_cm * cuts.reach_cm;
            let found = at.best_in(&grids, at.sector, at.window(&grids, at.sector, reach), reach, |_| true);
            if found.is_hit() {
                let own = &sums[(at.sector.index() as usize * gaps.len() + gap) * SUMS_PER_GAP..];
                note(own, found.y - at.y);
                note(&own[SUMS_PER_AXIS..], found.z - at.z);
            }
        }
    }
}

/// Where a tracklet's last hits before a row lead. The weights are 1, so a χ² is the square of a distance.
#[device]
fn carry(tracklet: &Tracklet, path: &[u32], row: u32, bend: f32, grids: &Grids) -> Option<Prediction> {
    if tracklet.first_row + LEVER_ROWS > row || tracklet.last_row + 1 < row {
        return None;
    }
    let (sector, delay, shifts) = (tracklet.inner.sector, tracklet.inner.delay, grids.shifts());
    let point = |row: u32| {
        let hit = path[row as usize];
        if hit == NONE {
            return None;
        }
        let hit = &grids.hits[hit as usize];
        Some(shifts.undo(sector, row, [hit.x, hit.y, hit.z - sector.z_shift(delay)]))
    };
    let ([x0, y0, z0], [x1, y1, z1]) = (point(row - LEVER_ROWS)?, point(row - 1)?);
    let (dy_dx, dz_dx, plane) = ((y1 - y0) / (x1 - x0), (z1 - z0) / (x1 - x0), grids.planes[row as usize]);
    let rough = grids.shape.x_at(&plane, y1);
    let x = grids.shape.x_at(&plane, y1 + dy_dx * (rough - x1));
    let (x, secant2) = (x - shifts.at(sector, row, y1, z1).x, 1.0 + dy_dx * dy_dx);
    let bow = 0.5 * bend * tracklet.inner.state.q * secant2 * secant2.sqrt() * (x - x0);
    let (y, z) = (y1 + (dy_dx + bow) * (x - x1), z1 + dz_dx * (x - x1));
    let shift = shifts.at(sector, row, y, z);
    (dy_dx.abs() < MAX_SLOPE && (y + shift.y).abs() < plane.half_width).then_some(Prediction {
        sector,
        row,
        delay,
        x,
        y,
        z,
        shift,
        dy_dx,
        dz_dx,
        weights: (1.0, 1.0),
        residual_zz: 1.0,
    })
}

#[device]
fn note(sums: &[Atomic<i64>], miss_cm: f32) {
    let miss = (miss_cm * UNITS_PER_CM).round() as i64;
    sums[0].add(1);
    sums[1].add(miss);
    sums[2].add(miss * miss);
}

#[kernel]
impl Kernel<JUDGE> for Jumps {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `variances` gets those in y and z for each sector: the event's, or that of the sector's worst gap if that is more.
    /// They are zero unless the event as a whole shows jumps.
    fn thread(
        t: Thread,
        cuts: &JumpSettings,
        sectors: usize,
        gaps: usize,
        sums: &[i64],
        variances: &[Scatter<f32>],
    ) {
        for item in t.block_items(variances.len() / sectors) {
            let (first, axis) = (item / 2 * sectors, item % 2);
            let at =
                |gap: usize| Misses::of(&sums[(first * gaps + gap) * SUMS_PER_GAP + axis * SUMS_PER_AXIS..]);
            let none = Misses { count: 0.0, squares: 0.0, pairs: 0.0, products: 0.0 };
            let common = t.block_reduce_over(sectors * gaps, none, at, |a, b| a.and(b)).jump(cuts);
            for sector in t.block_stride(sectors) {
                let mut worst = common;
                for gap in 0..if common > 0.0 { gaps } else { 0 } {
                    worst = worst.max(at(sector * gaps + gap).jump(cuts));
                }
                variances[2 * (first + sector) + axis].set(worst);
            }
        }
    }
}

/// Sums over the misses at some gaps, and over the ordered pairs of those that are at the same gap.
#[derive(Clone, Copy, Data)]
struct Misses {
    count: f32,
    squares: f32,
    pairs: f32,
    products: f32,
}

#[device]
impl Misses {
    fn of(sums: &[i64]) -> Misses {
        let (count, sum, squares) = (sums[0] as f32, sums[1] as f32, sums[2] as f32);
        Misses { count, squares, pairs: count * (count - 1.0), products: sum * sum - squares }
    }

    fn and(self, other: Misses) -> Misses {
        Misses {
            count: self.count + other.count,
            squares: self.squares + other.squares,
            pairs: self.pairs + other.pairs,
            products: self.products + other.products,
        }
    }

    /// The variance of the jumps, or zero if that is small or could be chance.
    fn jump(&self, cuts: &JumpSettings) -> f32 {
        let by_chance = (2.0 * self.pairs).sqrt() * self.squares / self.count.max(1.0);
        let variance = self.products / (self.pairs.max(1.0) * UNITS_PER_CM * UNITS_PER_CM);
        let counts = self.products > cuts.significance * by_chance && variance > cuts.min_cm * cuts.min_cm;
        if counts { variance } else { 0.0 }
    }
}

#[device]
impl Grids<'_> {
    /// That of a track which enters or leaves one of a sector's stacks.
    pub fn jump(&self, sector: Sector) -> Jump {
        if self.jumps.is_empty() {
            return Jump { yy: 0.0, zz: 0.0 };
        }
        let first = 2 * sector.index() as usize;
        Jump { yy: self.jumps[first], zz: self.jumps[first + 1] }
    }

    /// That from one sector to another.
    pub fn jump_between(&self, from: Sector, to: Sector) -> Jump {
        let (from, to) = (self.jump(from), self.jump(to));
        Jump { yy: from.yy.max(to.yy), zz: from.zz.max(to.zz) }
    }

    /// Whether a sector's event has any.
    pub fn has_jumps(&self, sector: Sector) -> bool {
        let Jump { yy, zz } = self.jump(sector);
        yy + zz > 0.0
    }
}
