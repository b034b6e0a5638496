//! The file of clusters that `reconstruct` takes.

use std::path::Path;

use anyhow::{Error, Result, ensure};
use isokern::Device;
use isokern_tpc::{Cluster, ClusterFault, Clusters, Geometry};

use super::plausibility;
use super::table::Table;

const COLUMNS: [&str; 6] = ["hit_id", "sector", "row", "x", "y", "z"];

/// The clusters of one event, with the text that they came from, so that a fault can be traced to its line.
pub struct ClusterFile<'a> {
    table: Table,
    clusters: Vec<Cluster>,
    geometry: &'a Geometry,
}

impl<'a> ClusterFile<'a> {
    pub fn read(path: &Path, geometry: &'a Geometry) -> Result<Self> {
        let table = Table::open(path, &COLUMNS)?;
        let file = Self { clusters: parse(&table)?, table, geometry };
        if let Some((index, cause)) = plausibility::diagnose(&file.clusters, geometry) {
            return Err(file.table.error_at(file.table.line_of_row(index), cause));
        }
        if !file.table.ends_in_line_break() {
            eprintln!("warning: {} does not end in a line break, so it may be truncated", file.table.name());
        }
        Ok(file)
    }

    /// Checks each cluster, and groups them for the tracker in memory that the first working device pins.
    pub fn into_clusters(self, devices: &[Device]) -> Result<Clusters> {
        let pin = |device| Clusters::new(device, self.geometry, &self.clusters);
        let mut clusters = pin(&devices[0]);
        for device in &devices[1..] {
            if let Err(isokern_tpc::Error::Device(_)) = clusters {
                clusters = pin(device);
            }
        }
        clusters.map_err(|error| match error {
            isokern_tpc::Error::Cluster { index, fault, .. } => self.locate(index, &fault),
            other => isokern_chain::Error::from(other).into(),
        })
    }

    fn locate(&self, index: usize, fault: &ClusterFault) -> Error {
        let line = self.table.line_of_row(index);
        if let ClusterFault::DuplicateId(hit_id) = *fault
            && let Some(first) = self.clusters.iter().position(|cluster| cluster.hit_id == hit_id)
        {
            return self
                .table
                .error_at(line, format!("{fault}, first in line {}", self.table.line_of_row(first)));
        }
        self.table.error_at(line, fault)
    }
}

fn parse(table: &Table) -> Result<Vec<Cluster>> {
    let time = table.optional_column("time")?;
    if time.is_some() && table.optional_column("z")?.is_some() {
        return Err(table.error_in_header(
            "there is both z, for a triggered event, and time, for continuous readout: keep one",
        ));
    }
    let [hit_id, sector, pad_row, x, y, depth] =
        table.columns(COLUMNS.map(|name| if name == "z" && time.is_some() { "time" } else { name }))?;
    let (charge, event) = (table.optional_column("charge")?, table.optional_column("event")?);

    let (mut clusters, mut first_event) = (Vec::new(), None);
    table.for_each_row(|row| {
        if let Some(event) = event.map(|column| row.text(column)) {
            let first = first_event.get_or_insert_with(|| event.to_owned());
            ensure!(event == first, "event {event} follows event {first}, but a file must hold one event");
        }
        let (x, y, depth) = (row.real(x)? as f32, row.real(y)? as f32, row.real(depth)?);
        let (hit_id, sector, pad_row) = (row.whole(hit_id)?, row.whole(sector)?, row.whole(pad_row)?);
        let cluster = match time {
            Some(_) => Cluster::at_time(hit_id, sector, pad_row, [x, y], depth),
            None => Cluster::new(hit_id, sector, pad_row, [x, y, depth as f32]),
        };
        clusters.push(match charge.filter(|&column| !row.text(column).is_empty()) {
            Some(column) => cluster.with_charge(row.real(column)? as f32),
            None => cluster,
        });
        Ok(())
    })?;
    Ok(clusters)
}
