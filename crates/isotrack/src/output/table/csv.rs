//! Writes a table as CSV. Floats get the fewest digits that read back exactly.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use csv::ByteRecord;
use rayon::prelude::*;

use super::{Data, Table};

/// Each thread formats about this many fields at a time.
const PIECE_FIELDS: usize = 1 << 14;
/// This many pieces are written while the next are formatted.
const WAVE_PIECES: usize = 128;

pub fn write(table: &Table, file: &mut (impl Write + Send)) -> Result<()> {
    let header = Vec::from_iter(table.columns.iter().map(|&(name, _)| name)).join(",") + "\n";
    let (rows, piece_rows) = (table.rows(), PIECE_FIELDS / table.columns.len().max(1));
    let starts = Vec::from_iter((0..rows).step_by(piece_rows));
    let piece = |&start: &usize| format(table, start..rows.min(start + piece_rows));
    let mut put = |pieces: &[Vec<u8>]| pieces.iter().try_for_each(|piece| file.write_all(piece));
    let mut ready = vec![header.into_bytes()];
    for wave in starts.chunks(WAVE_PIECES) {
        let (written, next) =
            rayon::join(|| put(&ready), || wave.par_iter().map(piece).collect::<Result<_>>());
        written?;
        ready = next?;
    }
    Ok(put(&ready)?)
}

fn format(table: &Table, rows: Range<usize>) -> Result<Vec<u8>> {
    let (mut writer, mut record) = (csv::Writer::from_writer(Vec::new()), ByteRecord::new());
    let (mut whole, mut real) = (itoa::Buffer::new(), ryu::Buffer::new());
    for row in rows {
        record.clear();
        for (_, data) in &table.columns {
            let field = match data {
                Data::Unsigned(values) => whole.format(values[row]),
                Data::Signed(values) => whole.format(values[row]),
                Data::Single(values) => values[row].map_or("", |value| real.format(value)),
                Data::Double(values) => values[row].map_or("", |value| real.format(value)),
                Data::Text(values) => values[row],
            };
            record.push_field(field.as_bytes());
        }
        writer.write_byte_record(&record)?;
    }
    Ok(writer.into_inner()?)
}
