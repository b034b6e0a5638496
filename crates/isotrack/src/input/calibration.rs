//! The files that describe a chamber's state.

use std::path::Path;

use anyhow::{Context, Result};
use clap::ValueEnum;
use isokern_tpc::Geometry;
use isokern_tpc::calibration::{Calibration, DistortionNode, Distortions};

use super::clusters::{LengthUnit, Unit};
use super::read_text;
use super::table::Table;

/// How many of each make a radian.
const ANGLES: [(&str, f64); 2] = [("rad", 1.0), ("deg", 1f64.to_degrees())];

pub fn read_calibration(path: &Path, geometry: &Geometry) -> Result<Calibration> {
    let read = || -> Result<_> { Ok(Calibration::from_toml(geometry, &read_text(path)?)?) };
    read().with_context(|| path.display().to_string())
}

pub fn read_distortions(path: &Path, geometry: &Geometry) -> Result<Distortions> {
    let names = ["r", "phi", "z", "dr", "r_dphi", "dz"];
    let table = Table::open(path, &names, None)?;
    let find = |name| -> Result<_> {
        let column = table
            .column(name, name)?
            .ok_or_else(|| table.lacks(name, &format!("must have {}", names.join(","))))?;
        let heading = table.heading(column);
        let per_standard = match heading.unit.as_deref() {
            None => Some(1.0),
            Some(unit) if name == "phi" => {
                ANGLES.iter().find(|it| it.0.eq_ignore_ascii_case(unit)).map(|it| it.1)
            }
            Some(unit) => LengthUnit::from_str(unit, true).ok().map(Unit::per_standard),
        };
        Ok((
            column,
            per_standard.with_context(|| {
                format!("{}: the unit of \"{}\" is not known", table.name(), heading.text)
            })?,
        ))
    };
    let (columns, scales): (Vec<_>, Vec<_>) = names.into_iter().map(find).collect::<Result<_>>()?;
    let parts = table.fold(&columns, None, |nodes: &mut Vec<_>, row| {
        let value = |at: usize| row.real(columns[at]).map(|value| value / scales[at]);
        let (position, displacement) = ([value(0)?, value(1)?, value(2)?], [value(3)?, value(4)?, value(5)?]);
        nodes.push(DistortionNode { position, displacement });
        Ok(())
    })?;
    let map = Distortions::new(&parts.concat()).and_then(|map| map.check(geometry).map(|()| map));
    map.with_context(|| path.display().to_string())
}
