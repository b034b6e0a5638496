//! The columns of a binary table, once they are in memory.

use std::borrow::Cow;
use std::iter::repeat_n;
use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::Numbers;
use super::block::{Block, Shortcut};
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

    /// Some rows of what `data` holds, unless one is null.
    fn dense<'a, T: Copy>(&self, data: &'a [T], rows: Range<usize>) -> Option<Cow<'a, [T]>> {
        match &self.indices {
            None => data.get(rows).map(Cow::Borrowed),
            Some(indices) => indices[rows].iter().map(|&index| data.get(index as usize).copied()).collect(),
        }
    }

    fn counts(&self, rows: Range<usize>) -> Option<Vec<u64>> {
        match &self.data {
            Data::Unsigned(values) => self.dense(values, rows).map(Cow::into_owned),
            Data::Signed(values) => {
                let values = self.dense(values, rows)?;
                let signs = values.iter().fold(0, |signs, value| signs | value);
                (signs >= 0).then(|| values.iter().map(|&value| value as u64).collect())
            }
            _ => None,
        }
    }

    fn reals(&self, rows: Range<usize>) -> Option<Cow<'_, [f64]>> {
        match &self.data {
            Data::Signed(values) => {
                Some(self.dense(values, rows)?.iter().map(|&value| value as f64).collect())
            }
            Data::Unsigned(values) => {
                Some(self.dense(values, rows)?.iter().map(|&value| value as f64).collect())
            }
            Data::Real(values) => self
                .dense(values, rows)
                .filter(|values| values.iter().fold(true, |all, it| all & it.is_finite())),
            _ => None,
        }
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
    pub fn join(columns: &[Column], stored: Vec<Stored>, entries: Range<usize>) -> Result<Self> {
        let (first_entry, entries) = (entries.start, entries.len());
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
            let entry = first_entry + own.iter().zip(expected).take_while(|(a, b)| a == b).count();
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

/// Some rows of a tree as a block. Each column comes with the row at which it starts.
fn block<'a, P>(
    columns: &[(&'a Values, usize)],
    tree: usize,
    rows: Range<usize>,
    shortcut: &Shortcut<P>,
) -> Option<Block<'a>> {
    let mut block = shortcut.empty_block();
    let own = |first: usize| rows.start - first..rows.end - first;
    for column in &shortcut.counts {
        let (values, first) = columns[column.index];
        block.counts[column.index] = values.counts(own(first))?;
    }
    for column in &shortcut.reals {
        let (values, first) = columns[column.index];
        block.reals[column.index] = values.reals(own(first))?;
    }
    block.places = rows.map(|index| Place::new(tree, index)).collect();
    Some(block)
}

/// `first` is the place of the table's first row in its file.
pub fn fold<P: Default + Send>(
    table: Result<Loaded>,
    first: Place,
    shortcut: Option<&Shortcut<P>>,
    visit: impl Fn(&mut P, Row) -> Result<()> + Sync,
) -> Result<Vec<P>, Refusal> {
    let Loaded { rows, columns } = table.map_err(|cause| (None, cause))?;
    let (tree, offset) = (first.tree(), first.index() as usize);
    let fold_piece = |start: usize| {
        let own = start..rows.min(start + PIECE_ROWS);
        let copies = Vec::from_iter(columns.iter().map(|column| column.copy_if_lent(own.clone())));
        let range = offset + own.start..offset + own.end;
        let window = |(copy, whole)| Option::as_ref(copy).map_or((whole, offset), |copy| (copy, range.start));
        let columns = Vec::from_iter(copies.iter().zip(&columns).map(window));
        check_room_for_piece((range.start > 0 || tree > 0) && start.is_multiple_of(CHECKED_ROWS))?;
        if let Some(part) = shortcut.and_then(|it| (it.convert)(&block(&columns, tree, range.clone(), it)?)) {
            return Ok(part);
        }
        let mut part = P::default();
        for place in range.map(|index| Place::new(tree, index)) {
            visit(&mut part, Row::of_values(&columns, place)).map_err(|cause| (Some(place), cause))?;
        }
        Ok(part)
    };
    let parts: Vec<_> = (0..rows).into_par_iter().step_by(PIECE_ROWS).map(fold_piece).collect();
    parts.into_iter().collect()
}
