//! A part of the memory for an event's grouped clusters.

use isokern::prelude::prefetch;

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

    pub fn split_off(&mut self, len: u32) -> Self {
        Self {
            positions: self.positions.split_off_mut(..len as usize).expect(ROOM),
            charges: self.charges.split_off_mut(..len as usize).unwrap_or_default(),
        }
    }

    pub fn set(&mut self, place: usize, position: RawCluster, charge: f32) {
        self.positions[place] = position;
        if let Some(own) = self.charges.get_mut(place) {
            *own = charge;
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
}
