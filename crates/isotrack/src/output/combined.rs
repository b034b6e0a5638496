//! The results of many events, as one set of tables with a column `event`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::table::in_runs;
use super::{Data, Folder, Set, Table};
use crate::format::{Format, find_table};
use crate::input::{MAX_ROWS, read_like};

pub const EVENTS_FILE: &str = "events.json";

/// What `events.json` says of one event.
#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Its value in the tables' column.
    pub event: String,
    pub input_path: Option<PathBuf>,
    /// Which of its file's events it is, if there are several.
    pub input_event: Option<String>,
    pub bz: f32,
    pub clusters: usize,
    /// In each table.
    pub rows: BTreeMap<String, usize>,
    pub run_id: String,
    /// Checksums of all that decides its rows, and of the part of that which all events of a set share.
    pub request: String,
    pub settings: String,
}

/// Events, and their tables without the column `event`.
pub struct Combined {
    pub entries: Vec<Entry>,
    tables: Vec<Table>,
}

/// Those of a folder's set, which must be as it was written.
pub fn read_entries(folder: &Path) -> Result<Vec<Entry>> {
    let path = folder.join(EVENTS_FILE);
    let read = || -> Result<_> { Ok(serde_json::from_slice(&fs::read(&path)?)?) };
    read().with_context(|| path.display().to_string())
}

/// For commands that take one event.
pub fn refuse_combined(folder: &Path) -> Result<()> {
    ensure!(
        !Set::Tracks.lists(folder, EVENTS_FILE),
        "{} holds combined results, but this command takes those of one event: reconstruct it without --combine",
        folder.display()
    );
    Ok(())
}

impl Combined {
    pub fn of_event(mut entry: Entry, tables: Vec<Table>) -> Self {
        entry.rows.extend(tables.iter().map(|table| (table.name.into(), table.rows())));
        Self { entries: vec![entry], tables }
    }

    /// `blanks` are the tables with no rows.
    pub fn read(folder: &Path, blanks: &[Table]) -> Result<Self> {
        let entries = read_entries(folder)?;
        let read = |blank: &Table| {
            let path = find_table(folder, blank.name)
                .with_context(|| format!("{} has lost its {}", folder.display(), blank.name))?;
            let table = read_like(&path, blank)?;
            let listed: usize = entries.iter().filter_map(|entry| entry.rows.get(blank.name)).sum();
            ensure!(
                table.rows() == listed,
                "{} does not have the rows that {EVENTS_FILE} lists",
                path.display()
            );
            Ok(table)
        };
        Ok(Self { tables: blanks.iter().map(read).collect::<Result<_>>()?, entries })
    }

    /// Of its longest table.
    pub fn rows(&self) -> usize {
        self.tables.iter().map(Table::rows).max().unwrap_or(0)
    }

    /// The `wanted` events of several sets, in order of their names. Of two with one name, the later counts.
    pub fn merge<'a>(
        sets: impl Iterator<Item = &'a Self>,
        blanks: &[Table],
        wanted: impl Fn(&Entry) -> bool,
    ) -> Result<Self> {
        let mut chosen = BTreeMap::new();
        for set in sets {
            let mut ends = vec![0; blanks.len()];
            for entry in &set.entries {
                let next = |(end, blank): (&mut usize, &Table)| {
                    let start = *end;
                    *end += entry.rows.get(blank.name).unwrap_or(&0);
                    start..*end
                };
                let rows = Vec::from_iter(ends.iter_mut().zip(blanks).map(next));
                if wanted(entry) {
                    chosen.insert(natural_order(&entry.event), (entry, set, rows));
                }
            }
        }
        let entries = chosen.values().map(|&(entry, ..)| entry.clone()).collect();
        let mut all = Self { entries, tables: blanks.to_vec() };
        all.tables.par_iter_mut().enumerate().try_for_each(|(index, table)| {
            let runs = Vec::from_iter(
                chosen.values().map(|(_, set, rows)| (&set.tables[index], rows[index].clone())),
            );
            ensure!(
                runs.iter().map(|(_, rows)| rows.len() as u64).sum::<u64>() <= MAX_ROWS,
                "the table {} would have over {MAX_ROWS} rows, which is the limit: combine fewer events",
                table.name
            );
            table.join(&runs);
            Ok(())
        })?;
        Ok(all)
    }

    /// The summary gets the keys of `about`.
    pub fn write(self, folder: &Folder, format: Format, about: &impl Serialize) -> Result<()> {
        let Self { entries, tables } = self;
        let numbers: Option<Vec<u32>> = entries.iter().map(|entry| as_number(&entry.event)).collect();
        // A table's texts last as long as the process, and each name is short and written once or twice.
        let names = Vec::from_iter(entries.iter().map(|entry| &*entry.event.clone().leak()));
        folder.replace(about, |draft| {
            let write_table = |mut table: Table| {
                let counts = entries.iter().map(|entry| entry.rows.get(table.name).copied().unwrap_or(0));
                let events = match &numbers {
                    Some(numbers) => Data::Unsigned(repeated(numbers, counts)),
                    None => Data::Text(repeated(&names, counts)),
                };
                table.columns.insert(0, ("event", events));
                draft.write_table(table, format)
            };
            let (listing, written) = rayon::join(
                || serde_json::to_string_pretty(&entries),
                || tables.into_par_iter().try_for_each(write_table),
            );
            written?;
            Ok(fs::write(draft.path().join(EVENTS_FILE), listing? + "\n")?)
        })
    }
}

fn repeated<T: Copy + Default + Send + Sync>(values: &[T], counts: impl Iterator<Item = usize>) -> Vec<T> {
    in_runs(&Vec::from_iter(counts), |number, run| run.fill(values[number]))
}

fn as_number(name: &str) -> Option<u32> {
    name.parse().ok().filter(|number: &u32| number.to_string() == name)
}

/// In this order `a/9` comes before `a/10`.
fn natural_order(name: &str) -> Vec<(Option<i128>, &str)> {
    name.split('/').map(|part| (part.parse().ok(), part)).collect()
}
