//! Choosing the hit that fits a prediction.

use isokern::prelude::*;

use crate::calibration::response::Shift;
use crate::detector::Sector;
use crate::hits::{Grids, Hit, NONE, RowGrid};
use crate::jumps::Jump;

/// A search loads this many hits before it looks at any. That is one wait for memory on a GPU, and for most
/// windows a loop whose end a CPU foresees.
const HITS_AT_ONCE: usize = 4;

/// Where a track should cross a row, and how well its hit there would be measured.
#[device]
#[derive(Clone, Copy)]
pub struct Prediction {
    pub sector: Sector,
    pub row: u32,
    pub delay: f32,
    pub x: f32,
    pub y: f32,
    pub z: f32,
    /// What the calibration adds to that in this sector.
    pub shift: Shift,
    pub dy_dx: f32,
    pub dz_dx: f32,
    /// One over the variances of a hit's residuals in y and z, and the second of those variances.
    pub weights: (f32, f32),
    pub residual_zz: f32,
}

/// A hit that fits a prediction, or the lack of one. Unlike an `Option`, it suits vector code.
#[derive(Clone, Copy, Data)]
pub struct Match {
    /// `NONE` if there is none, and then the rest means nothing.
    pub hit: u32,
    pub sector: Sector,
    /// The hit, moved along the track onto the row's plane and corrected for the time offset and the calibration.
    pub y: f32,
    pub z: f32,
    pub chi2: f32,
}

#[device]
impl Match {
    pub fn none(sector: Sector) -> Match {
        Match { hit: NONE, sector, y: 0.0, z: 0.0, chi2: 0.0 }
    }

    pub fn is_hit(&self) -> bool {
        self.hit != NONE
    }
}

/// At least the square root, and at most 6.1% more: the tangents at the even powers of two.
#[device]
fn root_or_more(value: f32) -> f32 {
    f32::from_bits((value.to_bits() >> 1) + 0x1fc0_0001)
}

#[device]
impl Prediction {
    fn compare(&self, index: u32, hit: &Hit, sector: Sector) -> Match {
        let (dx, z_shift) = (self.x + self.shift.x - hit.x, self.z_shift(sector));
        let (apparent_y, apparent_z) = (dx.mul_add(self.dy_dx, hit.y), dx.mul_add(self.dz_dx, hit.z));
        let (dy, dz) = (apparent_y - (self.y + self.shift.y), apparent_z - (self.z + z_shift));
        let chi2 = (dy * dy).mul_add(self.weights.0, dz * dz * self.weights.1);
        Match { hit: index, sector, y: apparent_y - self.shift.y, z: apparent_z - z_shift, chi2 }
    }

    fn z_shift(&self, sector: Sector) -> f32 {
        sector.z_shift(self.delay) + self.shift.z
    }

    /// The same for the hits of a sector that may be across the electrode.
    pub fn facing(&self, grids: &Grids, sector: Sector) -> Prediction {
        if grids.shift_values.is_empty() | sector.shares_side_with(self.sector) {
            return *self;
        }
        Prediction { shift: grids.shifts().at(sector, self.row, self.y, self.z), ..*self }
    }

    /// The same for hits beyond a jump.
    pub fn widened(&self, jump: Jump) -> Prediction {
        let residual_zz = self.residual_zz + jump.zz;
        let weights = (1.0 / (1.0 / self.weights.0 + jump.yy), 1.0 / residual_zz);
        Prediction { weights, residual_zz, ..*self }
    }

    /// A hit of this row, if it fits.
    pub fn confirm(&self, grids: &Grids, index: u32, max_chi2: f32) -> Match {
        self.confirm_loaded(grids, index, &grids.hits[index as usize], max_chi2)
    }

    pub fn confirm_loaded(&self, grids: &Grids, index: u32, hit: &Hit, max_chi2: f32) -> Match {
        let sector = hit.sector(self.sector);
        let found = self.facing(grids, sector).compare(index, hit, sector);
        let fits = (found.sector.slice() == self.sector.slice()) & (found.chi2 < max_chi2);
        Match { hit: if fits { index } else { NONE }, ..found }
    }

    /// A run of a sector's hits that includes all with a χ² below `max_chi2`.
    pub fn window(&self, grids: &Grids, sector: Sector, max_chi2: f32) -> (u32, u32) {
        self.window_in(grids, &grids.row(sector, self.row as usize), sector, max_chi2)
    }

    /// Likewise, given the grid of that sector's row.
    pub fn window_in(&self, grids: &Grids, row: &RowGrid, sector: Sector, max_chi2: f32) -> (u32, u32) {
        // Taking a sparse row whole saves a wait for its bins.
        if row.hits as usize <= HITS_AT_ONCE {
            return (row.first_hit, row.first_hit + row.hits);
        }
        let reach = root_or_more(max_chi2 * self.residual_zz);
        let reach = row.max_offset.mul_add(self.dz_dx.abs(), reach);
        grids.near(row, self.z + self.z_shift(sector), reach)
    }

    /// The hit that fits best, among those of a run in `sector` that are `allowed`. Of equals, the first.
    pub fn best_in(
        &self,
        grids: &Grids,
        sector: Sector,
        (mut next, end): (u32, u32),
        max_chi2: f32,
        allowed: impl Fn(&Hit) -> bool,
    ) -> Match {
        let hits = grids.hits;
        let (mut best, mut least) = (NONE, max_chi2);
        while next < end {
            // The last hit fills up the last group, and cannot beat itself.
            let at: [usize; HITS_AT_ONCE] =
                core::array::from_fn(|offset| (next + offset as u32).min(end - 1) as usize);
            // This is one branch, and leaves none for the loads.
            assert!(
                (at[0] < hits.len()) & (at[1] < hits.len()) & (at[2] < hits.len()) & (at[3] < hits.len())
            );
            let group: [Hit; HITS_AT_ONCE] = core::array::from_fn(|offset| hits[at[offset]]);
            #[allow(clippy::needless_range_loop)]
            for offset in 0..HITS_AT_ONCE {
                let chi2 = self.compare(NONE, &group[offset], sector).chi2;
                let chi2 = if allowed(&group[offset]) { chi2 } else { max_chi2 };
                best = if chi2 < least { next + offset as u32 } else { best };
                least = if chi2 < least { chi2 } else { least };
            }
            next += HITS_AT_ONCE as u32;
        }
        match hits.get(best as usize) {
            Some(hit) => Match { chi2: least, ..self.compare(best, hit, sector) },
            None => Match::none(sector),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rough_root_is_never_too_small_and_never_much_too_large() {
        for value in (1e-6f32.to_bits()..1e6f32.to_bits()).step_by(4099).map(f32::from_bits) {
            assert!(
                (1.0..1.061).contains(&(f64::from(root_or_more(value)) / f64::from(value).sqrt())),
                "{value}"
            );
        }
    }
}
