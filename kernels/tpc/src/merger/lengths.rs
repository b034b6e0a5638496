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

#[kernel]
impl Kernel for WalkLengths {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    /// Those of refining the tracklets that are `due`, or with none of these flags, those of the final fit.
    fn thread(
        t: Thread,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        due: &[bool],
        tracklets: &[Tracklet],
        keys: &[Scatter<u32>],
        items: &[Scatter<u32>],
    ) {
        for item in t.stride(live.len()) {
            let index = live.tracklet(item);
            let track = &tracklets[index];
            let steps = if due.is_empty() {
                if track.is_alive() { track.last_row + 1 - track.first_row } else { 0 }
            } else if due[index] {
                refining_steps(track, &grids, conditions)
            } else {
                0
            };
            keys[item].set(key_for(steps));
            items[item].set(item as u32);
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
