//! The columns of a binary table, once they are in memory.

use std::iter::repeat_n;
use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::Numbers;
use super::memory::{check_room_for_piece, collect};
use super::row::Cell;
use super::{Cells, Column, Place, Refusal, Row};

/// As many as the longest text holds.
pub const MAX_ROWS: u64 = 100_000_000;
const PIECE_ROWS: usize = 1 << 13;
/// Asking how much memory is left is slow, so that is done once in this many rows.
const CHECKED_ROWS: usize = 1 << 17;

pub fn check_rows(rows: u64) -> Result<()> {
    ensure!(rows <= MAX_ROWS, "the file holds {rows} rows, but the limit is {MAX_ROWS}");
    Ok(())
}

pub enum Data {
    Signed(Vec<i64>),
    Unsigned(Vec<u64>),
    Real(Vec<f64>),
    Text(Vec<String>),
    Lent(Box<dyn Cells>),
}

pub struct Values {
    pub data: Data,
    /// For each row, its index in `data`, or one beyond that for null. `None` if each row has its own index.
    pub indices: Option<Vec<u32>>,
}

impl Default for Values {
    fn default() -> Self {
        Data::Real(Vec::new()).into()
    }
}

impl From<Data> for Values {
    fn from(data: Data) -> Self {
        Self { data, indices: None }
    }
}

impl Values {
    pub fn len(&self) -> usize {
        match (&self.indices, &self.data) {
            (Some(indices), _) => indices.len(),
            (_, Data::Signed(values)) => values.len(),
            (_, Data::Unsigned(values)) => values.len(),
            (_, Data::Real(values)) => values.len(),
            (_, Data::Text(values)) => values.len(),
            (_, Data::Lent(cells)) => cells.count(),
        }
    }

    fn copy_if_lent(&self, rows: Range<usize>) -> Option<Self> {
        let (Data::Lent(cells), None) = (&self.data, &self.indices) else { return None };
        Some(Self::from(match cells.numbers(rows)? {
            Numbers::Whole(values) => Data::Signed(values),
            Numbers::Real(values) => Data::Real(values),
        }))
    }

    fn index(&self, row: usize) -> u32 {
        self.indices.as_ref().map_or(row as u32, |indices| indices[row])
    }

    #[inline(always)]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        let index = self.index(row) as usize;
        let cell = match &self.data {
            Data::Signed(values) => values.get(index).map(|&value| Cell::Whole(value.into())),
            Data::Unsigned(values) => values.get(index).map(|&value| Cell::Whole(value.into())),
            Data::Real(values) => values.get(index).map(|&value| Cell::Real(value)),
            Data::Text(values) => values.get(index).map(|value| Cell::Text(value.trim())),
            Data::Lent(cells) => cells.cell(index),
        };
        cell.unwrap_or(Cell::Empty)
    }
}

/// A column as a file has it, with a value or a list of them for each entry.
pub struct Stored {
    pub values: Values,
    pub lengths: Option<Vec<usize>>,
}

impl From<Data> for Stored {
    fn from(data: Data) -> Self {
        Self { values: data.into(), lengths: None }
    }
}

/// A table's columns by index. Those that were not asked for are empty.
pub struct Loaded {
    pub rows: usize,
    columns: Vec<Values>,
}

impl Loaded {
    /// If there are lists, each of their items is a row, and a single value holds for all rows of its entry.
    pub fn join(columns: &[Column], stored: Vec<Stored>, entries: usize) -> Result<Self> {
        let (values, lengths): (Vec<_>, Vec<_>) =
            stored.into_iter().map(|it| (it.values, it.lengths)).unzip();
        let lists = Vec::from_iter(
            columns.iter().zip(&lengths).filter_map(|(it, own)| Some((it.name, own.as_ref()?))),
        );
        if let [(name, _)] = lists[..] {
            ensure!(
                columns.len() == 1,
                "{name} holds a list in each entry, but the other columns hold single values"
            );
        }
        for pair in lists.windows(2) {
            let [(first, expected), (name, own)] = [pair[0], pair[1]];
            let entry = own.iter().zip(expected).take_while(|(a, b)| a == b).count();
            ensure!(own == expected, "in entry {entry}, the lists of {name} and {first} differ in length");
        }
        let shared = lists.first().map(|&(_, lengths)| lengths);
        let rows = shared.map_or(entries, |lengths| lengths.iter().sum());
        let mut table = Self { rows, columns: Vec::new() };
        for ((column, mut values), own) in columns.iter().zip(values).zip(&lengths) {
            let expected = if own.is_some() { rows } else { entries };
            ensure!(
                values.len() == expected,
                "{} has {} of its {expected} values",
                column.name,
                values.len()
            );
            if let Some(shared) = shared.filter(|_| own.is_none()) {
                let indices =
                    (0..entries).zip(shared).flat_map(|(entry, &rows)| repeat_n(values.index(entry), rows));
                values.indices = Some(collect(rows, indices)?);
            }
            table.columns.resize_with(table.columns.len().max(column.index + 1), Values::default);
            table.columns[column.index] = values;
        }
        Ok(table)
    }
}

/// `tree` is the table's number in its file.
pub fn fold<P: Default + Send>(
    table: Result<Loaded>,
    tree: usize,
    visit: impl Fn(&mut P, Row) -> Result<()> + Sync,
) -> Result<Vec<P>, Refusal> {
    let Loaded { rows, columns } = table.map_err(|cause| (None, cause))?;
    let fold_piece = |start: usize| {
        let range = start..rows.min(start + PIECE_ROWS);
        let copies = Vec::from_iter(columns.iter().map(|column| column.copy_if_lent(range.clone())));
        let window = |(copy, whole)| Option::as_ref(copy).map_or((whole, 0), |copy| (copy, start));
        let columns = Vec::from_iter(copies.iter().zip(&columns).map(window));
        check_room_for_piece((start > 0 || tree > 0) && start.is_multiple_of(CHECKED_ROWS))?;
        let mut part = P::default();
        for place in range.map(|index| Place::new(tree, index)) {
            visit(&mut part, Row::of_values(&columns, place)).map_err(|cause| (Some(place), cause))?;
        }
        Ok(part)
    };
    let parts: Vec<_> = (0..rows).into_par_iter().step_by(PIECE_ROWS).map(fold_piece).collect();
    parts.into_iter().collect()
}
