//! A table in CSV, which is parsed in pieces on all threads.

use std::io::Read;
use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use csv::StringRecord;
use rayon::prelude::*;

use super::dialect::{COORDINATES, Dialect, is_comment};
use super::header::Header;
use super::memory::check_room_for_piece;
use super::values::MAX_ROWS;
use super::{Heading, Place, Refusal, Row, Shortcut, plain};
use crate::input::text::{Decoded, last_line};

const PIECE_BYTES: usize = 1 << 19;
/// Asking how much memory is left is slow, so a shortcut does that once in this many pieces.
const CHECKED_PIECES: usize = 4;
const MAX_LINE_MIB: usize = 1;
const MAX_LINE_BYTES: usize = MAX_LINE_MIB << 20;
const OPEN_QUOTE: &str = "a quote is never closed";
const QUOTED_ROWS: &str = "a quote is closed only in a later row, and would hide those between: take it out";

pub struct Text {
    text: Decoded,
    header: Range<usize>,
    dialect: Dialect,
    /// Up to the last column that has a name.
    width: usize,
    /// The bytes below the header that come before any `#`.
    unmarked: usize,
}

/// What is counted and sought in one pass, as each pass over a large text waits for memory.
struct Survey {
    /// CRLF counts twice.
    breaks: usize,
    /// The bytes before any `#`.
    unmarked: usize,
}

impl Survey {
    fn of(bytes: &[u8]) -> Self {
        let of_piece = |(number, piece): (usize, &[u8])| Self {
            breaks: memchr::memchr_iter(b'\n', piece).count() + memchr::memchr_iter(b'\r', piece).count(),
            unmarked: memchr::memchr(b'#', piece).map_or(bytes.len(), |at| number * PIECE_BYTES + at),
        };
        let join =
            |a: Self, b: Self| Self { breaks: a.breaks + b.breaks, unmarked: a.unmarked.min(b.unmarked) };
        let none = || Self { breaks: 0, unmarked: bytes.len() };
        bytes.par_chunks(PIECE_BYTES).enumerate().map(of_piece).reduce(none, join)
    }
}

impl Text {
    pub fn open(text: Decoded, wanted: &[&str]) -> Result<(Self, Vec<Heading>)> {
        let bytes = text.as_bytes();
        let Header { start, end, dialect, mut headings } = Header::find(&text, wanted)?;
        let Survey { breaks, unmarked } = Survey::of(&bytes[end..]);
        let may_have_too_many = (end + breaks) as u64 >= MAX_ROWS;
        ensure!(
            !may_have_too_many || last_line(bytes) as u64 <= MAX_ROWS,
            "the file has more than {MAX_ROWS} lines, which is the limit"
        );
        let width = headings.iter().rposition(|it| !it.text.is_empty()).map_or(0, |last| last + 1);
        headings.truncate(width);
        Ok((Self { text, header: start..end, dialect, width, unmarked }, headings))
    }

    pub fn fold<P: Default + Send>(
        &self,
        shortcut: Option<&Shortcut<P>>,
        visit: impl Fn(&mut P, Row) -> Result<()> + Sync,
    ) -> Result<Vec<P>, Refusal> {
        let fold_piece = |(number, piece): (usize, Range<usize>)| {
            check_room_for_piece(number % CHECKED_PIECES == 1)?;
            match shortcut.and_then(|shortcut| self.take_shortcut(piece.clone(), shortcut)) {
                Some(part) => Ok(vec![part]),
                None => self.parse(piece, &visit),
            }
        };
        let parts: Vec<_> = self.pieces().into_par_iter().enumerate().map(fold_piece).collect();
        let body = self.header.end..self.text.len();
        match parts.into_iter().collect::<Result<Vec<_>, _>>() {
            // A piece that ends within quotes fails, though the whole may be sound.
            Err((Some(_), _)) if self.text[body.clone()].contains('"') => self.parse(body, &visit),
            parts => Ok(parts?.into_iter().flatten().collect()),
        }
    }

    fn take_shortcut<P>(&self, piece: Range<usize>, shortcut: &Shortcut<P>) -> Option<P> {
        let text = self.text.as_bytes().get(piece.clone()).filter(|text| text.len() < MAX_LINE_BYTES)?;
        (shortcut.convert)(&plain::block(text, piece.start, self.dialect, self.width, shortcut)?)
    }

    /// The data, cut after line breaks.
    fn pieces(&self) -> Vec<Range<usize>> {
        let (bytes, mut pieces, mut start) = (self.text.as_bytes(), Vec::new(), self.header.end);
        while start < bytes.len() {
            let from = bytes.len().min(start + PIECE_BYTES);
            let end =
                memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |last| from + last + 1);
            pieces.push(start..end);
            start = end;
        }
        pieces
    }

    /// Visits each record that is not blank or a comment. A long range gives several parts.
    fn parse<P: Default>(
        &self,
        range: Range<usize>,
        visit: impl Fn(&mut P, Row) -> Result<()>,
    ) -> Result<Vec<P>, Refusal> {
        let read_from = |start| (start, self.dialect.reader(self.text[start..range.end].as_bytes().take(0)));
        let (mut origin, mut reader) = read_from(range.start);
        let mut record = StringRecord::new();
        let mut spare = StringRecord::new();
        let mut parts = Vec::new();
        let mut start = range.start;
        while start < range.end {
            check_room_for_piece(start > self.header.end)?;
            let part_end = range.end.min(start + 2 * PIECE_BYTES);
            let mut part = P::default();
            while start < part_end {
                if let Some(length) = comment_with_quote(&self.text[start..range.end]) {
                    start += length;
                    (origin, reader) = read_from(start);
                    continue;
                }
                let place = Place(start as u64);
                // The parser would otherwise take memory for a record of any length.
                reader.get_mut().set_limit(MAX_LINE_BYTES as u64);
                let has_record = reader.read_record(&mut record);
                if reader.get_ref().limit() == 0 {
                    return Err((Some(place), self.too_long(start)));
                }
                if !has_record.expect("a flexible reader takes any valid text") {
                    start = range.end;
                    break;
                }
                let end = origin + reader.position().byte() as usize;
                let mut take = || {
                    let line = &self.text[start..end];
                    ensure!(end < range.end || !self.dialect.has_open_quote(line), OPEN_QUOTE);
                    self.check_no_row_is_quoted(&record, line)?;
                    let content = record.as_slice().trim_start();
                    // A spreadsheet puts quotes round a comment, but also round a row's first field.
                    let is_quoted_comment =
                        is_comment(content) && !self.dialect.is_row(line, self.width, COORDINATES);
                    if content.is_empty() || is_quoted_comment || is_comment(line.trim()) {
                        return Ok(());
                    }
                    let record = self.dialect.without_padding(&record, self.width, &mut spare);
                    self.check_width(record, end)?;
                    visit(&mut part, Row::of_text(record, place))
                };
                take().map_err(|cause| (Some(place), cause))?;
                start = end;
            }
            parts.push(part);
        }
        Ok(parts)
    }

    fn too_long(&self, start: usize) -> anyhow::Error {
        let record = &self.text[start..self.text.floor_char_boundary(start + MAX_LINE_BYTES)];
        match self.dialect.has_open_quote(record) {
            true => anyhow!(OPEN_QUOTE),
            false => anyhow!("the line is longer than {MAX_LINE_MIB} MiB, which is the limit"),
        }
    }

    /// Two stray quotes, such as ditto marks, make one field of all that lies between them.
    fn check_no_row_is_quoted(&self, record: &StringRecord, lines: &str) -> Result<()> {
        if memchr::memchr2(b'\n', b'\r', record.as_slice().as_bytes()).is_none() {
            return Ok(());
        }
        let rows = lines.split(['\n', '\r']).filter(|line| self.dialect.holds_row(line, self.width));
        ensure!(rows.count() < 2, QUOTED_ROWS);
        Ok(())
    }

    /// The record ends at `end`.
    fn check_width(&self, record: &StringRecord, end: usize) -> Result<()> {
        let width = self.width;
        let fields = record.len();
        if fields < width {
            let is_last = self.text[end..].trim_start().is_empty();
            let hint = if is_last { ": the file may be truncated" } else { "" };
            bail!("the line has {fields} of the header's {width} fields{hint}");
        }
        ensure!(
            (width..fields).all(|index| record[index].trim().is_empty()),
            "the line has {fields} fields, but the header has {width}: {}",
            self.dialect.advice_on_extra_fields()
        );
        Ok(())
    }

    /// The lines below the header that start with `#`, perhaps after padding or a quote.
    pub fn comments(&self) -> impl Iterator<Item = (Place, &str)> {
        let body = &self.text[self.header.end..];
        let from = self.unmarked;
        memchr::memchr_iter(b'#', &body.as_bytes()[from..]).map(move |at| from + at).filter_map(|at| {
            let before = body[..at].trim_end_matches([' ', '\t', '"']);
            let is_first = before.is_empty() || before.ends_with(['\n', '\r']);
            let line = is_first.then(|| body[at..].split(['\n', '\r']).next())??;
            is_comment(line).then_some((Place((self.header.end + before.len()) as u64), line))
        })
    }

    /// As NumPy does for each table that it adds to a file.
    pub fn repeats_header(&self, comment: &str) -> bool {
        let words = |line| str::trim_start_matches(line, '#').trim();
        words(comment) == words(&self.text[self.header.clone()])
    }

    pub fn is_like_a_row(&self, comment: &str) -> bool {
        self.dialect.is_row(comment, self.width, 2)
    }

    pub fn ends_in_line_break(&self) -> bool {
        self.text.ends_with(['\n', '\r'])
    }

    pub fn header_place(&self) -> Place {
        Place(self.header.start as u64)
    }

    /// The first line from a place on that is not empty. Lines are counted only for messages.
    pub fn line_at(&self, Place(offset): Place) -> usize {
        let rest = self.text[offset as usize..].trim_start_matches(['\n', '\r']);
        last_line(&self.text.as_bytes()[..self.text.len() - rest.len()])
    }
}

/// Where the first line that is not blank ends, if it is a comment that the CSV parser must not see.
fn comment_with_quote(text: &str) -> Option<usize> {
    let rest = Some(text.trim_start()).filter(|rest| rest.starts_with(['#', '`']))?;
    let line = rest.split(['\n', '\r']).next()?;
    (is_comment(line) && line.contains('"')).then(|| text.len() - rest.len() + line.len())
}

#[cfg(test)]
mod tests {
    use super::super::Column;
    use super::*;

    const ROWS: u32 = 100_000;

    fn ids(text: String) -> Result<Vec<u32>, (usize, String)> {
        let (table, _) = Text::open(Decoded::of(text.into()).unwrap(), &["id"]).unwrap();
        assert!(table.pieces().len() > 1);
        let id = Column { index: 0, name: "id" };
        let parts = table.fold(None, |part: &mut Vec<u32>, row| row.whole(id).map(|id| part.push(id)));
        parts
            .map(|parts| parts.concat())
            .map_err(|(place, cause)| (table.line_at(place.unwrap()), cause.to_string()))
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
    fn a_quote_in_a_comment_opens_nothing() {
        let comment =
            |id| ["# off,\"see log\r\n", "\n # pipe of 5\"\n"].get(id as usize % 999).unwrap_or(&"");
        let text = table(|id| format!("{}{id},plain\n", comment(id))) + "# end,\"";
        assert!(ids(text).unwrap().into_iter().eq(0..ROWS));
    }

    #[test]
    fn an_open_quote_swallows_no_rows() {
        let text = table(|id| format!("{id},{}\n", if id == 7 { "\"open" } else { "plain" }));
        assert_eq!(ids(text).unwrap_err(), (9, "a quote is never closed".into()));
    }
}
