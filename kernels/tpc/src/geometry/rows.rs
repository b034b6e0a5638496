//! The pad rows.

use std::f64::consts::PI;

use isokern::maths::double;

use super::file::{Description, MAX_CM, RowShape, refuse, within};
use crate::Result;

/// Rounding may make neighbouring rows, or a row and its sector's edge, overlap by this much, in cm.
const SLACK_CM: f64 = 0.02;

/// One row of pads: a plane of constant x in its sector's frame, or a piece of a cylinder round the beam line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PadRow {
    /// Distance of the plane or cylinder from the beam line, in cm.
    pub x: f32,
    /// Number of pads.
    pub pads: u32,
    /// Size of a pad along the row, in cm.
    pub pad_width: f32,
    /// Size of a pad across the row, in cm.
    pub pad_height: f32,
    /// Its readout stack, counted outward from 0.
    pub stack: u32,
    is_curved: bool,
    half_width: f32,
}

impl PadRow {
    /// The pads cover |y| up to this, in cm.
    pub fn half_width(&self) -> f32 {
        self.half_width
    }

    /// The x of its middle line at this y.
    pub fn x_at(&self, y: f32) -> f32 {
        if self.is_curved { (self.x * self.x - y * y).max(0.0).sqrt() } else { self.x }
    }
}

/// A group with a margin has as many pairs of pads in each row as fit between the sector's edges, less that.
pub(super) fn lay_out(description: &Description) -> Result<Vec<PadRow>> {
    let (is_curved, half_angle) =
        (description.row_shape == RowShape::Cylinders, PI / f64::from(description.sectors_per_side));
    let reach = if is_curved { half_angle } else { double::tan(half_angle) };
    let mut rows = Vec::<PadRow>::new();
    for (number, group) in (1..).zip(&description.rows) {
        let stacks = rows.last().map_or([0, 0], |row| [row.stack, row.stack + 1]);
        within(&format!("stack of group {number} of the rows"), group.stack, stacks)?;
        let start = group.first_cm - 0.5 * group.pad_height_cm + SLACK_CM;
        if let Some(row) = rows.last().filter(|row| f64::from(row.x + 0.5 * row.pad_height) > start) {
            let cause =
                format!("group {number} of the rows must start beyond the pads of the row at {} cm", row.x);
            return Err(refuse(cause));
        }
        for index in 0..group.count {
            let x = group.first_cm + f64::from(index) * group.pitch_cm();
            within(&format!("the distance of row {} in cm", rows.len()), x, [0.0, MAX_CM])?;
            let pairs = (x * reach - group.margin_cm.unwrap_or(0.0)) / group.pad_width_cm;
            let (pads, pad_width) = (group.pads.unwrap_or(2 * pairs as u32), group.pad_width_cm as f32);
            let most = 2.0 * (x * reach + SLACK_CM) / group.pad_width_cm;
            within(&format!("the number of pads of row {}", rows.len()), pads, [2, most as u32])?;
            let half = 0.5 * pads as f32 * pad_width;
            let half_width = if is_curved { (x * double::sin(f64::from(half) / x)) as f32 } else { half };
            let (x, pad_height, stack) = (x as f32, group.pad_height_cm as f32, group.stack);
            rows.push(PadRow { x, pads, pad_width, pad_height, stack, is_curved, half_width });
        }
    }
    Ok(rows)
}
