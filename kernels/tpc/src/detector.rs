//! The detector as kernels see it.

use std::f32::consts::TAU;

use isokern::prelude::*;

use crate::model::Variances;
use crate::settings::{FieldSettings, FollowSettings, FrameSettings, MaterialSettings, SeedSettings};
use crate::{Geometry, Settings};

/// Every geometry has fewer rows.
pub const MAX_ROWS: usize = 160;
/// The tangent of half a sector's opening angle.
pub const TAN_HALF_SECTOR: f32 = 0.176_326_98;

/// Two readout stacks are at least this far apart, in cm.
const MIN_GAP_CM: f32 = 0.5;

const SECTORS: u32 = Geometry::SECTORS as u32;
const SECTORS_PER_SIDE: u32 = SECTORS / 2;
pub const DRIFT_VELOCITY: f32 = Geometry::DRIFT_VELOCITY_CM_PER_US;
/// The time from the electrode to the pads, in µs.
pub const DRIFT_US: f32 = Geometry::DRIFT_LENGTH_CM / DRIFT_VELOCITY;
/// Curvature in 1/cm of a track with 1 GeV of transverse momentum in a field of 1 kG.
const CURVATURE_PER_KG: f32 = 2.997_924_6e-4;

/// Of 10°, 30° and so on.
const SINES: [f32; 18] = [
    SIN10, 0.5, SIN50, SIN70, 1.0, SIN70, SIN50, 0.5, SIN10, -SIN10, -0.5, -SIN50, -SIN70, -1.0, -SIN70,
    -SIN50, -0.5, -SIN10,
];
const COSINES: [f32; 18] = [
    COS10, COS30, COS50, COS70, 0.0, -COS70, -COS50, -COS30, -COS10, -COS10, -COS30, -COS50, -COS70, 0.0,
    COS70, COS50, COS30, COS10,
];
const SIN10: f32 = 0.173_648_18;
const SIN50: f32 = 0.766_044_44;
const SIN70: f32 = 0.939_692_6;
const COS10: f32 = 0.984_807_7;
const COS30: f32 = 0.866_025_4;
const COS50: f32 = 0.642_787_64;
const COS70: f32 = 0.342_020_15;

/// A sector of one event of a batch.
#[derive(Clone, Copy, Debug, Data)]
pub struct Sector {
    /// The event, a bit for the side and five for the slice, so that following a track needs no division.
    bits: u32,
}

const SLICE_MASK: u32 = 31;
const SIDE_BIT: u32 = 32;
/// A sector's place within its event takes this many bits.
pub const PLACE_BITS: u32 = 6;
const PLACE_MASK: u32 = SIDE_BIT | SLICE_MASK;

#[device]
impl Sector {
    /// The sector numbered `36 · event + sector`.
    pub fn new(index: u32) -> Sector {
        let (event, side, slice) = (index / SECTORS, index / SECTORS_PER_SIDE % 2, index % SECTORS_PER_SIDE);
        Sector { bits: (event << PLACE_BITS) | (side * SIDE_BIT) | slice }
    }

    pub fn index(self) -> u32 {
        self.bits / SIDE_BIT * SECTORS_PER_SIDE + self.slice()
    }

    pub fn event(self) -> u32 {
        self.bits >> PLACE_BITS
    }

    /// The number within the event, from 0 to 35.
    pub fn number(self) -> u32 {
        self.index() % SECTORS
    }

    /// The number within its side. The sectors of one slice have the same frame.
    pub fn slice(self) -> u32 {
        self.bits & SLICE_MASK
    }

    /// Its side and slice, in [`PLACE_BITS`] bits that are in the order of the numbers.
    pub fn place(self) -> u32 {
        self.bits & PLACE_MASK
    }

    /// The sector of the same event at the place in the low bits of `place`.
    pub fn at_place(self, place: u32) -> Sector {
        Sector { bits: (self.bits & !PLACE_MASK) | (place & PLACE_MASK) }
    }

    /// The sign of z in this sector.
    pub fn side(self) -> f32 {
        if self.bits & SIDE_BIT == 0 { 1.0 } else { -1.0 }
    }

    /// The sector that faces this one across the central electrode.
    pub fn opposite(self) -> Sector {
        Sector { bits: self.bits ^ SIDE_BIT }
    }

    fn at_slice(self, slice: u32) -> Sector {
        Sector { bits: (self.bits & !SLICE_MASK) | (slice % SECTORS_PER_SIDE) }
    }

    /// The next sector on the same side, toward positive or negative y.
    pub fn neighbour(self, toward_positive_y: bool) -> Sector {
        self.at_slice(self.slice() + if toward_positive_y { 1 } else { SECTORS_PER_SIDE - 1 })
    }

    /// The sine and cosine of the angle by which its frame is turned.
    pub fn turn(self) -> (f32, f32) {
        (SINES[self.slice() as usize], COSINES[self.slice() as usize])
    }

    /// The sector on the same side that holds a global azimuth.
    pub fn at_azimuth(self, azimuth: f32) -> Sector {
        self.at_slice((azimuth * (SECTORS_PER_SIDE as f32 / TAU) + SECTORS_PER_SIDE as f32) as u32)
    }

    /// The time at which a cluster that appears at `z` reached the pads, in µs.
    pub fn arrival(self, z: f32) -> f32 {
        (Geometry::DRIFT_LENGTH_CM - self.side() * z) * (1.0 / DRIFT_VELOCITY)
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
        Sector::new(self.first + offset as u32)
    }
}

/// A pad row, in cm.
#[derive(Clone, Copy, Debug, Data)]
#[repr(align(16))]
pub struct RowPlane {
    pub x: f32,
    /// Its reciprocal.
    pub over_x: f32,
    pub half_width: f32,
    pub pad_height: f32,
}

impl RowPlane {
    pub fn all(geometry: &Geometry) -> Vec<Self> {
        let planes = geometry.rows().iter().map(|row| Self {
            x: row.x,
            over_x: 1.0 / row.x,
            half_width: row.half_width(),
            pad_height: row.pad_height,
        });
        planes.collect()
    }
}

#[device]
impl RowPlane {
    /// Whether there is a gap between its pads and those of a neighbouring row.
    pub fn is_apart_from(&self, other: &RowPlane) -> bool {
        (self.x - other.x).abs() > 0.5 * (self.pad_height + other.pad_height) + MIN_GAP_CM
    }
}

/// What every kernel that follows a track needs to know.
#[derive(Clone, Copy, Debug, Data)]
pub struct Conditions {
    /// A track's curvature in 1/cm is this times its q/pT.
    pub bend: f32,
    pub collision_time: f32,
    /// Whether each track has to find its own collision time.
    pub is_continuous: bool,
    pub frames: FrameSettings,
    pub seeding: SeedSettings,
    pub field: FieldSettings,
    pub variances: Variances,
    pub material: MaterialSettings,
    pub following: FollowSettings,
}

impl Conditions {
    pub fn new(bz_kg: f32, settings: &Settings) -> Self {
        Self {
            bend: -CURVATURE_PER_KG * bz_kg,
            collision_time: settings.collision_time_us,
            is_continuous: false,
            frames: settings.frames,
            seeding: settings.seeding,
            field: settings.field,
            variances: Variances::new(&settings.errors),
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
        let neighbours = |index| [false, true].map(|up| Sector::new(index).neighbour(up).index());
        assert_eq!(neighbours(0), [17, 1]);
        assert_eq!(neighbours(35), [34, 18]);
        assert_eq!(neighbours(36 + 17), [36 + 16, 36]);
    }

    #[test]
    fn each_sector_is_turned_to_its_own_azimuth() {
        for index in 0..72 {
            let ((sin, cos), angle) =
                (Sector::new(index).turn(), Geometry::sector_angle(index as usize % 36));
            assert!((sin - angle.sin()).abs() < 1e-6 && (cos - angle.cos()).abs() < 1e-6);
            assert_eq!(Sector::new(index).neighbour(true).at_azimuth(sin.atan2(cos)).index(), index);
        }
    }

    #[test]
    fn facing_sectors_share_a_frame_and_differ_in_side() {
        for index in 0..72 {
            let (sector, opposite) = (Sector::new(index), Sector::new(index).opposite());
            assert!(sector.slice() == opposite.slice() && sector.slice() != sector.neighbour(true).slice());
            assert_eq!(sector.at_place(opposite.place()).index(), opposite.index());
            assert_eq!((sector.event(), sector.number()), (index / 36, index % 36));
            assert_eq!((opposite.event(), opposite.side()), (sector.event(), -sector.side()));
        }
    }
}
