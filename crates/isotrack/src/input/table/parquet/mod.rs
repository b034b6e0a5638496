//! A table in Parquet. Each of its records is a row, or holds lists of rows.

mod column;
mod pandas;
mod schema;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;

use self::pandas::RangeIndex;
use self::schema::Leaf;
use super::memory::check_room;
use super::values::{Data, Loaded, Stored, check_rows};
use super::{Column, Heading, Place, Refusal};
use crate::guard::guarded;
use crate::input::contents::OnDisk;

const DAMAGED: &str = "the Parquet data are damaged";

/// So many records are in memory at a time, which lets the same pages serve for all.
const STEP_RECORDS: usize = 1 << 17;

pub struct Parquet {
    file: OnDisk,
    records: usize,
    leaves: Vec<Leaf>,
    /// It comes after the leaves.
    index: Option<RangeIndex>,
}

type Reader = SerializedFileReader<File>;
/// Gives a column's values for one range of records after another.
type Cursor<'a> = Box<dyn FnMut(Range<usize>) -> Result<Stored> + Send + 'a>;

impl Parquet {
    pub fn open(file: OnDisk) -> Result<(Self, Vec<Heading>)> {
        let mut source = File::open(&file.path)?;
        let mut end = [0; 4];
        source.seek(SeekFrom::End(-4)).and_then(|_| source.read_exact(&mut end))?;
        ensure!(&end == b"PAR1", "the file is truncated: it lacks Parquet's footer");
        let reader = open_reader(&file)?;
        let groups = reader.metadata().row_groups().iter();
        let records = groups.fold(0, |rows, group| u64::saturating_add(rows, group.num_rows() as u64));
        check_rows(records)?;

        let metadata = reader.metadata().file_metadata();
        let leaves = guarded(|| Ok(schema::leaves(metadata.schema()))).context(DAMAGED)?;
        let mut headings = Vec::from_iter(leaves.iter().map(|leaf| Heading::new(&leaf.name)));
        let is_new = |index: &RangeIndex| !headings.iter().any(|it| it.is(&Heading::new(&index.name)));
        let index = RangeIndex::find(metadata).filter(is_new);
        headings.extend(index.as_ref().map(|index| Heading::new(&index.name)));
        Ok((Self { file, records: records as usize, leaves, index }, headings))
    }

    pub fn has_lists(&self, column: Column) -> bool {
        self.leaves.get(column.index).is_some_and(|leaf| leaf.item_level.is_some())
    }

    /// A column beyond the last heading counts the records.
    fn cursor(&self, column: Column) -> Result<Cursor<'_>> {
        Ok(match (self.leaves.get(column.index), &self.index) {
            (Some(leaf), _) => column::open(open_reader(&self.file)?, column, leaf)?,
            (None, Some(index)) if column.index == self.leaves.len() => {
                index.check_length(self.records)?;
                Box::new(|records| Ok(index.values(records).into()))
            }
            (None, _) => Box::new(|records| Ok(Data::Unsigned(records.map(|it| it as u64).collect()).into())),
        })
    }

    /// Folds each step of records while the next is read.
    pub fn fold<P: Send>(
        &self,
        columns: &[Column],
        fold: impl Fn(Result<Loaded>, Place) -> Result<Vec<P>, Refusal> + Sync,
    ) -> Result<Vec<P>, Refusal> {
        let open = || -> Result<Vec<_>> {
            check_room(self.records * columns.len() * size_of::<f64>())?;
            columns.iter().map(|&column| self.cursor(column)).collect()
        };
        let mut cursors = open().map_err(|cause| (None, cause))?;
        let load = |first: usize| {
            let records = first..self.records.min(first + STEP_RECORDS);
            let stored: Vec<_> = cursors.par_iter_mut().map(|cursor| cursor(records.clone())).collect();
            Loaded::join(columns, stored.into_iter().collect::<Result<_>>()?, records)
        };
        let mut steps = (0..self.records.max(1)).step_by(STEP_RECORDS).map(load);
        let (mut parts, mut rows, mut next) = (Vec::new(), 0, steps.next());
        while let Some(step) = next {
            let step = step.map_err(|cause| (None, cause))?;
            let (first, folded);
            (first, rows) = (Place::new(0, rows), rows + step.rows);
            (next, folded) = rayon::join(|| steps.next(), || fold(Ok(step), first));
            parts.extend(folded?);
        }
        Ok(parts)
    }
}

/// Each thread needs its own, as clones of a file share their position.
fn open_reader(file: &OnDisk) -> Result<Reader> {
    let file = File::open(&file.path)?;
    guarded(|| Ok(Reader::new(file)?)).context(DAMAGED)
}
