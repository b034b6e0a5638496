//! The files that describe a chamber's state.

use std::path::Path;

use anyhow::{Context, Result};
use isokern_tpc::Geometry;
use isokern_tpc::calibration::{Calibration, DistortionNode, Distortions};

use super::read_text;
use super::table::Table;

pub fn read_calibration(path: &Path, geometry: &Geometry) -> Result<Calibration> {
    let read = || -> Result<_> { Ok(Calibration::from_toml(geometry, &read_text(path)?)?) };
    read().with_context(|| path.display().to_string())
}

pub fn read_distortions(path: &Path, geometry: &Geometry) -> Result<Distortions> {
    let names = ["r", "phi", "z", "dr", "r_dphi", "dz"];
    let nodes = Table::map_rows(path, names, |row, [r, phi, z, dr, r_dphi, dz]| {
        Ok(DistortionNode {
            position: [row.real(r)?, row.real(phi)?, row.real(z)?],
            displacement: [row.real(dr)?, row.real(r_dphi)?, row.real(dz)?],
        })
    })?;
    let map = Distortions::new(&Vec::from_iter(nodes)).and_then(|map| map.check(geometry).map(|()| map));
    map.with_context(|| path.display().to_string())
}
