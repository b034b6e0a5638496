//! Writes a table as CSV. Floats get the fewest digits that read back exactly.

use std::io::Write;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{Data, Table};

/// Each thread formats this many rows at a time.
const PIECE_ROWS: usize = 4096;

pub fn write(table: &Table, file: &mut impl Write) -> Result<()> {
    let header = Vec::from_iter(table.columns.iter().map(|&(name, _)| name)).join(",") + "\n";
    let format = |start: usize| -> Result<Vec<u8>> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        for row in start..table.rows().min(start + PIECE_ROWS) {
            writer.serialize(Row(table, row))?;
        }
        Ok(writer.into_inner()?)
    };
    let pieces: Result<Vec<_>> = (0..table.rows()).into_par_iter().step_by(PIECE_ROWS).map(format).collect();
    Ok([header.into_bytes()].iter().chain(&pieces?).try_for_each(|piece| file.write_all(piece))?)
}

struct Row<'a>(&'a Table, usize);

struct Field<'a>(&'a Data, usize);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.columns.iter().map(|(_, data)| Field(data, self.1)))
    }
}

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Data::Unsigned(values) => values[self.1].serialize(serializer),
            Data::Signed(values) => values[self.1].serialize(serializer),
            Data::Single(values) => values[self.1].serialize(serializer),
            Data::Double(values) => values[self.1].serialize(serializer),
            Data::Text(values) => values[self.1].serialize(serializer),
        }
    }
}
