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
    /// A live tracklet's key is its sector, and a dropped one's is `dropped`, which is greater.
    /// `count[0]` starts at zero. Also clears the offers that the next step makes.
    fn thread(
        t: Thread,
        total: &[u32],
        tracklets: &[Tracklet],
        dropped: u32,
        keys: &[Scatter<u32>],
        order: &[Scatter<u32>],
        offers: &[Scatter<u64>],
        count: &[Atomic<u32>],
    ) {
        for index in t.stride((total[0] as usize).min(tracklets.len())) {
            let is_alive = tracklets[index].is_alive();
            keys[index].set(if is_alive { tracklets[index].inner.sector.index } else { dropped });
            order[index].set(index as u32);
            offers[2 * index].set(0);
            offers[2 * index + 1].set(0);
            if is_alive {
                count[0].add(1);
            }
        }
    }
}
