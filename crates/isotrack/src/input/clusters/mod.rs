//! The file of clusters that `reconstruct` takes.

mod alice;
mod columns;
mod frame;
mod layout;
mod plausibility;
mod rows;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Error, Result, bail};
use isokern::Device;
use isokern_tpc::{Cluster, ClusterFault, Clusters, Geometry};
use rayon::prelude::*;

pub use self::alice::is_alice_tree;
use self::columns::Columns;
pub use self::layout::Layout;
use self::plausibility::Doubt;
use super::table::{Place, Row, Table};
use crate::log::say;

/// This many clusters tell which geometry a file has.
const SAMPLE: usize = 4096;
/// Copying fewer clusters than this is not worth another thread.
const MIN_COPY: usize = 1024;

/// A value of the `event` column. Numbers come first, and in their own order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum EventId {
    Number(u64),
    Name(String),
}

/// The clusters that an event has in one run of rows.
#[derive(Default)]
struct Piece {
    clusters: Vec<Cluster>,
    places: Vec<Place>,
}

/// The events of a file, with the table that they came from, so that a fault can be traced to its line.
pub struct ClusterFile<'a> {
    table: Table,
    columns: Columns,
    /// At least one.
    events: Vec<(EventId, Vec<Piece>)>,
    geometry: &'a Geometry,
}

impl<'a> ClusterFile<'a> {
    pub fn read(path: &Path, geometry: &'a Geometry, layout: &Layout) -> Result<Self> {
        let table = Table::open(path, &columns::wanted(layout), layout.tree.as_deref())?;
        let columns = Columns::find(&table, layout)?;
        let mut events = BTreeMap::<_, Vec<_>>::new();
        for (id, piece) in
            table.fold(&columns.all(), |part, row| add(part, row, &columns))?.into_iter().flatten()
        {
            events.entry(id).or_default().push(piece);
        }
        if events.is_empty() {
            events.insert(EventId::Number(0), Vec::new());
        }
        let file = Self { table, columns, events: events.into_iter().collect(), geometry };
        file.check()?;
        Ok(file)
    }

    /// Looks for what would spoil every event.
    fn check(&self) -> Result<()> {
        let (name, has_sectors) = (self.table.name(), self.columns.has_sectors());
        let unnamed = self.events.iter().find(|(id, _)| *id == EventId::Name(String::new()));
        if let Some((_, pieces)) = unnamed.filter(|_| self.events() > 1) {
            return Err(self
                .table
                .error_at(place_in(pieces.iter(), 0), "event is empty, but other rows have one"));
        }
        let pieces = self.events.iter().flat_map(|(_, pieces)| pieces);
        let clusters = pieces.clone().flat_map(|piece| &piece.clusters);
        let fault = match self.columns.has_rows() {
            true => plausibility::with_rows(clusters.clone(), self.geometry, has_sectors),
            false => plausibility::outside_rows(clusters.clone(), self.geometry),
        };
        if let Some((index, cause)) = fault {
            return Err(self.table.error_at(place_in(pieces, index), cause));
        }
        if !self.columns.has_rows() {
            let count: usize = pieces.map(|piece| piece.clusters.len()).sum();
            let sample = Vec::from_iter(clusters.step_by(count / SAMPLE + 1).copied());
            match plausibility::without_rows(&sample, self.geometry, has_sectors) {
                Some(Doubt::Error(cause)) => bail!("{name}: {cause}"),
                Some(Doubt::Warning(cause)) => say!("warning: {name}: {cause}"),
                None => {}
            }
        }
        if self.table.lacks_last_line_break() {
            say!("warning: {name} does not end in a line break, so it may be truncated");
        }
        Ok(())
    }

    pub fn events(&self) -> usize {
        self.events.len()
    }

    /// An event's value in the `event` column, if the file has several.
    pub fn event_name(&self, event: usize) -> Option<String> {
        self.events.get(event).filter(|_| self.events() > 1).map(|(id, _)| match id {
            EventId::Number(number) => number.to_string(),
            EventId::Name(name) => name.clone(),
        })
    }

    /// An event's clusters in the order of the file, with the ids and rows that it lacks.
    pub fn clusters(&self, event: usize) -> Vec<Cluster> {
        let pieces = &self.events[event].1;
        let mut clusters = Vec::with_capacity(pieces.iter().map(|piece| piece.clusters.len()).sum());
        for piece in pieces {
            clusters.par_extend(piece.clusters.par_iter().with_min_len(MIN_COPY));
        }
        if !self.columns.has_ids() {
            clusters.iter_mut().zip(0..).for_each(|(cluster, id): (&mut Cluster, _)| cluster.hit_id = id);
        }
        if !self.columns.has_rows() {
            rows::assign(&mut clusters, self.geometry);
        }
        clusters
    }

    /// Checks each cluster of an event, and groups them for the tracker in memory that the first working device pins.
    pub fn group(&self, event: usize, devices: &[Device]) -> Result<Clusters> {
        let clusters = self.clusters(event);
        let pin = |device| Clusters::new(device, self.geometry, &clusters);
        let mut grouped = pin(&devices[0]);
        for device in &devices[1..] {
            if let Err(isokern_tpc::Error::Device(_)) = grouped {
                grouped = pin(device);
            }
        }
        grouped.map_err(|error| match error {
            isokern_tpc::Error::Cluster { index, fault, .. } => self.locate(event, &clusters, index, &fault),
            other => isokern_chain::Error::from(other).into(),
        })
    }

    fn locate(&self, event: usize, clusters: &[Cluster], index: usize, fault: &ClusterFault) -> Error {
        let place = |index| place_in(self.events[event].1.iter(), index);
        if let ClusterFault::DuplicateId(hit_id) = *fault
            && let Some(first) = clusters.iter().position(|cluster| cluster.hit_id == hit_id)
        {
            let first = self.table.describe(place(first));
            return self.table.error_at(place(index), format!("{fault}, first in {first}"));
        }
        self.table.error_at(place(index), fault)
    }
}

fn add(part: &mut BTreeMap<EventId, Piece>, row: Row, columns: &Columns) -> Result<()> {
    let id = match columns.event.map(|column| (column, row.count(column))) {
        None => EventId::Number(0),
        Some((_, Some(number))) => EventId::Number(number),
        Some((column, None)) => EventId::Name(row.name(column)?),
    };
    if let Some(cluster) = columns.cluster(row)? {
        let piece = part.entry(id).or_default();
        piece.clusters.push(cluster);
        piece.places.push(row.place);
    }
    Ok(())
}

fn place_in<'a>(pieces: impl Iterator<Item = &'a Piece>, index: usize) -> Place {
    *pieces.flat_map(|piece| &piece.places).nth(index).expect("each cluster has a place")
}
