//! Puts each row of a frame in order of time, which only cutting it needs.

use isokern::Result;
use rayon::prelude::*;

use super::room::Room;
use super::{Clusters, Column};
use crate::sector::grid::RawCluster;

impl Clusters {
    /// A copy in that order, which is made once. Clusters of one time keep theirs.
    pub(crate) fn by_time(&self) -> Result<&Self> {
        if let Some(sorted) = self.by_time.get() {
            return Ok(sorted);
        }
        // Under the lock, a thread that waits for rayon could take up a task that wants it too.
        let sorted = Box::new(self.sorted()?);
        Ok(self.by_time.get_or_init(|| sorted))
    }

    fn sorted(&self) -> Result<Self> {
        let (geometry, len) = (self.geometry.clone(), self.len());
        let mut positions = self.positions.with(|all| all[..len].to_vec())?;
        let mut charges = self.charges.as_ref().map(|it| it.with(|all| all[..len].to_vec())).transpose()?;
        let mut all = Room { positions: &mut positions, charges: charges.as_deref_mut().unwrap_or_default() };
        let rows = Vec::from_iter(self.row_starts.windows(2).map(|ends| all.split_off(ends[1] - ends[0])));
        rows.into_par_iter().enumerate().with_min_len(geometry.rows().len() / 4).for_each(|(number, row)| {
            sort_row(row, geometry.side((number / geometry.rows().len()) as u32));
        });
        Ok(Self {
            geometry,
            positions: Column::Plain(positions),
            charges: charges.map(Column::Plain),
            row_starts: self.row_starts.clone(),
            by_time: Default::default(),
            ..*self
        })
    }
}

/// `side` is the sign of z in its sector.
fn sort_row(row: Room, side: f32) {
    let key = |(index, it): (u64, &RawCluster)| u64::from(ordered(-side * it.z)) << u32::BITS | index;
    let mut keys = Vec::from_iter((0..).zip(&*row.positions).map(key));
    keys.sort_unstable();
    permute(row.positions, &keys);
    permute(row.charges, &keys);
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
