//! Foretells how long each track's walks will be, for a [`Schedule`](crate::walk::Schedule).
//!
//! One thread takes one item of the live list, and writes its key and its number.

use isokern::prelude::*;

use super::list::Live;
use super::refine::is_trusted;
use crate::detector::Conditions;
use crate::hits::Grids;
use crate::tracklet::Tracklet;
use crate::walk::key_for;

pub struct WalkLengths;

/// For refining the tracklets that are due.
pub const REFINING: u32 = 0;
/// For the final fit.
pub const FITTING: u32 = 1;

/// What is sorted.
#[derive(Args)]
pub struct Keyed<'a> {
    pub keys: &'a [Scatter<u32>],
    pub items: &'a [Scatter<u32>],
}

#[device]
impl Keyed<'_> {
    fn set(&self, item: usize, steps: u32) {
        self.keys[item].set(key_for(steps));
        self.items[item].set(item as u32);
    }
}

#[kernel]
impl Kernel<REFINING> for WalkLengths {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(
        t: Thread,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        due: &[bool],
        tracklets: &[Tracklet],
        keyed: Keyed,
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            keyed.set(
                item,
                if due[index] { refining_steps(&tracklets[index], &grids, conditions) } else { 0 },
            );
        }
    }
}

#[kernel]
impl Kernel<FITTING> for WalkLengths {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(t: Thread, live: Live, tracklets: &[Tracklet], keyed: Keyed) {
        for item in t.stride(live.len()) {
            let track = &tracklets[live.tracklet(item)];
            keyed.set(item, if track.is_alive() { track.last_row + 1 - track.first_row } else { 0 });
        }
    }
}

/// If no hit is found beyond its ends.
#[device]
fn refining_steps(track: &Tracklet, grids: &Grids, conditions: &Conditions) -> u32 {
    let beyond = conditions.following.max_missed_rows;
    let from = if is_trusted(track, grids, conditions) { track.outer.row } else { track.inner.row };
    let outward = (track.last_row + beyond).min(grids.planes.len() as u32).saturating_sub(from);
    outward + track.last_row + 1 - track.first_row.saturating_sub(beyond)
}
