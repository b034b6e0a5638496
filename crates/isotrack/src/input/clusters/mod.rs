//! The file of clusters that `reconstruct` takes.

mod alice;
mod breaks;
mod checks;
mod columns;
mod events;
mod layout;
mod mistakes;
mod part;
mod plausibility;
mod rows;
#[cfg(test)]
mod shortcut_tests;
mod sides;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Once;

use anyhow::{Context, Error, Result, ensure};
use isokern::Device;
use isokern_tpc::{Cluster, ClusterFault, Clusters, Geometry, Grouper};
use rayon::prelude::*;

pub use self::alice::is_alice_tree;
use self::columns::Columns;
use self::events::EventId;
pub use self::layout::{Layout, LengthUnit, Unit};
use self::part::{Part, Piece};
use super::table::{Block, LentTable, Place, Row, Shortcut, Table, check_room};
use crate::field::{self, Bz};
use crate::log::say;

/// Copying fewer clusters than this is not worth another thread.
const MIN_COPY: usize = 1 << 13;
/// Checking and grouping a cluster takes less than this.
const GROUPING_BYTES: usize = 40;
/// Listing and naming an event takes less than this.
const LISTING_BYTES: usize = 1 << 10;

/// The events of a file, with the table that they came from, so that a fault can be traced to its line.
pub struct ClusterFile<'a> {
    table: Table,
    columns: Columns,
    /// At least one.
    events: Vec<(EventId, Vec<Piece>)>,
    /// One for each event, if there are several.
    names: Vec<String>,
    /// Those that have been told of the whole file, and need not be of each event.
    doubts: Vec<String>,
    pub geometry: &'a Geometry,
    told_of_other_field: Once,
}

impl<'a> ClusterFile<'a> {
    pub fn read(path: &Path, geometry: &'a Geometry, layout: &Layout) -> Result<Self> {
        Self::of_table(Table::open(path, &columns::wanted(layout), layout.tree.as_deref())?, geometry, layout)
    }

    pub fn lent(table: Box<dyn LentTable>, geometry: &'a Geometry, layout: &Layout) -> Result<Self> {
        Self::of_table(Table::lent(table, &columns::wanted(layout))?, geometry, layout)
    }

    fn of_table(table: Table, geometry: &'a Geometry, layout: &Layout) -> Result<Self> {
        let columns = Columns::find(&table, layout)?;
        let convert = |block: &Block| Part::of_block(block, &columns, geometry);
        let shortcut =
            columns.of_blocks().map(|[counts, reals]| Shortcut { counts, reals, convert: &convert });
        let add = |part: &mut Part, row: Row| part.add(row, &columns, geometry);
        let parts = table.fold(&columns.all(), shortcut.as_ref(), add)?;
        let pieces: usize = parts.iter().map(Part::events).sum();
        check_room(pieces * LISTING_BYTES).with_context(|| table.name().to_owned())?;
        let mut events = BTreeMap::<_, Vec<_>>::new();
        for (id, piece) in parts.into_iter().flat_map(Part::into_pieces) {
            events.entry(id).or_default().push(piece);
        }
        if events.is_empty() {
            events.insert(EventId::new(), Vec::new());
        }
        let events = events.into_iter().collect();
        let mut file = Self {
            table,
            columns,
            events,
            names: Vec::new(),
            doubts: Vec::new(),
            geometry,
            told_of_other_field: Once::new(),
        };
        file.doubts = file.check()?;
        if file.events.len() > 1 {
            let ids = Vec::from_iter(file.events.iter().map(|(id, _)| id));
            file.names = file.columns.events.names(&ids).with_context(|| {
                let name = file.table.name();
                format!("{name}: two events would get one name: give each its own in a column called event")
            })?;
        }
        Ok(file)
    }

    /// Fails if no field is given, and the file has none for any event.
    pub fn check_field(&self, given: Option<Bz>) -> Result<()> {
        let name = self.table.name();
        ensure!(
            given.is_some() || self.columns.bz_kg.is_some(),
            "{name} does not record the field: {}",
            field::HOW_TO_GIVE
        );
        Ok(())
    }

    /// The field that is given, or else the one that the file has for an event.
    pub fn field(&self, event: usize, given: Option<Bz>) -> Result<Bz> {
        let mut values = self.events[event].1.iter().flat_map(|piece| &piece.fields_kg);
        let first = values.next();
        let name = self.table.name();
        if let Some(given) = given {
            if let Some(&(Some(own), _)) = first.filter(|(own, _)| *own != Some(given.kg)) {
                let tell = || {
                    say!("warning: {name} records a field of {own} kG, but {} kG is used, as given", given.kg)
                };
                self.told_of_other_field.call_once(tell);
            }
            return Ok(given);
        }
        let &(own, place) = first
            .with_context(|| format!("{name} has no row that records the field: {}", field::HOW_TO_GIVE))?;
        let refuse =
            |place, cause: String| self.table.error_at(place, format!("{cause}: {}", field::HOW_TO_GIVE));
        let kg = own.ok_or_else(|| refuse(place, "bz_kg is empty".into()))?;
        let kg = Some(kg).filter(|kg| kg.abs() <= field::MAX_KG);
        let kg = kg.ok_or_else(|| refuse(place, format!("bz_kg must be from -{0} to {0}", field::MAX_KG)))?;
        match values.find(|(other, _)| *other != own) {
            Some(&(_, place)) => {
                Err(refuse(place, format!("bz_kg is not {kg}, as it is in the event's first row")))
            }
            None => {
                let unit = self.columns.bz_kg.and_then(|column| self.table.heading(column).unit.as_ref());
                if let Some(unit) = unit.filter(|unit| *unit != "kg") {
                    return Err(refuse(place, format!("bz_kg must be in kG, and not in \"{unit}\"")));
                }
                // It is doubted as a bare number on the command line is.
                kg.to_string().parse().map_err(|cause| refuse(place, format!("bz_kg: {cause}")))
            }
        }
    }

    pub fn events(&self) -> usize {
        self.events.len()
    }

    /// What tells an event from the others, if the file has several.
    pub fn event_name(&self, event: usize) -> Option<String> {
        self.names.get(event).cloned()
    }

    /// The clusters of an event, or 0 if there is no such event.
    pub fn count(&self, event: usize) -> usize {
        self.events.get(event).into_iter().flat_map(|it| &it.1).map(|piece| piece.clusters.len()).sum()
    }

    fn check_room_for(&self, event: usize, bytes_each: usize) -> Result<()> {
        check_room(self.count(event) * bytes_each).with_context(|| self.table.name().to_owned())
    }

    /// An event's clusters in the order of the file, with the ids and rows that it lacks.
    pub fn clusters(&self, event: usize) -> Result<Vec<Cluster>> {
        self.check_room_for(event, size_of::<Cluster>() + GROUPING_BYTES)?;
        let (pieces, count) = (&self.events[event].1, self.count(event));
        let starts = Vec::from_iter(pieces.iter().scan(0, |end, piece| {
            *end += piece.clusters.len();
            Some(*end - piece.clusters.len())
        }));
        let cluster = |piece: &mut usize, index: usize| {
            if index.wrapping_sub(starts[*piece]) >= pieces[*piece].clusters.len() {
                *piece = starts.partition_point(|&start| start <= index) - 1;
            }
            pieces[*piece].clusters[index - starts[*piece]]
        };
        let mut clusters: Vec<_> =
            (0..count).into_par_iter().with_min_len(MIN_COPY).map_with(0, cluster).collect();
        if !self.columns.has_ids() {
            clusters.iter_mut().zip(0..).for_each(|(cluster, id): (&mut Cluster, _)| cluster.hit_id = id);
        }
        if !self.columns.has_rows() {
            rows::assign(&mut clusters, self.geometry);
        }
        Ok(clusters)
    }

    /// Checks each cluster of an event, and groups them for the tracker in memory that the first working device pins.
    pub fn group(&self, event: usize, grouper: &Grouper, devices: &[Device]) -> Result<Clusters> {
        self.check_event(event)?;
        let completed;
        let runs = if self.columns.has_ids() && self.columns.has_rows() {
            self.check_room_for(event, GROUPING_BYTES)?;
            Vec::from_iter(self.events[event].1.iter().map(|piece| &piece.clusters[..]))
        } else {
            completed = self.clusters(event)?;
            vec![&completed[..]]
        };
        let pin = |device| grouper.group(device, self.geometry, &runs);
        let mut grouped = pin(&devices[0]);
        for device in &devices[1..] {
            if let Err(isokern_tpc::Error::Device(_)) = grouped {
                grouped = pin(device);
            }
        }
        grouped.map_err(|error| match error {
            isokern_tpc::Error::Cluster { index, fault, .. } => self.locate(event, &runs, index, &fault),
            other => isokern_chain::Error::from(other).into(),
        })
    }

    fn locate(&self, event: usize, runs: &[&[Cluster]], index: usize, fault: &ClusterFault) -> Error {
        let place = |index| place_in(self.events[event].1.iter(), index);
        if let ClusterFault::DuplicateId(hit_id) = *fault
            && let Some(first) = runs.iter().copied().flatten().position(|cluster| cluster.hit_id == hit_id)
        {
            let first = self.table.describe(place(first));
            return self.table.error_at(place(index), format!("{fault}, first in {first}"));
        }
        self.table.error_at(place(index), fault)
    }
}

fn place_in<'a>(pieces: impl Iterator<Item = &'a Piece>, index: usize) -> Place {
    *pieces.flat_map(|piece| &piece.places).nth(index).expect("each cluster has a place")
}
