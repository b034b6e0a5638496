//! A run of rows in which every cell that is wanted is a plain number.
//!
//! Most of a large file is like that, and is read several times as fast a column at a time. Any other run is read row by
//! row, which alone knows other spellings and gives errors.

use std::borrow::Cow;

use super::{Column, Place};

/// How a part is made of a block. It must be the part that its rows would give.
pub struct Shortcut<'a, P> {
    /// Those that hold integers which are not negative, in text with nothing but their own digits.
    pub counts: Vec<Column>,
    /// Those that hold finite numbers.
    pub reals: Vec<Column>,
    /// `None` leaves the block to be read row by row.
    pub convert: &'a (dyn Fn(&Block) -> Option<P> + Sync),
}

impl<P> Shortcut<'_, P> {
    /// A block of no rows, with a place for each of its columns.
    pub(super) fn empty_block<'b>(&self) -> Block<'b> {
        let width = self.counts.iter().chain(&self.reals).map(|column| column.index + 1).max().unwrap_or(0);
        Block { places: Vec::new(), counts: vec![Vec::new(); width], reals: vec![Cow::default(); width] }
    }
}

pub struct Block<'a> {
    /// Of each row.
    pub places: Vec<Place>,
    /// By the columns' indices.
    pub(super) counts: Vec<Vec<u64>>,
    pub(super) reals: Vec<Cow<'a, [f64]>>,
}

impl Block<'_> {
    pub fn counts(&self, column: Column) -> &[u64] {
        &self.counts[column.index]
    }

    pub fn reals(&self, column: Column) -> &[f64] {
        &self.reals[column.index]
    }
}
