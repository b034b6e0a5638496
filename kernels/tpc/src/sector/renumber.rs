//! Turns a lane's own numbers for hits, bins and tracklets into those of the whole batch.
//!
//! Each element is changed by one thread, which reads no other's.

use isokern::prelude::*;

use crate::hits::{Hit, NONE, RowGrid};
use crate::tracklet::{Tracklet, by_row};

/// Where a lane's parts of the batch's arrays start.
#[derive(Clone, Copy, Debug, Data)]
pub struct Offsets {
    pub hit: u32,
    pub bin: u32,
    pub tracklet: u32,
}

pub struct Renumber;

#[kernel]
impl Kernel for Renumber {
    /// `total` is the number of the lane's tracklets, as one element.
    fn thread(
        t: Thread,
        first: Offsets,
        total: &[u32],
        rows: Out<RowGrid>,
        bins: Out<u32>,
        hits: Out<Hit>,
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
    ) {
        for (_, row) in t.own(rows) {
            row.first_bin += first.bin;
            row.first_hit += first.hit;
        }
        for (_, hit) in t.own(bins) {
            *hit += first.hit;
        }
        for (_, hit) in t.own(hits) {
            *hit = hit.with_owner(shifted(hit.owner(), first.tracklet));
        }
        for index in t.stride((total[0] as usize).min(tracklets.len())) {
            let mut tracklet = tracklets[index].get();
            if tracklet.is_alive() {
                tracklet.key_hit += first.hit;
                tracklets[index].set(tracklet);
                let (first_row, end_row) = tracklet.rows();
                for hit in &by_row(paths, index)[first_row..end_row] {
                    hit.set(shifted(hit.get(), first.hit));
                }
            }
        }
    }
}

#[device]
fn shifted(number: u32, by: u32) -> u32 {
    if number == NONE { NONE } else { number + by }
}
