//! Reads a track's known hits on its way inward.

use isokern::prelude::*;

use crate::detector::Sector;
use crate::hits::{Hit, NONE};

/// A hit is loaded as the walk sets out for its row, and its number a row before that, which hides both waits.
#[derive(Clone, Copy, Data)]
pub struct Trail {
    /// That of the current row. If it is `NONE`, `hit` means nothing.
    pub index: u32,
    pub hit: Hit,
    /// That of the next row.
    pub next: u32,
}

#[device]
impl Trail {
    /// `first` is the hit of the row where the walk starts.
    pub fn new(first: u32) -> Trail {
        Trail { index: NONE, hit: Hit::new(0.0, 0.0, 0.0, Sector::new(0, 1)), next: first }
    }

    /// Moves on to a row. `path` gives the hit of any.
    pub fn fetch(&mut self, row: usize, hits: &[Hit], path: impl Fn(usize) -> u32) {
        (self.index, self.next) = (self.next, path(row.saturating_sub(1)));
        if self.index != NONE {
            self.hit = hits[self.index as usize];
        }
        prefetch(hits, self.next as usize);
    }
}

#[test]
#[should_panic(expected = "out of bounds")]
fn a_hit_number_past_the_last_is_a_fault() {
    Trail::new(1).fetch(5, &[Hit::new(0.0, 0.0, 0.0, Sector::new(0, 1))], |_| NONE);
}
