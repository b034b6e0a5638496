//! A table in Parquet. Each of its records is a row, or holds lists of rows.

mod column;
mod pandas;
mod schema;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, ensure};
use parquet::file::reader::{FileReader, SerializedFileReader};
use rayon::prelude::*;

use self::pandas::RangeIndex;
use self::schema::Leaf;
use super::memory::{check_room, collect};
use super::values::{Data, Loaded, Stored, check_rows};
use super::{Column, Heading};
use crate::guard::guarded;
use crate::input::contents::OnDisk;

const DAMAGED: &str = "the Parquet data are damaged";

pub struct Parquet {
    file: OnDisk,
    records: usize,
    leaves: Vec<Leaf>,
    /// It comes after the leaves.
    index: Option<RangeIndex>,
}

type Reader = SerializedFileReader<File>;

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
    pub fn load(&self, columns: &[Column]) -> Result<Loaded> {
        check_room(self.records * columns.len() * size_of::<f64>())?;
        let load = |&column: &Column| -> Result<Stored> {
            match (self.leaves.get(column.index), &self.index) {
                (Some(leaf), _) => column::load(&open_reader(&self.file)?, column, leaf),
                (None, Some(index)) if column.index == self.leaves.len() => {
                    Ok(index.values(self.records)?.into())
                }
                (None, _) => Ok(Data::Unsigned(collect(self.records, 0..self.records as u64)?).into()),
            }
        };
        let stored: Vec<_> = columns.par_iter().map(load).collect();
        Loaded::join(columns, stored.into_iter().collect::<Result<_>>()?, self.records)
    }
}

/// Each thread needs its own, as clones of a file share their position.
fn open_reader(file: &OnDisk) -> Result<Reader> {
    let file = File::open(&file.path)?;
    guarded(|| Ok(Reader::new(file)?)).context(DAMAGED)
}
