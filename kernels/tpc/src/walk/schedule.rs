//! The order in which a kernel takes its tracks.
//!
//! A warp lasts as long as its longest walk. So on a GPU, tracks are sorted by the steps that they should take, and the
//! longest start first. No walk sees another, so the order changes no result.

use isokern::prelude::*;

/// Walks whose lengths differ by less than this keep their order, and so stay near each other in memory.
const STEPS_PER_KEY: u32 = 8;

/// The items of a list in the order in which to take them, or none for the list's own order.
#[derive(Args)]
pub struct Schedule<'a> {
    pub items: &'a [u32],
}

#[device]
impl Schedule<'_> {
    pub fn item(&self, place: usize) -> usize {
        if self.items.is_empty() { place } else { self.items[place] as usize }
    }
}

/// The byte by which a walk of this many steps is sorted.
#[device]
pub fn key_for(steps: u32) -> u32 {
    255u32.saturating_sub(steps.div_ceil(STEPS_PER_KEY))
}
