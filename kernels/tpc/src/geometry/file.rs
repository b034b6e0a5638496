//! A geometry as TOML has it, and its limits.

use serde::Deserialize;

use crate::detector::{MAX_ROWS, MAX_SLICES};
use crate::{Error, Result};

/// Fewer rows make no track that can be told from chance.
const MIN_ROWS: u64 = 16;
/// In wider sectors even a straight track is too steep at the edges.
const MIN_SLICES: u32 = 6;
const MAX_NAME: usize = 40;
const MAX_LAYERS: usize = 64;
/// No radius or drift is longer, in cm.
pub(super) const MAX_CM: f64 = 500.0;

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    #[serde(default = "custom")]
    pub name: String,
    pub sides: u32,
    pub sectors_per_side: u32,
    pub first_sector_deg: Option<f64>,
    pub drift_length_cm: f32,
    pub drift_velocity_cm_per_us: f32,
    pub collision_spread_cm: f32,
    pub row_shape: RowShape,
    pub rows: Vec<RowGroup>,
    #[serde(default)]
    pub layers: Vec<Layer>,
    pub gas: Gas,
    pub resolution: Resolution,
}

fn custom() -> String {
    "custom".into()
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum RowShape {
    Planes,
    Cylinders,
}

/// Equally spaced rows with one size of pad.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RowGroup {
    #[serde(default)]
    pub stack: u32,
    pub count: u32,
    pub first_cm: f64,
    pub pitch_cm: Option<f64>,
    pub pad_height_cm: f64,
    pub pad_width_cm: f64,
    pub margin_cm: Option<f64>,
    pub pads: Option<u32>,
}

/// A thin cylinder of matter between the beam line and the rows.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Layer {
    pub radius_cm: f64,
    pub radiation_lengths: f64,
    pub grams_per_cm2: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Gas {
    pub density_g_per_cm3: f32,
    pub radiation_length_cm: f32,
    pub excitation_ev: f64,
}

/// The terms of [`ErrorSettings`](crate::settings::ErrorSettings) that belong to the chamber.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Resolution {
    pub floor_y_cm: f32,
    pub floor_z_cm: f32,
    pub diffusion_sqrt_cm: f32,
    pub angular_y: f32,
    pub angular_z: f32,
    #[serde(default)]
    pub edge_y_cm: f32,
}

pub(super) fn refuse(why: impl Into<String>) -> Error {
    Error::GeometryText(why.into())
}

pub(super) fn within<T: PartialOrd + std::fmt::Display>(
    name: &str,
    value: T,
    [min, max]: [T; 2],
) -> Result<()> {
    if value >= min && value <= max {
        return Ok(());
    }
    Err(refuse(format!("{name} is {value}, but it must be from {min} to {max}")))
}

impl Description {
    /// Checks each number by itself.
    pub fn read(text: &str) -> Result<Self> {
        let own: Self = toml::from_str(text).map_err(|error| refuse(error.to_string().trim_end()))?;
        let is_plain = |it: char| it.is_alphanumeric() || " ._-+".contains(it);
        if !(1..=MAX_NAME).contains(&own.name.chars().count()) || !own.name.chars().all(is_plain) {
            return Err(refuse(format!("name must be 1 to {MAX_NAME} letters, digits, spaces or . _ - +")));
        }
        within("sides", own.sides, [1, 2])?;
        within("sectors_per_side", own.sectors_per_side, [MIN_SLICES, MAX_SLICES])?;
        within("first_sector_deg", own.first_sector_deg.unwrap_or(0.0), [-360.0, 360.0])?;
        within("drift_length_cm", own.drift_length_cm, [5.0, MAX_CM as f32])?;
        within("drift_velocity_cm_per_us", own.drift_velocity_cm_per_us, [0.1, 20.0])?;
        within("collision_spread_cm", own.collision_spread_cm, [0.0, own.drift_length_cm])?;
        let count = own.rows.iter().map(|group| u64::from(group.count)).sum();
        within("the number of rows", count, [MIN_ROWS, MAX_ROWS as u64])?;
        (1..).zip(&own.rows).try_for_each(|(number, group)| group.check(number))?;
        own.check_matter()?;
        own.resolution.check().map(|()| own)
    }

    fn check_matter(&self) -> Result<()> {
        within("the number of layers", self.layers.len(), [0, MAX_LAYERS])?;
        for (number, layer) in (1..).zip(&self.layers) {
            let name = |key| format!("{key} of layer {number}");
            within(&name("radius_cm"), layer.radius_cm, [0.1, self.rows[0].first_cm])?;
            within(&name("radiation_lengths"), layer.radiation_lengths, [0.0, 0.5])?;
            within(&name("grams_per_cm2"), layer.grams_per_cm2, [0.0, 20.0])?;
        }
        within("gas.density_g_per_cm3", self.gas.density_g_per_cm3, [0.0, 0.1])?;
        within("gas.radiation_length_cm", self.gas.radiation_length_cm, [100.0, 1e9])?;
        within("gas.excitation_ev", self.gas.excitation_ev, [10.0, 1000.0])
    }
}

impl RowGroup {
    pub fn pitch_cm(&self) -> f64 {
        self.pitch_cm.unwrap_or(self.pad_height_cm)
    }

    fn check(&self, number: u32) -> Result<()> {
        let name = |key| format!("{key} of group {number} of the rows");
        within(&name("count"), self.count, [1, MAX_ROWS as u32])?;
        within(&name("first_cm"), self.first_cm, [5.0, MAX_CM])?;
        within(&name("pad_height_cm"), self.pad_height_cm, [0.05, 10.0])?;
        within(&name("pitch_cm"), self.pitch_cm(), [self.pad_height_cm, 20.0])?;
        within(&name("pad_width_cm"), self.pad_width_cm, [0.005, 3.0])?;
        within(&name("margin_cm"), self.margin_cm.unwrap_or(0.0), [0.0, 50.0])?;
        if self.margin_cm.is_some() == self.pads.is_some() {
            return Err(refuse(format!("group {number} of the rows needs either margin_cm or pads")));
        }
        Ok(())
    }
}

impl Resolution {
    fn check(&self) -> Result<()> {
        within("resolution.floor_y_cm", self.floor_y_cm, [0.001, 1.0])?;
        within("resolution.floor_z_cm", self.floor_z_cm, [0.001, 1.0])?;
        within("resolution.diffusion_sqrt_cm", self.diffusion_sqrt_cm, [0.0, 0.1])?;
        within("resolution.angular_y", self.angular_y, [0.0, 1.0])?;
        within("resolution.angular_z", self.angular_z, [0.0, 1.0])?;
        within("resolution.edge_y_cm", self.edge_y_cm, [0.0, 3.0])
    }
}
