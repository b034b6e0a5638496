//! What is known of one chamber's state: its drift velocity, its stacks' shifts, its dead regions and its distortions.
//!
//! Clusters are never moved, because in a time frame their z is unknown until a track takes them. Instead, kernels look up
//! where a track's cluster would appear.

mod distortions;
mod fit;
pub(crate) mod response;
mod seams;

use std::collections::HashSet;

use serde::{Deserialize, Deserializer, Serialize};

pub use self::distortions::{DistortionNode, Distortions};
pub use self::fit::{Calibrator, Improved};
use crate::{Error, Geometry, Result};

/// No stack is further out of place than this, in cm.
const MAX_STACK_SHIFT_CM: f32 = 5.0;
/// The drift velocity is within this share of the nominal one.
const MAX_DRIFT_ERROR: f32 = 0.05;

/// How a chamber differs from its [`Geometry`]. By default it does not.
///
/// ```
/// use isokern_tpc::calibration::Calibration;
/// use isokern_tpc::{Geometry, Settings, Tracker};
///
/// let geometry = Geometry::run3();
/// let calibration = Calibration::from_toml(&geometry, "drift_velocity_cm_per_us = 2.6")?;
/// let tracker = Tracker::new(&geometry, 5.0, &Settings::new(&geometry))?.calibrated(&calibration)?;
/// # Ok::<(), isokern_tpc::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Calibration {
    /// The true one. The clusters' z is taken to have been made with [the nominal one](Geometry::drift_velocity_cm_per_us).
    pub drift_velocity_cm_per_us: Option<f32>,
    /// Those that are not listed are in place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stacks: Vec<StackShift>,
    /// Where a track need not leave clusters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dead: Vec<DeadRegion>,
    /// They are no part of the TOML.
    #[serde(skip)]
    pub distortions: Option<Distortions>,
}

/// Where the clusters of one readout stack appear, less where they are, in their sector's frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StackShift {
    /// Counted from 0.
    pub sector: u32,
    /// Its place among [`Geometry::stack_starts`].
    pub stack: u32,
    /// Along the rows.
    #[serde(default)]
    pub y_cm: f32,
    /// Along the beam.
    #[serde(default)]
    pub z_cm: f32,
}

/// Pads that record nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeadRegion {
    /// Counted from 0.
    pub sector: u32,
    /// The first and the last.
    #[serde(deserialize_with = "pair")]
    pub rows: [u32; 2],
    /// Where along the rows it starts and ends; `None` for all of them.
    #[serde(default, deserialize_with = "some_pair")]
    pub y_cm: Option<[f32; 2]>,
}

/// The TOML reader would pass over a third value.
fn pair<'a, D: Deserializer<'a>, T: Deserialize<'a>>(reader: D) -> Result<[T; 2], D::Error> {
    let too_many = |_| serde::de::Error::custom("give two values: the first and the last");
    Vec::deserialize(reader)?.try_into().map_err(too_many)
}

fn some_pair<'a, D: Deserializer<'a>>(reader: D) -> Result<Option<[f32; 2]>, D::Error> {
    pair(reader).map(Some)
}

impl Calibration {
    /// Reads and checks it.
    pub fn from_toml(geometry: &Geometry, text: &str) -> Result<Self> {
        let calibration: Self = toml::from_str(text).map_err(|error| refuse(error.to_string().trim_end()))?;
        calibration.check(geometry).map(|()| calibration)
    }

    /// All but the distortions, as [`from_toml`](Self::from_toml) reads it.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a calibration is tables of numbers")
    }

    pub(crate) fn check(&self, geometry: &Geometry) -> Result<()> {
        let (nominal, last_sector) = (geometry.drift_velocity_cm_per_us(), geometry.sectors() as u32 - 1);
        let velocities = [1.0 - MAX_DRIFT_ERROR, 1.0 + MAX_DRIFT_ERROR].map(|factor| factor * nominal);
        within("drift_velocity_cm_per_us", self.drift_velocity_cm_per_us.unwrap_or(nominal), velocities)?;

        let mut seen = HashSet::new();
        for &StackShift { sector, stack, y_cm, z_cm } in &self.stacks {
            within("a stack's sector", sector, [0, last_sector])?;
            let name = |key| format!("{key} of sector {sector}");
            within(&name("a stack".into()), stack, [0, geometry.stack_starts().len() as u32 - 1])?;
            for (key, shift) in [("y_cm", y_cm), ("z_cm", z_cm)] {
                within(
                    &name(format!("{key} of stack {stack}")),
                    shift,
                    [-MAX_STACK_SHIFT_CM, MAX_STACK_SHIFT_CM],
                )?;
            }
            if !seen.insert((sector, stack)) {
                return Err(refuse(format!("stack {stack} of sector {sector} is listed twice")));
            }
        }

        let rows = geometry.rows();
        for &DeadRegion { sector, rows: [first, last], y_cm } in &self.dead {
            within("a dead region's sector", sector, [0, last_sector])?;
            let name = |key| format!("{key} of a dead region of sector {sector}");
            within(&name("the first row"), first, [0, rows.len() as u32 - 1])?;
            within(&name("the last row"), last, [first, rows.len() as u32 - 1])?;
            if let Some([from, to]) = y_cm {
                let reach = rows[rows.len() - 1].half_width().ceil() + MAX_STACK_SHIFT_CM;
                within(&name("the first y_cm"), from, [-reach, reach])?;
                within(&name("the second y_cm"), to, [from, reach])?;
            }
        }
        self.distortions.as_ref().map_or(Ok(()), |map| map.check(geometry))
    }

    /// By how much of its drift a cluster appears too near the pads.
    fn drift_excess(&self, geometry: &Geometry) -> f32 {
        self.drift_velocity_cm_per_us
            .map_or(0.0, |velocity| 1.0 - geometry.drift_velocity_cm_per_us() / velocity)
    }

    /// The y and z of each stack of each sector.
    fn stack_shifts(&self, geometry: &Geometry) -> Vec<[f32; 2]> {
        let per_sector = geometry.stack_starts().len();
        let mut all = vec![[0.0; 2]; geometry.slots() * per_sector];
        for shift in &self.stacks {
            all[shift.sector as usize * per_sector + shift.stack as usize] = [shift.y_cm, shift.z_cm];
        }
        all
    }
}

fn refuse(why: impl Into<String>) -> Error {
    Error::Calibration(why.into())
}

fn within<T: PartialOrd + std::fmt::Display>(name: &str, value: T, [min, max]: [T; 2]) -> Result<()> {
    if value >= min && value <= max {
        return Ok(());
    }
    Err(refuse(format!("{name} is {value}, but it must be from {min:.2} to {max:.2}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_reads_back_exactly() {
        let text = "\u{feff}drift_velocity_cm_per_us = 2.6\r\nstacks = [{ sector = 3, stack = 1, z_cm = -1 }]\r\n\
            [[dead]]\nsector = 35\nrows = [4, 4]\n[[dead]]\nsector = 0\nrows = [0, 151]\ny_cm = [-3, 0.1]";
        let calibration = Calibration::from_toml(&Geometry::run3(), text).unwrap();
        assert_eq!(calibration.stacks, [StackShift { sector: 3, stack: 1, y_cm: 0.0, z_cm: -1.0 }]);
        assert_eq!(Calibration::from_toml(&Geometry::run3(), &calibration.to_toml()).unwrap(), calibration);
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            ("drift_velocity = 2.6", "drift_velocity_cm_per_us"),
            ("drift_velocity_cm_per_us = 26", "is 26, but it must be from 2.45 to 2.71"),
            ("stacks = [{ sector = 1, stack = 4 }]", "a stack of sector 1 is 4, but it must be from 0 to 3"),
            ("stacks = [{ sector = 1, stack = 0, y_cm = nan }]", "y_cm of stack 0 of sector 1 is NaN"),
            ("stacks = [{ sector = 1, stack = 0 }, { sector = 1, stack = 0 }]", "listed twice"),
            ("dead = [{ sector = 36, rows = [0, 1] }]", "sector is 36"),
            ("dead = [{ sector = 2, rows = [9, 8] }]", "the last row of a dead region of sector 2 is 8"),
            ("dead = [{ sector = 2, rows = [1, 2, 3] }]", "give two values"),
            ("dead = [{ sector = 2, rows = [0, 0], y_cm = [4, -4] }]", "the second y_cm"),
        ] {
            let message = Calibration::from_toml(&Geometry::run3(), text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
