//! The tracker's input.

use crate::{ClusterFault, Geometry};

/// Distortion corrections move a cluster by about a centimetre; much more means the wrong geometry or frame.
const MAX_OFFSET_CM: f32 = 5.0;

/// A measured point, in the frame of its sector.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cluster {
    /// The caller's name for the cluster, unique within its event.
    pub hit_id: u32,
    /// The sector, counted from 0.
    pub sector: u32,
    /// The pad row, counted from the innermost.
    pub row: u32,
    /// Distance from the beam line along the sector's axis, in cm. It may lie a little off the row.
    pub x: f32,
    /// Position along the row, in cm.
    pub y: f32,
    /// Position along the beam, in cm. It means nothing if there is a time.
    pub z: f32,
    /// In continuous readout, when the cluster reached the pads, in µs: its collision's time plus its drift time.
    pub time: Option<f64>,
    /// Total charge in ADC counts, where it was recorded. It gives dE/dx, and so the mass in the fit.
    pub charge: Option<f32>,
}

impl Cluster {
    /// A cluster without a charge.
    pub fn new(hit_id: u32, sector: u32, row: u32, [x, y, z]: [f32; 3]) -> Self {
        Self { hit_id, sector, row, x, y, z, time: None, charge: None }
    }

    /// A cluster of a time frame, without a charge.
    pub fn at_time(hit_id: u32, sector: u32, row: u32, [x, y]: [f32; 2], time: f64) -> Self {
        Self { time: Some(time), ..Self::new(hit_id, sector, row, [x, y, 0.0]) }
    }

    /// The same cluster with a charge.
    #[must_use]
    pub fn with_charge(self, charge: f32) -> Self {
        Self { charge: Some(charge), ..self }
    }

    /// Checks that the cluster can have come from this detector.
    #[inline]
    pub fn check(&self, geometry: &Geometry) -> Result<(), ClusterFault> {
        if self.sector as usize >= geometry.sectors() {
            return Err(ClusterFault::NoSuchSector { sector: self.sector, last: geometry.sectors() - 1 });
        }
        let rows = geometry.rows();
        let Some(row) = rows.get(self.row as usize) else {
            return Err(ClusterFault::NoSuchRow { row: self.row, rows: rows.len() });
        };
        let reach = row.half_width() + MAX_OFFSET_CM;
        let x = row.x_at(if self.y.abs() <= reach { self.y } else { 0.0 });
        check_range("x", self.x, x - MAX_OFFSET_CM, x + MAX_OFFSET_CM)?;
        check_range("y", self.y, -reach, reach)?;
        // Clusters of collisions before or after the trigger appear up to one drift length out of place.
        let most = 2.0 * geometry.drift_length_cm();
        check_range("z", self.z, -most, most)?;
        if let Some(time) = self.time.filter(|time| !time.is_finite()) {
            return Err(ClusterFault::BadTime(time));
        }
        match self.charge {
            Some(charge) if !(charge.is_finite() && charge >= 0.0) => Err(ClusterFault::BadCharge(charge)),
            _ => Ok(()),
        }
    }
}

#[inline]
fn check_range(axis: &'static str, value: f32, min: f32, max: f32) -> Result<(), ClusterFault> {
    if (min..=max).contains(&value) {
        Ok(())
    } else {
        Err(ClusterFault::OutOfRange { axis, value, min, max })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_is_named() {
        let geometry = Geometry::run3();
        let good = Cluster::new(7, 35, 0, [85.9, -13.0, 4.0]).with_charge(50.0);
        assert_eq!(good.check(&geometry), Ok(()));
        for (cluster, expected) in [
            (Cluster { sector: 36, ..good }, "sector 36"),
            (Cluster { row: 152, ..good }, "row 152"),
            (Cluster { x: 135.0, ..good }, "x is 135"),
            (Cluster { y: f32::NAN, ..good }, "y is NaN"),
            (Cluster { z: f32::INFINITY, ..good }, "z is inf"),
            (good.with_charge(-1.0), "charge is -1"),
        ] {
            let message = cluster.check(&geometry).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
