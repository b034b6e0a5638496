//! Writes a table as CSV. Floats get the fewest digits that read back exactly.

use std::io::Write;
use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use super::{Data, Table};

/// Each thread formats about this many fields at a time.
const PIECE_FIELDS: usize = 1 << 14;
const USUAL_FIELD_BYTES: usize = 12;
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
        let (written, next) = rayon::join(|| put(&ready), || wave.par_iter().map(piece).collect());
        written?;
        ready = next;
    }
    Ok(put(&ready)?)
}

/// No number needs quotes, and asking the library about each would take longer than spelling it.
fn format(table: &Table, rows: Range<usize>) -> Vec<u8> {
    let (mut text, rules) = (Vec::with_capacity(USUAL_FIELD_BYTES * PIECE_FIELDS), csv_core::Writer::new());
    let (mut whole, mut real) = (itoa::Buffer::new(), ryu::Buffer::new());
    for row in rows {
        for (_, data) in &table.columns {
            match data {
                Data::Unsigned(values) => text.extend(whole.format(values[row]).as_bytes()),
                Data::Signed(values) => text.extend(whole.format(values[row]).as_bytes()),
                Data::Single(values) => text.extend(values[row].map_or("", |it| real.format(it)).as_bytes()),
                Data::Double(values) => text.extend(values[row].map_or("", |it| real.format(it)).as_bytes()),
                Data::Text(values) if rules.should_quote(values[row].as_bytes()) => {
                    text.extend(quoted(values[row]))
                }
                Data::Text(values) => text.extend(values[row].as_bytes()),
            }
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
    text
}

fn quoted(field: &str) -> Vec<u8> {
    let mut inner = vec![0; 2 * field.len()];
    let (_, _, len) = csv_core::quote(field.as_bytes(), &mut inner, b'"', b'\\', true);
    [b"\"", &inner[..len], b"\""].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back_as_it_was() {
        let names = ["plain", "a,b", "5\" pipe", "\"", "two\nlines", "cr\r", "", " é "];
        let values = (0..names.len()).map(|row| (row % 2 == 1).then_some(row as f32)).collect();
        let table = Table::new("named", [("event", names.into_iter().collect()), ("value", values)]);
        let mut text = Vec::new();
        write(&table, &mut text).unwrap();
        let records = Vec::from_iter(csv::Reader::from_reader(&text[..]).into_records().map(Result::unwrap));
        assert_eq!(Vec::from_iter(records.iter().map(|record| &record[0])), names);
        assert_eq!([&records[0][1], &records[1][1]], ["", "1.0"]);
    }
}
