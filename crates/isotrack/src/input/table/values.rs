//! The columns of a binary table, once they are in memory.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::row::Cell;
use super::{Refusal, Row};

/// As many as the longest text holds.
const MAX_ROWS: u64 = 100_000_000;
const PIECE_ROWS: usize = 1 << 15;

pub fn check_rows(rows: u64) -> Result<()> {
    ensure!(rows <= MAX_ROWS, "the file holds {rows} rows, but the limit is {MAX_ROWS}");
    Ok(())
}

pub enum Data {
    Signed(Vec<i64>),
    Unsigned(Vec<u64>),
    Real(Vec<f64>),
    Text(Vec<String>),
}

pub struct Values {
    pub data: Data,
    /// For each row, its index in `data`, or one beyond that for null. `None` if each row has its own index.
    pub indices: Option<Vec<u32>>,
}

impl Default for Values {
    fn default() -> Self {
        Self { data: Data::Real(Vec::new()), indices: None }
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
        }
    }

    pub fn cell(&self, row: usize) -> Cell<'_> {
        let index = self.indices.as_ref().map_or(row, |indices| indices[row] as usize);
        let cell = match &self.data {
            Data::Signed(values) => values.get(index).map(|&value| Cell::Whole(value.into())),
            Data::Unsigned(values) => values.get(index).map(|&value| Cell::Whole(value.into())),
            Data::Real(values) => values.get(index).map(|&value| Cell::Real(value)),
            Data::Text(values) => values.get(index).map(|value| Cell::Text(value.trim())),
        };
        cell.unwrap_or(Cell::Empty)
    }
}

/// A table's columns by index. Those that were not asked for are empty.
#[derive(Default)]
pub struct Loaded {
    rows: Option<usize>,
    columns: Vec<Values>,
}

impl Loaded {
    pub fn insert(&mut self, index: usize, values: Values) -> Result<()> {
        let rows = *self.rows.get_or_insert(values.len());
        ensure!(rows == values.len(), "one column has {rows} values, and another has {}", values.len());
        self.columns.resize_with(self.columns.len().max(index + 1), Values::default);
        self.columns[index] = values;
        Ok(())
    }
}

pub fn fold<P: Default + Send>(
    table: &Loaded,
    visit: impl Fn(&mut P, Row) -> Result<()> + Sync,
) -> Result<Vec<P>, Refusal> {
    let rows = table.rows.unwrap_or(0);
    let fold_piece = |start: usize| {
        let mut part = P::default();
        for row in (start..rows.min(start + PIECE_ROWS)).map(|index| Row::of_values(&table.columns, index)) {
            visit(&mut part, row).map_err(|cause| (row.place, cause))?;
        }
        Ok(part)
    };
    let parts: Vec<_> = (0..rows).into_par_iter().step_by(PIECE_ROWS).map(fold_piece).collect();
    parts.into_iter().collect()
}
