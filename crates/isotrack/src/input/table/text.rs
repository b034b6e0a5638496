//! A table in CSV, which is parsed in pieces on all threads.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use csv::StringRecord;
use rayon::prelude::*;

use super::header::{self, Header};
use super::{Heading, Place, Refusal, Row};
use crate::input::text::last_line;

const PIECE_BYTES: usize = 1 << 19;

pub struct Text {
    text: String,
    header: Range<usize>,
    separator: u8,
    /// Up to the last column that has a name.
    width: usize,
}

impl Text {
    pub fn open(text: String, wanted: &[&str]) -> Result<(Self, Vec<Heading>)> {
        let Header { start, end, separator, mut headings } = Header::find(&text, wanted)?;
        let width = headings.iter().rposition(|it| !it.text.is_empty()).map_or(0, |last| last + 1);
        headings.truncate(width);
        Ok((Self { text, header: start..end, separator, width }, headings))
    }

    pub fn fold<P: Default + Send>(
        &self,
        visit: impl Fn(&mut P, Row) -> Result<()> + Sync,
    ) -> Result<Vec<P>, Refusal> {
        let parts: Vec<_> = self.pieces().into_par_iter().map(|piece| self.parse(piece, &visit)).collect();
        let body = self.header.end..self.text.len();
        match parts.into_iter().collect() {
            // A piece that ends within quotes fails, though the whole may be sound.
            Err(_) if self.text[body.clone()].contains('"') => Ok(vec![self.parse(body, &visit)?]),
            parts => parts,
        }
    }

    /// The data, cut after line breaks.
    fn pieces(&self) -> Vec<Range<usize>> {
        let (bytes, mut pieces, mut start) = (self.text.as_bytes(), Vec::new(), self.header.end);
        while start < bytes.len() {
            let last = (start + PIECE_BYTES..bytes.len()).find(|&at| matches!(bytes[at], b'\n' | b'\r'));
            let end = last.map_or(bytes.len(), |last| last + 1);
            pieces.push(start..end);
            start = end;
        }
        pieces
    }

    /// Visits each record that is not blank or a comment.
    fn parse<P: Default>(
        &self,
        piece: Range<usize>,
        visit: impl Fn(&mut P, Row) -> Result<()>,
    ) -> Result<P, Refusal> {
        let mut reader = header::reader(&self.text[piece.clone()], self.separator);
        let (mut part, mut record, mut start) = (P::default(), StringRecord::new(), piece.start);
        // A flexible reader of valid text in memory has no way to fail.
        while reader.read_record(&mut record).expect("text parses as CSV") {
            let (place, end) = (Place(start), piece.start + reader.position().byte() as usize);
            let mut take = || {
                let content = record.as_slice().trim_start();
                ensure!(
                    end < piece.end || !has_open_quote(&self.text[start..end]),
                    "a quote is never closed"
                );
                if content.is_empty() || is_comment(content) {
                    return Ok(());
                }
                check_width(&record, self.width, || self.text[end..].trim_start().is_empty())?;
                visit(&mut part, Row::of_text(&record, place))
            };
            take().map_err(|cause| (place, cause))?;
            start = end;
        }
        Ok(part)
    }

    pub fn ends_in_line_break(&self) -> bool {
        self.text.ends_with(['\n', '\r'])
    }

    pub fn header_place(&self) -> Place {
        Place(self.header.start)
    }

    /// The first line from a place on that is not empty. Lines are counted only for messages.
    pub fn line_at(&self, Place(offset): Place) -> usize {
        let rest = self.text[offset..].trim_start_matches(['\n', '\r']);
        last_line(&self.text.as_bytes()[..self.text.len() - rest.len()])
    }
}

/// Such a quote takes in all that follows, and so ends up in the last record.
fn has_open_quote(record: &str) -> bool {
    record.matches('"').count() % 2 == 1
}

/// A spreadsheet's `#N/A` or `#REF!` is a bad value, not a comment. Markdown's fences count as comments.
fn is_comment(content: &str) -> bool {
    content.starts_with("```")
        || content.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

fn check_width(record: &StringRecord, width: usize, is_last: impl Fn() -> bool) -> Result<()> {
    let fields = record.len();
    if fields < width {
        let hint = if is_last() { ": the file may be truncated" } else { "" };
        bail!("the line has {fields} of the header's {width} fields{hint}");
    }
    ensure!(
        (width..fields).all(|index| record[index].trim().is_empty()),
        "the line has {fields} fields, but the header has {width}: if numbers hold commas, separate fields with ;"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::Column;
    use super::*;

    const ROWS: u32 = 100_000;

    fn ids(text: String) -> Result<Vec<u32>, (usize, String)> {
        let (table, _) = Text::open(text, &["id"]).unwrap();
        assert!(table.pieces().len() > 1);
        let id = Column { index: 0, name: "id" };
        let parts = table.fold(|part: &mut Vec<u32>, row| row.whole(id).map(|id| part.push(id)));
        parts.map(|parts| parts.concat()).map_err(|(place, cause)| (table.line_at(place), cause.to_string()))
    }

    fn table(line: impl Fn(u32) -> String) -> String {
        "id,note\n".to_owned() + &String::from_iter((0..ROWS).map(line))
    }

    #[test]
    fn pieces_give_every_row_once_and_in_order() {
        for rest in ["plain\n", "plain\r\n", "plain\r", "\"a\n1,b\n2,c\n3,d\"\n"] {
            assert!(ids(table(|id| format!("{id},{rest}"))).unwrap().into_iter().eq(0..ROWS), "{rest:?}");
        }
    }

    #[test]
    fn the_first_bad_line_is_named_whichever_piece_ends_first() {
        let text =
            table(|id| if id % 40_000 == 39_999 { "x,bad\r\n".into() } else { format!("{id},good\r\n") });
        assert_eq!(ids(text).unwrap_err().0, 40_001);
    }

    #[test]
    fn an_open_quote_swallows_no_rows() {
        let text = table(|id| format!("{id},{}\n", if id == 7 { "\"open" } else { "plain" }));
        assert_eq!(ids(text).unwrap_err(), (9, "a quote is never closed".into()));
    }
}
