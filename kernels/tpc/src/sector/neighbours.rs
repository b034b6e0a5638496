//! Neighbours finder and cleaner: a cellular automaton that links hits into chains.
//!
//! The finder gives each free hit the pair of free hits, one in the row below and one in the row above,
//! that makes the straightest line with it. The cleaner erases the links that are not returned. A hit
//! writes only its own links, and the cleaner's verdict is the same whether or not it sees another
//! thread's erasure, so neither depends on thread order.

use isokern::prelude::*;

use super::Round;
use crate::hits::{Grids, Hit, NONE, RowGrid};
use crate::model::at_least;

/// Candidates beyond this many in either row are not tried.
const MAX_CANDIDATES: usize = 24;

/// A possible neighbour, and the slope of the line to it.
#[device]
#[derive(Clone, Copy)]
struct Candidate {
    hit: u32,
    dy_dx: f32,
    dz_dx: f32,
}

/// Where the neighbours of one row's hits are sought in one other row.
#[device]
#[derive(Clone, Copy)]
struct Window {
    grid: RowGrid,
    /// Distance to that row; negative below.
    dx: f32,
    /// Its sign, and a quarter of its size.
    way: f32,
    least_dx: f32,
    /// Ratio of the two rows' x.
    scale: f32,
    reach_y: f32,
    reach_z: f32,
}

#[device]
impl Window {
    fn new(round: &Round, grid: RowGrid, from_x: f32, to_x: f32) -> Window {
        let dx = to_x - from_x;
        let (reach_y, reach_z) = (round.cuts.max_slope_y * dx.abs(), round.cuts.max_slope_z * dx.abs());
        Window {
            grid,
            dx,
            way: dx.signum(),
            least_dx: 0.25 * dx.abs(),
            scale: to_x / from_x,
            reach_y,
            reach_z,
        }
    }

    /// Lists the free hits in the window of `hit`, and counts them.
    fn gather(&self, grids: &Grids, hit: &Hit, found: &mut [u32; MAX_CANDIDATES]) -> usize {
        let (first, end) = grids.near(&self.grid, hit.z, self.reach_z);
        let centre_y = hit.y * self.scale;
        let mut count = 0;
        for (offset, other) in grids.hits[first as usize..end as usize].iter().enumerate() {
            let inside =
                ((other.y - centre_y).abs() < self.reach_y) & ((other.z - hit.z).abs() < self.reach_z);
            // Storing every hit and counting only the good ones spares an unpredictable branch.
            found[count] = first + offset as u32;
            count += (inside & other.is_free()) as usize;
            if count == MAX_CANDIDATES {
                break;
            }
        }
        count
    }

    fn candidate(&self, grids: &Grids, hit: &Hit, index: u32) -> Candidate {
        let other = grids.hits[index as usize];
        // Hits may lie off their planes, but never so far as to reverse the order of the rows.
        let over_dx = self.way / at_least((other.x - hit.x) * self.way, self.least_dx);
        Candidate { hit: index, dy_dx: (other.y - hit.y) * over_dx, dz_dx: (other.z - hit.z) * over_dx }
    }
}

pub struct NeighboursFinder;

#[kernel]
impl Kernel for NeighboursFinder {
    const BLOCK: BlockSize = BlockSize::preferred(128);

    fn thread(t: Thread, round: Round, grids: Grids, down: &[Scatter<u32>], up: &[Scatter<u32>]) {
        let mut lower = [NONE; MAX_CANDIDATES];
        let mut upper = [NONE; MAX_CANDIDATES];
        let crew = t.crew(round.is_sparse);
        for item in crew.items(round.rows()) {
            let (sector, row) = round.row(item);
            let (first, end) = grids.row(sector, row).all();
            if first == end {
                continue;
            }
            let (row_below, row_above) = (row - round.step(), row + round.step());
            let x = grids.planes[row].x;
            let below = Window::new(&round, grids.row(sector, row_below), x, grids.planes[row_below].x);
            let above = Window::new(&round, grids.row(sector, row_above), x, grids.planes[row_above].x);
            // The change of slope at a hit that lies `max_kink_cm` off the line through its neighbours.
            let max_kink = round.cuts.max_kink_cm * (1.0 / above.dx - 1.0 / below.dx);

            for offset in crew.stride(end - first) {
                let index = first + offset;
                let mut best = (NONE, NONE);
                let hit = grids.hits[index];
                if hit.is_free() {
                    let uppers = above.gather(&grids, &hit, &mut upper);
                    let lowers = if uppers > 0 { below.gather(&grids, &hit, &mut lower) } else { 0 };
                    let mut least = max_kink * max_kink;
                    for &down in &lower[..lowers] {
                        let a = below.candidate(&grids, &hit, down);
                        for &up in &upper[..uppers] {
                            let b = above.candidate(&grids, &hit, up);
                            let (kink_y, kink_z) = (a.dy_dx - b.dy_dx, a.dz_dx - b.dz_dx);
                            let kink = kink_y * kink_y + kink_z * kink_z;
                            if kink < least {
                                least = kink;
                                best = (a.hit, b.hit);
                            }
                        }
                    }
                }
                down[index].set(best.0);
                up[index].set(best.1);
            }
        }
    }
}

pub struct NeighboursCleaner;

#[kernel]
impl Kernel for NeighboursCleaner {
    const BLOCK: BlockSize = BlockSize::preferred(128);

    fn thread(t: Thread, round: Round, grids: Grids, down: &[Atomic<u32>], up: &[Atomic<u32>]) {
        let crew = t.crew(round.is_sparse);
        for item in crew.items(round.rows()) {
            let (sector, row) = round.row(item);
            let (first, end) = grids.row(sector, row).all();
            let (linked_below, linked_above) = round.continues(row);
            for offset in crew.stride(end - first) {
                keep_if_returned(first + offset, down, up, linked_below);
                keep_if_returned(first + offset, up, down, linked_above);
            }
        }
    }
}

#[device]
fn keep_if_returned(hit: usize, links: &[Atomic<u32>], back: &[Atomic<u32>], target_has_links: bool) {
    let target = links[hit].get();
    if target != NONE && !(target_has_links && back[target as usize].get() == hit as u32) {
        links[hit].set(NONE);
    }
}
