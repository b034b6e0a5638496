//! Signs that events begin or end elsewhere than the columns say: a column in doubt, an index that starts again, a
//! comment, or entries with one number.

use anyhow::{Context, Result, bail};

use super::events::{ENTRY, announces_event};
use super::part::Piece;
use super::{ClusterFile, place_in};
use crate::input::table::check_room;

/// A column does not number events if it has a new value for fewer clusters than this.
const MIN_CLUSTERS_PER_EVENT: usize = 10;
/// What pandas and uproot call the index of a data frame, if it has no name.
const INDICES: [&str; 4] = ["", "Unnamed: 0", "__index_level_0__", "index"];

impl ClusterFile<'_> {
    pub(super) fn check_breaks(&self) -> Result<()> {
        if self.columns.events.is_chosen {
            return Ok(());
        }
        for index in 0..self.columns.events.doubtful.len() {
            self.events.iter().try_for_each(|(_, pieces)| self.check_doubtful_column(index, pieces))?;
        }
        self.check_entries()?;
        self.check_comments()
    }

    fn check_entries(&self) -> Result<()> {
        let ids = self.events.iter().map(|(id, _)| id);
        let Some(event) = self.columns.events.repeated(ids) else { return Ok(()) };
        let cause = format!(
            "this cluster's entry has the event number of an earlier one: give {} if they are one event, or \
             --column event={ENTRY} if each entry is its own",
            self.flag_to_settle()
        );
        Err(self.table.error_at(place_in(self.events[event].1.iter(), 0), cause))
    }

    /// The flag that keeps the events as they are.
    fn flag_to_settle(&self) -> String {
        let mut keys = self.columns.events.keys.iter().filter_map(|&key| self.table.own_heading(key));
        let event = keys.find(|heading| !heading.text.to_lowercase().contains("run"));
        format!("--column event={}", event.map_or("", |heading| &heading.text))
    }

    fn check_doubtful_column(&self, index: usize, event: &[Piece]) -> Result<()> {
        let name = self.table.name();
        let columns = &self.columns.events.doubtful;
        let clusters: usize = event.iter().map(|piece| piece.clusters.len()).sum();
        check_room(clusters * size_of::<u64>()).with_context(|| name.to_owned())?;
        let mut values = Vec::<u64>::with_capacity(clusters);
        values.extend(event.iter().flat_map(|piece| &piece.doubtful).skip(index).step_by(columns.len()));
        values.sort_unstable();
        values.dedup();
        let values = values.len();

        let heading = self.table.heading(columns[index]).text.as_str();
        let settle = self.flag_to_settle();
        if (2..=clusters / MIN_CLUSTERS_PER_EVENT).contains(&values) {
            let (column, advice) = match heading {
                "" => ("a column with no heading".into(), "call it event".into()),
                _ => (format!("the column {heading}"), format!("give --column event={heading}")),
            };
            bail!(
                "{name}: {column} has {values} values in what would be one event: {advice} \
                 if it tells events apart, or give {settle} if it does not"
            );
        }
        // With ids, tables that were joined by mistake show as an id that is used twice.
        if INDICES.contains(&heading) && !self.columns.has_ids() && (2..clusters).contains(&values) {
            bail!(
                "{name}: the rows' index has values twice, as if several tables were joined: add a column called \
                 event if they are several events, or give {settle} if they are one"
            );
        }
        Ok(())
    }

    fn check_comments(&self) -> Result<()> {
        let comments = self.table.comments();
        let breaks = comments.filter(|(_, text)| announces_event(text) || self.table.repeats_header(text));
        let breaks = Vec::from_iter(breaks.map(|(place, _)| place));
        for (_, pieces) in &self.events {
            let mut places = pieces.iter().flat_map(|piece| &piece.places);
            let Some((first, last)) = places.next().zip(places.next_back()) else { continue };
            let next_break = breaks.get(breaks.partition_point(|place| place < first));
            if let Some(&place) = next_break.filter(|&place| place < last) {
                let cause = format!(
                    "this comment seems to start another event, but only a column can: add one called event, or \
                     give {} if the event goes on",
                    self.flag_to_settle()
                );
                return Err(self.table.error_at(place, cause));
            }
        }
        Ok(())
    }
}
