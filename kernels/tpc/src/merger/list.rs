//! Lists the tracklets that survived their rounds, by event, sector and z.
//!
//! This kernel writes the keys, and a stable sort makes the list. Its order is that of the output, and
//! keeps threads that run together, or one after another, on nearby hits.

use isokern::prelude::*;

use crate::position::Position;
use crate::tracklet::Tracklet;

/// A key has the sector above this many bits for z, which may wrap round in a frame.
pub const Z_BITS: u32 = 10;
const Z_STEPS_PER_CM: f32 = 0.5;
/// Tracklets are compared at this x, in cm, which suits most chambers. It decides only their order.
const MIDDLE_CM: f32 = 165.0;
/// The keys have room for this many sectors, of all events together.
pub const MAX_SECTORS: usize = (u32::MAX >> Z_BITS) as usize;

#[device]
fn key(at: &Position) -> u32 {
    let z = at.apparent_z() + at.state.t * (MIDDLE_CM - at.state.x);
    (at.sector.index() << Z_BITS) | ((z * Z_STEPS_PER_CM) as i32 as u32 % (1 << Z_BITS))
}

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
    const BLOCK: BlockSize = BlockSize::preferred(256);

    /// Takes one lane's part of the arrays, which starts at tracklet `first`, and of which `total[0]` places are
    /// in use. The key of any place without a live tracklet is `dropped`, which is greater than theirs.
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
            keys[index].set(if is_alive { key(&tracklets[index].inner) } else { dropped });
            order[index].set(first + index as u32);
            alive += is_alive as u32;
        }
        if alive > 0 {
            count[0].add(alive);
        }
    }
}
