//! The detector as kernels see it.

use std::f32::consts::TAU;

use isokern::maths::double;
use isokern::prelude::*;

use crate::model::Variances;
use crate::settings::{FieldSettings, FollowSettings, FrameSettings, MaterialSettings, SeedSettings};
use crate::{Geometry, Settings};

/// No geometry has more rows.
pub const MAX_ROWS: usize = 160;
/// Nor more sectors on a side.
pub const MAX_SLICES: u32 = SLICE_MASK + 1;
/// A weaker field than this, in kG, counts as none.
const MIN_FIELD_KG: f32 = 0.01;
/// Curvature in 1/cm of a track with 1 GeV of transverse momentum in a field of 1 kG.
const CURVATURE_PER_KG: f32 = 2.997_924_6e-4;

/// What all rows and sectors have in common.
#[derive(Clone, Copy, Debug, Data)]
pub struct Shape {
    /// The sectors on a side.
    pub slices: u32,
    /// Whether the rows lie on cylinders.
    pub is_curved: bool,
    pub drift_cm: f32,
    /// One over the drift velocity.
    pub us_per_cm: f32,
    /// The tangent of half a sector's opening angle.
    pub tan_half: f32,
    /// The sine and cosine of the whole angle.
    pub opening: (f32, f32),
    /// The azimuth at which sector 0 starts.
    pub first_edge: f32,
}

impl Shape {
    pub fn new(geometry: &Geometry) -> Self {
        let angle = std::f64::consts::TAU / geometry.sectors_per_side() as f64;
        Self {
            slices: geometry.sectors_per_side() as u32,
            is_curved: geometry.is_curved(),
            drift_cm: geometry.drift_length_cm(),
            us_per_cm: 1.0 / geometry.drift_velocity_cm_per_us(),
            tan_half: double::tan(0.5 * angle) as f32,
            opening: (double::sin(angle) as f32, double::cos(angle) as f32),
            first_edge: geometry.first_edge() as f32,
        }
    }
}

#[device]
impl Shape {
    /// Those of one event. Kernels always count two sides.
    pub fn sectors(&self) -> usize {
        2 * self.slices as usize
    }

    /// The time from the electrode to the pads.
    pub fn drift_us(&self) -> f32 {
        self.drift_cm * self.us_per_cm
    }

    /// The time at which a cluster that appears at `z` reached the pads, in µs.
    pub fn arrival(&self, sector: Sector, z: f32) -> f32 {
        (self.drift_cm - sector.side() * z) * self.us_per_cm
    }

    /// What a point has in place of a row's `x`.
    pub fn depth(&self, x: f32, y: f32) -> f32 {
        if self.is_curved { (x * x + y * y).sqrt() } else { x }
    }

    /// The x of a row at this y.
    pub fn x_at(&self, row: &RowPlane, y: f32) -> f32 {
        if self.is_curved { (row.x * row.x - y * y).max(0.0).sqrt() } else { row.x }
    }
}

/// A sector of one event of a batch.
#[derive(Clone, Copy, Debug, Data)]
pub struct Sector {
    /// The number of slices, the event, a bit for the side and five for the slice, so that following a track needs no division.
    bits: u32,
}

const SLICE_MASK: u32 = 31;
const SIDE_BIT: u32 = 32;
/// A sector's place within its event takes this many bits.
pub const PLACE_BITS: u32 = 6;
const PLACE_MASK: u32 = SIDE_BIT | SLICE_MASK;
const SLICES_SHIFT: u32 = 26;

#[device]
impl Sector {
    /// The sector numbered `2 · slices · event + sector`.
    pub fn new(index: u32, slices: u32) -> Sector {
        let (event, side, slice) = (index / slices / 2, index / slices % 2, index % slices);
        Sector { bits: (slices << SLICES_SHIFT) | (event << PLACE_BITS) | (side * SIDE_BIT) | slice }
    }

    fn slices(self) -> u32 {
        self.bits >> SLICES_SHIFT
    }

    pub fn index(self) -> u32 {
        self.bits % (1 << SLICES_SHIFT) / SIDE_BIT * self.slices() + self.slice()
    }

    pub fn event(self) -> u32 {
        (self.bits % (1 << SLICES_SHIFT)) >> PLACE_BITS
    }

    /// The number within the event.
    pub fn number(self) -> u32 {
        self.place() / SIDE_BIT * self.slices() + self.slice()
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

    pub fn shares_side_with(self, other: Sector) -> bool {
        (self.bits ^ other.bits) & SIDE_BIT == 0
    }

    /// The sector that faces this one across the central electrode.
    pub fn opposite(self) -> Sector {
        Sector { bits: self.bits ^ SIDE_BIT }
    }

    /// `slice` may be up to a turn too high.
    fn at_slice(self, slice: u32) -> Sector {
        let slice = if slice < self.slices() { slice } else { slice - self.slices() };
        Sector { bits: (self.bits & !SLICE_MASK) | slice }
    }

    /// The next sector on the same side, toward positive or negative y.
    pub fn neighbour(self, toward_positive_y: bool) -> Sector {
        self.at_slice(self.slice() + if toward_positive_y { 1 } else { self.slices() - 1 })
    }

    /// The angle of its frame in the common one, whose x axis is the first edge of sector 0.
    pub fn angle(self) -> f32 {
        (self.slice() as f32 + 0.5) * TAU / self.slices() as f32
    }

    /// The sine and cosine of that.
    pub fn turn(self) -> (f32, f32) {
        self.angle().sin_cos()
    }

    /// The sector on the same side that holds an azimuth of the common frame, from −π to π.
    pub fn at_azimuth(self, azimuth: f32) -> Sector {
        self.at_slice(((azimuth / TAU + 1.0) * self.slices() as f32) as u32)
    }

    /// Where a cluster appears along z, less where it is, if its collision came after the trigger by `delay` cm of drift.
    pub fn z_shift(self, delay: f32) -> f32 {
        -self.side() * delay
    }
}

/// The (event, sector) pairs that one launch works on.
#[derive(Clone, Copy, Debug, Data)]
pub struct SectorRange {
    pub first: u32,
    pub count: u32,
    pub slices: u32,
}

#[device]
impl SectorRange {
    pub fn len(self) -> usize {
        self.count as usize
    }

    pub fn sector(self, offset: usize) -> Sector {
        Sector::new(self.first + offset as u32, self.slices)
    }
}

/// A pad row, in cm.
#[derive(Clone, Copy, Debug, Data)]
#[repr(align(16))]
pub struct RowPlane {
    /// The radius, if the row is curved.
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

/// What every kernel that follows a track needs to know.
#[derive(Clone, Copy, Debug, Data)]
pub struct Conditions {
    /// A track's curvature in 1/cm is this times its q/pT.
    pub bend: f32,
    pub shape: Shape,
    /// How far electrons drift between the trigger and the collision, in cm.
    pub delay: f32,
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
    pub fn new(geometry: &Geometry, bz_kg: f32, settings: &Settings) -> Self {
        Self {
            bend: -CURVATURE_PER_KG * if bz_kg.abs() < MIN_FIELD_KG { 0.0 } else { bz_kg },
            shape: Shape::new(geometry),
            delay: settings.collision_time_us * geometry.drift_velocity_cm_per_us(),
            is_continuous: false,
            frames: settings.frames,
            seeding: settings.seeding,
            field: settings.field,
            variances: Variances::new(&settings.errors, &Shape::new(geometry)),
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
        let neighbours = |index| [false, true].map(|up| Sector::new(index, 18).neighbour(up).index());
        assert_eq!(neighbours(0), [17, 1]);
        assert_eq!(neighbours(35), [34, 18]);
        assert_eq!(neighbours(36 + 17), [36 + 16, 36]);
        assert_eq!([false, true].map(|up| Sector::new(127, MAX_SLICES).neighbour(up).index()), [126, 96]);
    }

    #[test]
    fn each_sector_is_turned_to_its_own_azimuth() {
        for index in 0..72 {
            let ((sin, cos), angle) =
                (Sector::new(index, 18).turn(), Geometry::run3().sector_angle(index as usize));
            assert!((sin - angle.sin()).abs() < 1e-6 && (cos - angle.cos()).abs() < 1e-6);
            assert_eq!(Sector::new(index, 18).neighbour(true).at_azimuth(sin.atan2(cos)).index(), index);
        }
    }

    #[test]
    fn facing_sectors_share_a_frame_and_differ_in_side() {
        for index in 0..72 {
            let (sector, opposite) = (Sector::new(index, 18), Sector::new(index, 18).opposite());
            assert!(sector.slice() == opposite.slice() && sector.slice() != sector.neighbour(true).slice());
            assert_eq!(sector.at_place(opposite.place()).index(), opposite.index());
            assert_eq!((sector.event(), sector.number()), (index / 36, index % 36));
            assert_eq!((opposite.event(), opposite.side()), (sector.event(), -sector.side()));
        }
    }
}
