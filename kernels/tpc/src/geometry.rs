//! The sectors and pad rows of the detector.

use std::f64::consts::PI;
use std::str::FromStr;

use crate::Error;
use crate::detector::RowPlane;

/// A run of equally spaced rows with one pad size. Each row holds as many pairs of pads as fit
/// between the sector's edges, less a margin for the chamber's frame. Lengths are in cm.
struct Region {
    rows: usize,
    first_x: f64,
    pad_height: f64,
    pad_width: f64,
    margin: f64,
}

const fn region(rows: usize, first_x: f64, pad_height: f64, pad_width: f64, margin: f64) -> Region {
    Region { rows, first_x, pad_height, pad_width, margin }
}

const RUN2: [Region; 3] = [
    region(63, 85.195, 0.75, 0.4, 1.42),
    region(64, 135.18, 1.0, 0.6, 1.19),
    region(32, 199.43, 1.5, 0.6, 1.165),
];

const RUN3: [Region; 9] = [
    region(17, 85.225, 0.75, 0.416, 1.21),
    region(15, 97.975, 0.75, 0.42, 1.19),
    region(16, 109.225, 0.75, 0.42, 1.14),
    region(15, 121.225, 0.75, 0.436, 1.155),
    region(34, 135.2, 1.0, 0.6, 1.038),
    region(16, 171.4, 1.2, 0.608, 1.1),
    region(14, 190.6, 1.2, 0.588, 1.1),
    region(13, 209.65, 1.5, 0.604, 1.1),
    region(12, 229.15, 1.5, 0.607, 1.1),
];

/// One row of pads: a plane of constant x in its sector's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PadRow {
    /// Distance of the plane from the beam line, in cm.
    pub x: f32,
    /// Number of pads.
    pub pads: u32,
    /// Size of a pad along y, in cm.
    pub pad_width: f32,
    /// Size of a pad along x, in cm.
    pub pad_height: f32,
}

impl PadRow {
    /// The pads cover |y| up to this, in cm.
    pub fn half_width(&self) -> f32 {
        0.5 * self.pads as f32 * self.pad_width
    }
}

/// The pad rows of the detector, which are the same in every sector.
///
/// Sectors 0 to 17 read out z > 0 and sectors 18 to 35 read out z < 0. A sector's frame is the
/// global one turned about z by [`Geometry::sector_angle`], so that x points outward.
///
/// ```
/// let geometry: isokern_tpc::Geometry = "run3".parse()?;
/// assert_eq!(geometry.rows().len(), 152);
/// # Ok::<(), isokern_tpc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    name: &'static str,
    rows: Vec<PadRow>,
}

impl Geometry {
    /// Number of sectors, on both sides together.
    pub const SECTORS: usize = 36;
    /// Distance from the central electrode to either end plate, in cm.
    pub const DRIFT_LENGTH_CM: f32 = 249.7;
    /// Speed of the drifting electrons, in cm/µs.
    pub const DRIFT_VELOCITY_CM_PER_US: f32 = 2.58;

    /// The wire chambers of LHC Runs 1 and 2, with 159 rows.
    pub fn run2() -> Self {
        Self::from_regions("run2", &RUN2)
    }

    /// The GEM chambers of LHC Run 3, with 152 rows.
    pub fn run3() -> Self {
        Self::from_regions("run3", &RUN3)
    }

    /// The name that [`str::parse`] accepts: `run2` or `run3`.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The rows, from the innermost outward.
    pub fn rows(&self) -> &[PadRow] {
        &self.rows
    }

    /// The first row of each of a sector's readout stacks. A stack is a run of rows with no gap between their pads.
    pub fn stack_starts(&self) -> Vec<u32> {
        let planes = RowPlane::all(self);
        let is_start = |&row: &u32| row == 0 || planes[row as usize].is_apart_from(&planes[row as usize - 1]);
        (0..planes.len() as u32).filter(is_start).collect()
    }

    /// The azimuth of a sector's x axis, in radians.
    pub fn sector_angle(sector: usize) -> f32 {
        (((sector % 18) as f64 + 0.5) * PI / 9.0) as f32
    }

    fn from_regions(name: &'static str, regions: &[Region]) -> Self {
        let row = |region: &Region, index: usize| {
            let x = region.first_x + index as f64 * region.pad_height;
            let pairs = (x * (PI / 18.0).tan() - region.margin) / region.pad_width;
            PadRow {
                x: x as f32,
                pads: 2 * pairs as u32,
                pad_width: region.pad_width as f32,
                pad_height: region.pad_height as f32,
            }
        };
        Self { name, rows: regions.iter().flat_map(|r| (0..r.rows).map(move |i| row(r, i))).collect() }
    }
}

impl FromStr for Geometry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "run2" => Ok(Self::run2()),
            "run3" => Ok(Self::run3()),
            _ => Err(Error::UnknownGeometry(name.to_owned())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pads(geometry: &Geometry) -> usize {
        Geometry::SECTORS * geometry.rows().iter().map(|row| row.pads as usize).sum::<usize>()
    }

    #[test]
    fn the_detectors_have_their_known_numbers_of_channels() {
        assert_eq!((Geometry::run2().rows().len(), pads(&Geometry::run2())), (159, 557_568));
        assert_eq!((Geometry::run3().rows().len(), pads(&Geometry::run3())), (152, 524_160));
    }

    #[test]
    fn the_stacks_are_the_chambers() {
        assert_eq!(Geometry::run2().stack_starts(), [0, 63]);
        assert_eq!(Geometry::run3().stack_starts(), [0, 63, 97, 127]);
    }

    #[test]
    fn rows_ascend_and_stay_inside_their_sector() {
        for geometry in [Geometry::run2(), Geometry::run3()] {
            assert!(geometry.rows().is_sorted_by(|a, b| a.x < b.x));
            assert!(geometry.rows().iter().all(|row| row.half_width() < row.x * 10f32.to_radians().tan()));
        }
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        let message = "run4".parse::<Geometry>().unwrap_err().to_string();
        assert!(message.contains("run4") && message.contains("run2 or run3"), "{message}");
    }
}
