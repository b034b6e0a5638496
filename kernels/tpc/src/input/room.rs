//! A part of the memory for an event's grouped clusters.

use isokern::prelude::prefetch;
use rayon::prelude::*;

use crate::Geometry;
use crate::sector::grid::RawCluster;

const CACHE_LINE_BYTES: usize = 64;
const ROOM: &str = "there is room for every cluster";

pub struct Room<'a> {
    pub positions: &'a mut [RawCluster],
    /// Empty if there are none.
    pub charges: &'a mut [f32],
}

impl<'a> Room<'a> {
    fn reborrow(&mut self) -> Room<'_> {
        Room { positions: self.positions, charges: self.charges }
    }

    fn split_off(&mut self, len: u32) -> Self {
        Self {
            positions: self.positions.split_off_mut(..len as usize).expect(ROOM),
            charges: self.charges.split_off_mut(..len as usize).unwrap_or_default(),
        }
    }

    /// Fills its first place, and gives that up.
    #[inline]
    pub fn put(&mut self, position: RawCluster, charge: f32) {
        // There are too many rows for the processor to foresee where each goes on.
        prefetch(self.positions, CACHE_LINE_BYTES / size_of::<RawCluster>());
        prefetch(self.charges, CACHE_LINE_BYTES / size_of::<f32>());
        *self.positions.split_off_first_mut().expect(ROOM) = position;
        if let Some(place) = self.charges.split_off_first_mut() {
            *place = charge;
        }
    }

    /// For each list of counts by row, its part of each row.
    pub fn share_out(&mut self, counts: &[&[u32]]) -> Vec<Vec<Room<'_>>> {
        let (mut rest, rows) = (self.reborrow(), counts.first().map_or(0, |counts| counts.len()));
        let mut shares = Vec::from_iter(counts.iter().map(|_| Vec::with_capacity(rows)));
        for row in 0..rows {
            shares.iter_mut().zip(counts).for_each(|(rooms, counts)| rooms.push(rest.split_off(counts[row])));
        }
        shares
    }

    /// Puts each row of a frame in order of time.
    pub fn sort_rows(mut self, row_starts: &[u32], geometry: &Geometry) {
        let rows = Vec::from_iter(row_starts.windows(2).map(|ends| self.split_off(ends[1] - ends[0])));
        rows.into_par_iter().enumerate().with_min_len(geometry.rows().len() / 4).for_each(|(number, row)| {
            let side = geometry.side((number / geometry.rows().len()) as u32);
            let key = |(index, it): (u64, &RawCluster)| u64::from(ordered(-side * it.z)) << u32::BITS | index;
            let mut keys = Vec::from_iter((0..).zip(&*row.positions).map(key));
            keys.sort_unstable();
            permute(row.positions, &keys);
            permute(row.charges, &keys);
        });
    }
}

/// Bits that are in the order of the numbers.
fn ordered(value: f32) -> u32 {
    value.to_bits() ^ ((value.to_bits() as i32 >> 31) as u32 | 1 << 31)
}

/// Each key has an index in its lower half.
fn permute<T: Copy>(items: &mut [T], keys: &[u64]) {
    let before = items.to_vec();
    items.iter_mut().zip(keys).for_each(|(item, &key)| *item = before[key as u32 as usize]);
}
