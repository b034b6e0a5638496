//! A table that another library has in memory.

use std::ops::Range;

use anyhow::Result;

use super::row::Cell;
use super::values::{Data, Loaded, Stored, check_rows};
use super::{Column, Heading};

/// The values of a column, which may be another library's memory.
pub trait Cells: Send + Sync {
    /// How many there are.
    fn count(&self) -> usize;

    /// One of them, or `None` past the end.
    fn cell(&self, index: usize) -> Option<Cell<'_>>;

    /// Some of them at once, if they are all such numbers. That is much quicker than asking for each.
    fn numbers(&self, _range: Range<usize>) -> Option<Numbers> {
        None
    }
}

/// A run of [`Cells`].
#[allow(missing_docs)]
pub enum Numbers {
    Whole(Vec<i64>),
    Real(Vec<f64>),
}

/// A column of a [`LentTable`].
pub struct LentColumn {
    /// Its values, with those of all lists in a row.
    pub cells: Box<dyn Cells>,
    /// If each record holds a list, their lengths.
    pub lengths: Option<Vec<usize>>,
}

/// A table whose columns are only looked at if they are needed.
pub trait LentTable: Send + Sync {
    /// The names of its columns.
    fn headings(&self) -> &[String];

    /// The number of its records.
    fn records(&self) -> usize;

    /// The numbered column.
    fn column(&self, index: usize) -> Result<LentColumn>;
}

pub fn headings(table: &dyn LentTable) -> Result<Vec<Heading>> {
    check_rows(table.records() as u64)?;
    Ok(table.headings().iter().map(|name| Heading::new(name)).collect())
}

pub fn has_lists(table: &dyn LentTable, column: Column) -> bool {
    table.column(column.index).is_ok_and(|column| column.lengths.is_some())
}

/// A column beyond the last heading counts the records.
pub fn load(table: &dyn LentTable, columns: &[Column]) -> Result<Loaded> {
    let load = |column: &Column| -> Result<Stored> {
        if column.index == table.headings().len() {
            return Ok(Data::Unsigned((0..table.records() as u64).collect()).into());
        }
        let LentColumn { cells, lengths } = table.column(column.index)?;
        check_rows(cells.count() as u64)?;
        Ok(Stored { values: Data::Lent(cells).into(), lengths })
    };
    Loaded::join(columns, columns.iter().map(load).collect::<Result<_>>()?, 0..table.records())
}
