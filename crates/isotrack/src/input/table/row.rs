//! One row of a table, and its values as numbers.

use anyhow::{Error, Result, anyhow};
use csv::StringRecord;

use super::values::Values;
use super::{dialect, number};

/// Longer fields are cut short in messages.
const MAX_QUOTED_CHARS: usize = 40;

#[derive(Clone, Copy)]
pub struct Column {
    pub(super) index: usize,
    pub(super) name: &'static str,
}

/// Where a row is: its offset in a text, and otherwise its index, with the number of its tree in the upper half.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Place(pub u64);

impl Place {
    pub(super) fn new(tree: usize, index: usize) -> Self {
        Self((tree as u64) << u32::BITS | index as u64)
    }

    pub(super) fn tree(self) -> usize {
        (self.0 >> u32::BITS) as usize
    }

    /// Of a row in a binary table.
    pub fn index(self) -> u32 {
        self.0 as u32
    }
}

/// One value of a table.
#[derive(PartialEq)]
#[allow(missing_docs)]
pub enum Cell<'a> {
    Empty,
    Text(&'a str),
    Whole(i128),
    Real(f64),
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    fields: Fields<'a>,
    pub place: Place,
}

#[derive(Clone, Copy)]
enum Fields<'a> {
    Text(&'a StringRecord),
    /// Each column with the row at which it starts.
    Loaded(&'a [(&'a Values, usize)]),
}

/// The conversion is a slow call, which this keeps away from the usual numbers.
#[inline(never)]
fn wide_to_real(value: i128) -> f64 {
    value as f64
}

impl<'a> Row<'a> {
    pub(super) fn of_text(record: &'a StringRecord, place: Place) -> Self {
        Self { fields: Fields::Text(record), place }
    }

    pub(super) fn of_values(columns: &'a [(&'a Values, usize)], place: Place) -> Self {
        Self { fields: Fields::Loaded(columns), place }
    }

    #[inline(always)]
    fn cell(&self, column: Column) -> Cell<'a> {
        let cell = match self.fields {
            Fields::Text(record) => Cell::Text(dialect::bare(&record[column.index])),
            Fields::Loaded(columns) => {
                let (values, first) = columns[column.index];
                values.cell(self.place.index() as usize - first)
            }
        };
        if matches!(cell, Cell::Text("")) { Cell::Empty } else { cell }
    }

    pub fn is_empty(&self, column: Column) -> bool {
        matches!(self.cell(column), Cell::Empty)
    }

    #[inline(always)]
    fn number(&self, column: Column) -> Option<f64> {
        match self.cell(column) {
            Cell::Empty => None,
            Cell::Text(field) => number::real(field),
            Cell::Whole(value) => {
                Some(i64::try_from(value).map_or_else(|_| wide_to_real(value), |it| it as f64))
            }
            Cell::Real(value) => Some(value),
        }
    }

    #[inline(always)]
    pub fn real(&self, column: Column) -> Result<f64> {
        self.number(column).filter(|it| it.is_finite()).ok_or_else(|| self.refuse(column, "a finite number"))
    }

    /// `None` for an empty field or NaN.
    #[inline(always)]
    pub fn optional_real(&self, column: Column) -> Result<Option<f64>> {
        match self.number(column) {
            None if !self.is_empty(column) => Err(self.refuse(column, "a number or empty")),
            value => Ok(value.filter(|value| !value.is_nan())),
        }
    }

    /// `None` unless the value is a whole number that is not negative.
    #[inline(always)]
    pub fn count(&self, column: Column) -> Option<u64> {
        match self.cell(column) {
            Cell::Empty => None,
            Cell::Text(field) => number::whole(field),
            Cell::Whole(value) => value.try_into().ok(),
            Cell::Real(value) => number::exactly_whole(value),
        }
    }

    /// The same for an integer, or for text with nothing but the number's own digits.
    #[inline]
    pub fn plain_count(&self, column: Column) -> Option<u64> {
        match self.cell(column) {
            Cell::Text("0") => Some(0),
            Cell::Text(field) if !field.starts_with(['0', '+']) => field.parse().ok(),
            Cell::Whole(value) => value.try_into().ok(),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn whole<T: TryFrom<u64>>(&self, column: Column) -> Result<T> {
        self.count(column).and_then(|value| T::try_from(value).ok()).ok_or_else(|| {
            let max = u64::MAX >> (64 - 8 * size_of::<T>());
            self.refuse(column, &format!("a whole number from 0 to {max}, with no thousands separator"))
        })
    }

    /// The value as text, which must not be NaN.
    pub fn name(&self, column: Column) -> Result<String> {
        match self.number(column) {
            Some(value) if value.is_nan() => Err(self.refuse(column, "a number or a name")),
            _ => Ok(self.text(column).unwrap_or_default()),
        }
    }

    fn text(&self, column: Column) -> Option<String> {
        match self.cell(column) {
            Cell::Empty => None,
            Cell::Text(field) => Some(field.into()),
            Cell::Whole(value) => Some(value.to_string()),
            Cell::Real(value) => Some(format!("{value:?}")),
        }
    }

    #[cold]
    fn refuse(&self, column: Column, expected: &str) -> Error {
        match self.text(column) {
            None => anyhow!("{} is empty, but it must be {expected}", column.name),
            Some(field) => {
                let shown: String = field.chars().take(MAX_QUOTED_CHARS).collect();
                anyhow!("{} is {shown:?}, but it must be {expected}", column.name)
            }
        }
    }
}
