//! Track finding within each sector.
//!
//! After the row grids are built, each round links free hits into chains, starts a tracklet from each
//! chain, and lets the tracklets compete for their hits. No kernel reads another sector, so each
//! lane gets views of its own sectors alone, and numbers their hits and tracklets from 0 until it has finished.

pub mod constructor;
pub mod grid;
pub mod neighbours;
pub mod renumber;
pub mod selector;
pub mod start_hits;

use isokern::prelude::*;

use crate::detector::{Sector, SectorRange};
use crate::settings::RoundSettings;

/// One round of finding over a range of sectors.
#[derive(Clone, Copy, Debug, Data)]
pub struct Round {
    /// How many rounds came before. `totals[number]` is the number of their seeds.
    pub number: u32,
    pub sectors: SectorRange,
    pub cuts: RoundSettings,
    /// Whether a row is worth only a thread, and not a block.
    pub is_sparse: bool,
}

#[device]
impl Round {
    pub fn step(&self) -> usize {
        self.cuts.row_step as usize
    }

    pub fn rows_per_sector(&self) -> usize {
        (self.cuts.last_row - self.cuts.first_row) as usize / self.step() + 1
    }

    /// The number of rows that the round links, in all its sectors.
    pub fn rows(&self) -> usize {
        self.sectors.len() * self.rows_per_sector()
    }

    /// One of those rows.
    pub fn row(&self, item: usize) -> (Sector, usize) {
        let rows = self.rows_per_sector();
        (self.sectors.sector(item / rows), self.cuts.first_row as usize + item % rows * self.step())
    }

    /// The round's first tracklet and the one after its last, of those that there is room for.
    pub fn tracklets(&self, totals: &[u32], capacity: usize) -> (usize, usize) {
        let number = self.number as usize;
        ((totals[number] as usize).min(capacity), (totals[number + 1] as usize).min(capacity))
    }

    /// Whether the round also links the row before this one, and the row after.
    pub fn continues(&self, row: usize) -> (bool, bool) {
        (row > self.cuts.first_row as usize, row + self.step() <= self.cuts.last_row as usize)
    }
}

/// Cuts `0..n` into one run for each thread of the block, in order, and gives this thread's.
#[device]
pub fn thread_run<S>(t: Thread<S>, n: usize) -> (usize, usize) {
    let run = t.crew(false).run(n);
    (run.start, run.end)
}
