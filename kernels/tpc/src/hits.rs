//! Hits in their row grids, and the searches in them.
//!
//! A hit is a cluster at its place in the grids. Hits are ordered by event, sector, row, bin and
//! `hit_id`, so a tie that is broken by position does not depend on the order of the input.

use isokern::prelude::*;

use crate::calibration::response::{Shift, Shifts, strip};
use crate::detector::{PLACE_BITS, RowPlane, Sector, Shape};
use crate::occupancy::{TimeBins, Widening};
use crate::position::Position;

/// In place of a hit's or a tracklet's position: there is none.
pub const NONE: u32 = u32::MAX;

/// A hit has room for the numbers of this many tracklets.
pub const MAX_TRACKLETS: usize = (NONE >> PLACE_BITS) as usize;

/// A cluster in the frame of its sector. One load gives all that a search asks of it.
#[derive(Clone, Copy, Debug, Data)]
#[repr(align(16))]
pub struct Hit {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    /// One more than its owner, above its sector's place.
    tag: u32,
}

#[device]
impl Hit {
    /// A hit with no owner.
    pub fn new(x: f32, y: f32, z: f32, sector: Sector) -> Hit {
        Hit { x, y, z, tag: sector.place() }
    }

    /// Its sector, given any of its event's.
    pub fn sector(&self, of_event: Sector) -> Sector {
        of_event.at_place(self.tag)
    }

    pub fn is_free(&self) -> bool {
        self.tag < 1 << PLACE_BITS
    }

    /// The tracklet that won it in its sector, or `NONE`.
    pub fn owner(&self) -> u32 {
        (self.tag >> PLACE_BITS).wrapping_sub(1)
    }

    pub fn with_owner(self, tracklet: u32) -> Hit {
        Hit { tag: ((tracklet + 1) << PLACE_BITS) | (self.tag % (1 << PLACE_BITS)), ..self }
    }
}

/// Prefetches what lies a little further along a row than `index`, in a list that has an entry for each hit. Tracks are taken in
/// order of z, so one of the next few will want it.
#[device]
pub fn prefetch_ahead<T>(items: &[T], index: u32) {
    prefetch(items, index as usize + 8);
}

/// The bins along z of one row of one sector. There is one more bin than there are hits, so the hits near
/// a point are one short run.
#[derive(Clone, Copy, Debug, Data)]
#[repr(align(8))]
pub struct RowGrid {
    pub z_min: f32,
    pub bins_per_cm: f32,
    pub first_bin: u32,
    pub first_hit: u32,
    pub hits: u32,
    /// Largest distance of a hit from the row's plane or cylinder, in cm.
    pub max_offset: f32,
}

#[device]
impl RowGrid {
    pub fn empty(first_bin: u32, first_hit: u32) -> RowGrid {
        RowGrid { z_min: 0.0, bins_per_cm: 0.0, first_bin, first_hit, hits: 0, max_offset: 0.0 }
    }

    /// The bin that holds `z`, or the nearest one.
    pub fn bin(&self, z: f32) -> usize {
        let offset = ((z - self.z_min) * self.bins_per_cm) as u32;
        (self.first_bin + offset.min(self.hits)) as usize
    }

    /// Its first hit, and the one after its last.
    pub fn all(&self) -> (usize, usize) {
        (self.first_hit as usize, (self.first_hit + self.hits) as usize)
    }
}

/// The row grids of a range of sectors. Hits and bins are numbered from the start of that range.
#[derive(Args)]
pub struct Grids<'a> {
    pub first_sector: u32,
    pub planes: &'a [RowPlane],
    /// One for each row of each sector.
    pub rows: &'a [RowGrid],
    /// The first hit of each bin. One more entry follows each row's bins.
    pub bins: &'a [u32],
    pub hits: &'a [Hit],
    pub time_bins: TimeBins,
    /// One for each time bin of each event; none until all sectors have been searched.
    pub widenings: &'a [Widening],
    /// Two variances for each sector; likewise none at first.
    pub jumps: &'a [f32],
    /// The tables of a calibration.
    pub shift_values: &'a [Shift],
    pub shift_nodes: [u32; 2],
    pub dead: &'a [u64],
    pub shape: Shape,
    /// The first row of each readout stack but the innermost.
    pub gaps: &'a [u32],
}

#[device]
impl Grids<'_> {
    pub fn row(&self, sector: Sector, row: usize) -> RowGrid {
        self.rows[((sector.index() - self.first_sector) * self.planes.len() as u32 + row as u32) as usize]
    }

    pub fn shifts(&self) -> Shifts<'_> {
        Shifts { planes: self.planes, values: self.shift_values, nodes: self.shift_nodes, shape: self.shape }
    }

    pub fn has_gap_between(&self, row: u32, other: u32) -> bool {
        self.gaps.iter().any(|&gap| (row < gap) != (other < gap))
    }

    /// Whether the calibration says that a row records nothing at this y.
    pub fn is_dead(&self, sector: Sector, row: usize, y: f32) -> bool {
        let strips = sector.number() as usize * self.planes.len() + row;
        !self.dead.is_empty() && (self.dead[strips] >> strip(&self.planes[row], y)) & 1 == 1
    }

    /// How much worse than usual clusters are measured at a track's place.
    pub fn widening(&self, at: &Position) -> Widening {
        if self.widenings.is_empty() {
            return Widening { scale: 1.0, crowding: 0.0 };
        }
        let bin = self.time_bins.of(self.shape.arrival(at.sector, at.apparent_z()));
        self.widenings[(at.sector.event() * self.time_bins.count) as usize + bin]
    }

    /// A run of a row's hits that includes all within `reach` of `z`.
    pub fn near(&self, row: &RowGrid, z: f32, reach: f32) -> (u32, u32) {
        (self.bins[row.bin(z - reach)], self.bins[row.bin(z + reach) + 1])
    }
}
