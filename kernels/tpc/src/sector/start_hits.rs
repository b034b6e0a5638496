//! Start hits finder and sorter: lists the innermost hit of every chain that is long enough.
//!
//! The finder makes one list for each row by a block scan, and the sorter joins the lists by a scan of
//! their lengths. The seeds therefore come in the order of their hits.

use isokern::prelude::*;

use super::Round;
use crate::detector::Sector;
use crate::hits::{Grids, NONE};

/// The start of a tracklet.
#[derive(Clone, Copy, Debug, Data)]
pub struct Seed {
    pub hit: u32,
    pub row: u32,
    pub sector: Sector,
}

pub struct StartHitsFinder;

#[kernel]
impl Kernel for StartHitsFinder {
    const BLOCK: BlockSize = BlockSize::preferred(128);

    /// A row's list takes the place of the row's own hits in `lists`.
    fn thread(
        t: Thread,
        round: Round,
        grids: Grids,
        down: &[u32],
        up: &[u32],
        lists: &[Scatter<u32>],
        counts: &[Scatter<u32>],
    ) {
        let crew = t.crew(round.is_sparse);
        for item in crew.items(round.rows()) {
            let (sector, row) = round.row(item);
            let (first, end) = grids.row(sector, row).all();
            if first == end {
                if crew.index() == 0 {
                    counts[item].set(0);
                }
                continue;
            }
            let run = crew.run(end - first);
            let mut count = 0u32;
            for hit in first + run.start..first + run.end {
                count += starts_chain(hit, down, up, round.cuts.min_chain_hits) as u32;
            }
            let through = crew.scan(count, |a, b| a + b);
            let mut place = through - count;
            let mut hit = first + run.start;
            while place < through {
                if starts_chain(hit, down, up, round.cuts.min_chain_hits) {
                    lists[first + place as usize].set(hit as u32);
                    place += 1;
                }
                hit += 1;
            }
            if crew.index() + 1 == crew.size() {
                counts[item].set(through);
            }
        }
    }
}

#[device]
fn starts_chain(hit: usize, down: &[u32], up: &[u32], min_hits: u32) -> bool {
    if (up[hit] == NONE) | (down[hit] != NONE) {
        return false;
    }
    let mut next = up[hit];
    let mut hits = 1;
    while next != NONE && hits < min_hits {
        next = up[next as usize];
        hits += 1;
    }
    hits >= min_hits
}

pub struct StartHitsSorter;

#[kernel]
impl Kernel for StartHitsSorter {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// `ends` is the inclusive scan of the rows' counts. The seeds follow those of earlier rounds, and
    /// the round's entry is added to `totals`, which counts the seeds that did not fit, too.
    fn thread(
        t: Thread,
        round: Round,
        grids: Grids,
        lists: &[u32],
        ends: &[u32],
        seeds: &[Scatter<Seed>],
        totals: &[Scatter<u32>],
    ) {
        let earlier = totals[round.number as usize].get();
        if t.global_index() == 0 {
            totals[round.number as usize + 1].set(earlier + ends[round.rows() - 1]);
        }
        let crew = t.crew(round.is_sparse);
        for item in crew.items(round.rows()) {
            let (sector, row) = round.row(item);
            let first = grids.row(sector, row).all().0;
            let start = if item == 0 { 0 } else { ends[item - 1] };
            for i in crew.stride((ends[item] - start) as usize) {
                let place = (earlier + start) as usize + i;
                if place < seeds.len() {
                    seeds[place].set(Seed { hit: lists[first + i], row: row as u32, sector });
                }
            }
        }
    }
}
