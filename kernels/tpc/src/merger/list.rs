//! Lists the tracklets that survived their rounds, by event and sector.
//!
//! This kernel writes the keys, and a stable sort makes the list. Its order is that of the output, and
//! keeps threads that run together on nearby hits.

use isokern::prelude::*;

use crate::tracklet::Tracklet;

/// The sorted list.
#[derive(Args)]
pub struct Live<'a> {
    pub order: &'a [u32],
    /// The length of the list, as one element.
    pub count: &'a [u32],
}

#[device]
impl Live<'_> {
    pub fn len(&self) -> usize {
        self.count[0] as usize
    }

    pub fn tracklet(&self, item: usize) -> usize {
        self.order[item] as usize
    }
}

pub struct ListTracklets;

#[kernel]
impl Kernel for ListTracklets {
    /// Takes one lane's part of the arrays, which starts at tracklet `first`, and of which `total[0]` places are
    /// in use. A live tracklet's key is its sector. Any other place's is `dropped`, which is greater.
    /// The live ones are added to `count[0]`.
    fn thread(
        t: Thread,
        first: u32,
        total: &[u32],
        tracklets: &[Tracklet],
        dropped: u32,
        keys: &[Scatter<u32>],
        order: &[Scatter<u32>],
        count: &[Atomic<u32>],
    ) {
        let mut alive = 0;
        for index in t.stride(tracklets.len()) {
            let is_alive = index < total[0] as usize && tracklets[index].is_alive();
            keys[index].set(if is_alive { tracklets[index].inner.sector.index() } else { dropped });
            order[index].set(first + index as u32);
            alive += is_alive as u32;
        }
        if alive > 0 {
            count[0].add(alive);
        }
    }
}
