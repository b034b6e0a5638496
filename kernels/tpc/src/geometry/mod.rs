//! A time projection chamber: its sectors, rows, drift and matter.

mod file;
mod rows;

use std::f64::consts::TAU;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use isokern::maths::double;

use self::file::{Description, RowShape};
pub(crate) use self::file::{Gas, Layer, Resolution};
pub use self::rows::PadRow;
use crate::{Error, Result};

static BUILT_IN: LazyLock<[Geometry; 4]> = LazyLock::new(|| {
    [
        include_str!("run3.toml"),
        include_str!("run2.toml"),
        include_str!("star.toml"),
        include_str!("sphenix.toml"),
    ]
    .map(|text| Geometry::from_toml(text).expect("the built-in files are valid"))
});

/// A chamber, whose sectors all have the same rows.
///
/// The first [`sectors_per_side`](Self::sectors_per_side) sectors read out z > 0, and any others z < 0. A sector's frame is
/// the global one turned about z by [`sector_angle`](Self::sector_angle), so that x points outward.
///
/// ```
/// let geometry: isokern_tpc::Geometry = "run3".parse()?;
/// assert_eq!(geometry.rows().len(), 152);
/// # Ok::<(), isokern_tpc::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Geometry(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    text: String,
    description: Description,
    rows: Vec<PadRow>,
    /// The sine and cosine of the angle of each sector of one side.
    turns: Vec<(f64, f64)>,
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        self.0.description == other.0.description
    }
}

impl Geometry {
    /// ALICE's wire chambers of LHC Runs 1 and 2, with 159 rows.
    pub fn run2() -> Self {
        BUILT_IN[1].clone()
    }

    /// ALICE's GEM chambers of LHC Run 3, with 152 rows.
    pub fn run3() -> Self {
        BUILT_IN[0].clone()
    }

    /// Those whose names [`str::parse`] accepts: `run3`, `run2`, `star` and `sphenix`.
    pub fn built_in() -> &'static [Self] {
        &*BUILT_IN
    }

    /// Reads and checks a description. Those of the built-in geometries are examples.
    pub fn from_toml(text: &str) -> Result<Self> {
        let description = Description::read(text)?;
        let rows = rows::lay_out(&description)?;
        let angles = (0..description.sectors_per_side as usize).map(|sector| angle(&description, sector));
        let turns = angles.map(|it| (double::sin(it.into()), double::cos(it.into()))).collect();
        Ok(Self(Arc::new(Parts { text: text.into(), description, rows, turns })))
    }

    /// The text that it was read from.
    pub fn toml(&self) -> &str {
        &self.0.text
    }

    /// What its description calls it.
    pub fn name(&self) -> &str {
        &self.0.description.name
    }

    /// The rows, from the innermost outward.
    pub fn rows(&self) -> &[PadRow] {
        &self.0.rows
    }

    /// Whether the rows lie on cylinders, and not on planes.
    pub fn is_curved(&self) -> bool {
        self.0.description.row_shape == RowShape::Cylinders
    }

    /// What a point of a sector's frame has in place of a row's `x`: its x, or on cylinders its radius.
    pub fn depth(&self, [x, y]: [f32; 2]) -> f32 {
        if self.is_curved() { (x * x + y * y).sqrt().copysign(x) } else { x }
    }

    /// The first row of each of a sector's readout stacks.
    pub fn stack_starts(&self) -> Vec<u32> {
        let rows = self.rows();
        let is_start = |&row: &usize| row == 0 || rows[row].stack != rows[row - 1].stack;
        (0..rows.len()).filter(is_start).map(|row| row as u32).collect()
    }

    /// On both sides together.
    pub fn sectors(&self) -> usize {
        self.0.description.sides as usize * self.sectors_per_side()
    }

    /// Round the beam line.
    pub fn sectors_per_side(&self) -> usize {
        self.0.turns.len()
    }

    /// Whether it is read out at both ends.
    pub fn has_two_sides(&self) -> bool {
        self.0.description.sides == 2
    }

    /// The sectors that kernels count, for which a chamber with one side has another that is empty.
    pub(crate) fn slots(&self) -> usize {
        2 * self.sectors_per_side()
    }

    /// The sign of z in a sector.
    pub fn side(&self, sector: u32) -> f32 {
        if (sector as usize) < self.sectors_per_side() { 1.0 } else { -1.0 }
    }

    /// Distance from the electrode at z = 0 to an end plate, in cm.
    pub fn drift_length_cm(&self) -> f32 {
        self.0.description.drift_length_cm
    }

    /// The nominal speed of the drifting electrons, in cm/µs.
    pub fn drift_velocity_cm_per_us(&self) -> f32 {
        self.0.description.drift_velocity_cm_per_us
    }

    /// The rms of the collisions' z about 0, in cm.
    pub fn collision_spread_cm(&self) -> f32 {
        self.0.description.collision_spread_cm
    }

    /// The azimuth of a sector's x axis, in radians.
    pub fn sector_angle(&self, sector: usize) -> f32 {
        angle(&self.0.description, sector)
    }

    /// The sector that reads out a global position.
    pub fn sector_at(&self, [x, y, z]: [f64; 3]) -> u32 {
        let count = self.sectors_per_side();
        let turns = (double::atan2(y, x) - first_edge(&self.0.description)).rem_euclid(TAU) / TAU;
        let slice = (turns * count as f64) as usize % count;
        (if z < 0.0 && self.sectors() > count { slice + count } else { slice }) as u32
    }

    /// A global x and y in a sector's frame.
    pub fn to_sector(&self, sector: u32, [x, y]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.0.turns[sector as usize % self.sectors_per_side()];
        [x * cos + y * sin, y * cos - x * sin]
    }

    /// The reverse of [`to_sector`](Self::to_sector).
    pub fn to_global(&self, sector: u32, [x, y]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.0.turns[sector as usize % self.sectors_per_side()];
        [x * cos - y * sin, y * cos + x * sin]
    }

    /// The azimuth at which sector 0 starts.
    pub(crate) fn first_edge(&self) -> f64 {
        first_edge(&self.0.description)
    }

    pub(crate) fn layers(&self) -> &[Layer] {
        &self.0.description.layers
    }

    pub(crate) fn gas(&self) -> Gas {
        self.0.description.gas
    }

    pub(crate) fn resolution(&self) -> Resolution {
        self.0.description.resolution
    }
}

fn first_edge(description: &Description) -> f64 {
    let half = 180.0 / f64::from(description.sectors_per_side);
    description.first_sector_deg.map_or(0.0, |axis| (axis - half).to_radians())
}

fn angle(description: &Description, sector: usize) -> f32 {
    let count = description.sectors_per_side as usize;
    (first_edge(description) + ((sector % count) as f64 + 0.5) * TAU / count as f64) as f32
}

impl FromStr for Geometry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::built_in().iter().find(|it| it.name() == name);
        known.cloned().ok_or_else(|| Error::UnknownGeometry(name.to_owned()))
    }
}

#[cfg(test)]
mod tests;
