//! The detector as kernels see it.

use isokern::prelude::*;

use crate::settings::{ErrorSettings, FollowSettings, MaterialSettings};
use crate::{Geometry, Settings};

/// No geometry has more rows.
pub const MAX_ROWS: usize = 160;
/// The tangent of half a sector's opening angle.
pub const TAN_HALF_SECTOR: f32 = 0.176_326_98;

const SECTORS: u32 = Geometry::SECTORS as u32;
const SECTORS_PER_SIDE: u32 = SECTORS / 2;
const DRIFT_VELOCITY: f32 = Geometry::DRIFT_VELOCITY_CM_PER_US;
/// Curvature in 1/cm of a track with 1 GeV of transverse momentum in a field of 1 kG.
const CURVATURE_PER_KG: f32 = 2.997_924_6e-4;

/// A sector of one event of a batch, numbered `36 · event + sector`.
#[derive(Clone, Copy, Debug, Data)]
pub struct Sector {
    pub index: u32,
}

#[device]
impl Sector {
    pub fn event(self) -> u32 {
        self.index / SECTORS
    }

    /// The number within the event, from 0 to 35.
    pub fn number(self) -> u32 {
        self.index % SECTORS
    }

    /// The sign of z in this sector.
    pub fn side(self) -> f32 {
        if self.number() < SECTORS_PER_SIDE { 1.0 } else { -1.0 }
    }

    /// The sector that faces this one across the central electrode.
    pub fn opposite(self) -> Sector {
        Sector { index: self.event() * SECTORS + (self.number() + SECTORS_PER_SIDE) % SECTORS }
    }

    /// The next sector on the same side, toward positive or negative y.
    pub fn neighbour(self, toward_positive_y: bool) -> Sector {
        let slice = self.index % SECTORS_PER_SIDE;
        let step = if toward_positive_y { 1 } else { SECTORS_PER_SIDE - 1 };
        Sector { index: self.index - slice + (slice + step) % SECTORS_PER_SIDE }
    }

    /// Whether two sectors of one event have the same frame.
    pub fn shares_frame_with(self, other: Sector) -> bool {
        self.index == other.index
            || self.index.abs_diff(other.index) == SECTORS_PER_SIDE && self.event() == other.event()
    }

    /// Where a cluster appears along z, less where it is, if its collision came `time_offset` µs after the trigger.
    pub fn z_shift(self, time_offset: f32) -> f32 {
        -self.side() * DRIFT_VELOCITY * time_offset
    }
}

/// The (event, sector) pairs that one launch works on.
#[derive(Clone, Copy, Debug, Data)]
pub struct SectorRange {
    pub first: u32,
    pub count: u32,
}

#[device]
impl SectorRange {
    pub fn len(self) -> usize {
        self.count as usize
    }

    pub fn sector(self, offset: usize) -> Sector {
        Sector { index: self.first + offset as u32 }
    }
}

/// A pad row, in cm.
#[derive(Clone, Copy, Debug, Data)]
#[repr(align(16))]
pub struct RowPlane {
    pub x: f32,
    pub half_width: f32,
    pub pad_height: f32,
    /// |y| of the boundary with the next sector.
    pub boundary: f32,
}

impl RowPlane {
    pub fn all(geometry: &Geometry) -> Vec<Self> {
        let planes = geometry.rows().iter().map(|row| Self {
            x: row.x,
            half_width: row.half_width(),
            pad_height: row.pad_height,
            boundary: row.x * TAN_HALF_SECTOR,
        });
        planes.collect()
    }
}

/// What every kernel that follows a track needs to know.
#[derive(Clone, Copy, Debug, Data)]
pub struct Conditions {
    /// A track's curvature in 1/cm is this times its q/pT.
    pub bend: f32,
    pub collision_time: f32,
    pub errors: ErrorSettings,
    pub material: MaterialSettings,
    pub following: FollowSettings,
}

impl Conditions {
    pub fn new(bz_kg: f32, settings: &Settings) -> Self {
        Self {
            bend: -CURVATURE_PER_KG * bz_kg,
            collision_time: settings.collision_time_us,
            errors: settings.errors,
            material: settings.material,
            following: settings.following,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_wrap_within_their_side_and_event() {
        let neighbours = |index| [false, true].map(|up| Sector { index }.neighbour(up).index);
        assert_eq!(neighbours(0), [17, 1]);
        assert_eq!(neighbours(35), [34, 18]);
        assert_eq!(neighbours(36 + 17), [36 + 16, 36]);
    }

    #[test]
    fn facing_sectors_share_a_frame_and_differ_in_side() {
        for index in 0..72 {
            let (sector, opposite) = (Sector { index }, Sector { index }.opposite());
            assert!(sector.shares_frame_with(opposite) && !sector.shares_frame_with(sector.neighbour(true)));
            assert_eq!((opposite.event(), opposite.side()), (sector.event(), -sector.side()));
        }
    }
}
