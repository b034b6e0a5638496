//! Choosing the hit that fits a prediction.

use isokern::prelude::*;

use crate::detector::Sector;
use crate::hits::{Grids, Hit, NONE};
use crate::settings::FollowSettings;

/// Where a track should cross a row, and how well its hit there would be measured.
#[device]
#[derive(Clone, Copy)]
pub struct Prediction {
    pub sector: Sector,
    pub row: u32,
    pub time_offset: f32,
    pub is_timed: bool,
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub dy_dx: f32,
    pub dz_dx: f32,
    pub track_yy: f32,
    pub track_zz: f32,
    pub hit_yy: f32,
    pub hit_zz: f32,
    /// Whether the track should leave a hit here.
    pub over_pads: bool,
}

/// A hit that fits a prediction.
#[device]
#[derive(Clone, Copy)]
pub struct Match {
    pub hit: u32,
    pub sector: Sector,
    /// The hit, moved along the track onto the row's plane and corrected for the time offset.
    pub y: f32,
    pub z: f32,
    pub chi2: f32,
}

/// The hit of a match, or `NONE`.
#[device]
pub fn hit_of(found: Option<Match>) -> u32 {
    match found {
        Some(found) => found.hit,
        None => NONE,
    }
}

#[device]
impl Prediction {
    fn compare(&self, index: u32, hit: &Hit, z_shift: f32, weight_y: f32, weight_z: f32) -> Match {
        let dx = self.x - hit.x;
        let (y, z) = (hit.y + dx * self.dy_dx, hit.z - z_shift + dx * self.dz_dx);
        let (dy, dz) = (y - self.y, z - self.z);
        Match { hit: index, sector: hit.sector, y, z, chi2: dy * dy * weight_y + dz * dz * weight_z }
    }

    fn weights(&self) -> (f32, f32) {
        (1.0 / (self.track_yy + self.hit_yy), 1.0 / (self.track_zz + self.hit_zz))
    }

    /// The given hit of this row, if there is one and it fits.
    pub fn confirm(&self, grids: &Grids, index: u32, max_chi2: f32) -> Option<Match> {
        if index == NONE {
            return None;
        }
        let hit = grids.hits[index as usize];
        let (weight_y, weight_z) = self.weights();
        let found = self.compare(index, &hit, hit.sector.z_shift(self.time_offset), weight_y, weight_z);
        if hit.sector.shares_frame_with(self.sector) && found.chi2 < max_chi2 { Some(found) } else { None }
    }

    /// A run of a sector's hits that includes all with a χ² below `max_chi2`.
    pub fn window(&self, grids: &Grids, sector: Sector, max_chi2: f32) -> (usize, usize) {
        let row = grids.row(sector, self.row as usize);
        let reach = (max_chi2 * (self.track_zz + self.hit_zz)).sqrt() + row.max_offset * self.dz_dx.abs();
        grids.near(&row, self.z + sector.z_shift(self.time_offset), reach)
    }

    /// The hit of `sector` that fits best, among those that are `allowed`. Of equals, the first.
    pub fn search_in(
        &self,
        grids: &Grids,
        sector: Sector,
        max_chi2: f32,
        allowed: impl Fn(usize) -> bool,
    ) -> Option<Match> {
        let (z_shift, (first, end)) =
            (sector.z_shift(self.time_offset), self.window(grids, sector, max_chi2));
        let (weight_y, weight_z) = self.weights();
        let (mut best, mut least) = (NONE, max_chi2);
        for index in first..end {
            let chi2 = self.compare(index as u32, &grids.hits[index], z_shift, weight_y, weight_z).chi2;
            let is_better = (chi2 < least) & allowed(index);
            best = if is_better { index as u32 } else { best };
            least = if is_better { chi2 } else { least };
        }
        if best == NONE {
            return None;
        }
        Some(self.compare(best, &grids.hits[best as usize], z_shift, weight_y, weight_z))
    }

    /// The hit that fits best, on the track's side of the central electrode or, failing that and near
    /// or past the electrode, on the other. A track that does not know its time does not know where that is.
    pub fn search(&self, grids: &Grids, cuts: &FollowSettings) -> Option<Match> {
        let found = self.search_in(grids, self.sector, cuts.max_chi2, |_| true);
        if found.is_none() && self.is_timed && self.z * self.sector.side() < cuts.electrode_cm {
            return self.search_in(grids, self.sector.opposite(), cuts.max_chi2, |_| true);
        }
        found
    }
}
