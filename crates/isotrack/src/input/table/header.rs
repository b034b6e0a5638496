//! Finds a table's header line, and with it the separator.

use anyhow::{Context, Result, ensure};

use super::Heading;
use super::dialect::{Dialect, SEPARATORS, is_comment};

/// Titles and comments above the header may take this many bytes.
const MAX_PREAMBLE_BYTES: usize = 1 << 16;

pub struct Header {
    /// Where the line starts in the text.
    pub start: usize,
    pub end: usize,
    pub dialect: Dialect,
    pub headings: Vec<Heading>,
}

impl Header {
    /// The line and separator that give the most of the `wanted` columns. Among equals it is the last above the data,
    /// but a comment yields to any other line.
    pub fn find(text: &str, wanted: &[&str]) -> Result<Self> {
        ensure!(!text.trim_start().is_empty(), "the file is empty");
        let keys = Vec::from_iter(wanted.iter().map(|name| Heading::new(name)));
        let (mut best, mut merit, mut start) = (None::<Self>, (0, true), 0);
        for line in text[..text.floor_char_boundary(MAX_PREAMBLE_BYTES)].split_inclusive(['\n', '\r']) {
            if best.as_ref().is_some_and(|best| best.is_followed_by(line, merit.0)) {
                break;
            }
            let end = start + line.len();
            for separator in SEPARATORS.into_iter().filter(|separator| line.as_bytes().contains(separator)) {
                let dialect = Dialect::of_header(line, separator);
                let headings = dialect.headings(line);
                let found = keys.iter().filter(|key| headings.iter().any(|it| it.is(key))).count();
                let own = (found, !line.starts_with('#'));
                let is_new_line = best.as_ref().is_some_and(|best| best.start < start);
                if own > merit || (own == merit && is_new_line) {
                    (best, merit) = (Some(Self { start, end, dialect, headings }), own);
                }
            }
            start = end;
        }
        let mut header = best.with_context(|| {
            format!("no header line was found: this must be a CSV file with the columns {}", wanted.join(","))
        })?;
        header.suit_rows(&text[..text.floor_char_boundary(2 * MAX_PREAMBLE_BYTES)]);
        Ok(header)
    }

    /// Takes from the first rows what the header's line does not show: an index, or another separator.
    fn suit_rows(&mut self, text: &str) {
        let own = &text[self.start..self.end];
        let mut below = text[self.end..].split_inclusive(['\n', '\r']).scan(self.end, |end, line| {
            *end += line.len();
            Some((line, *end))
        });
        let Some((row, end)) = below.find(|(line, _)| !line.trim().is_empty() && !is_comment(line.trim()))
        else {
            return;
        };
        let row = row.trim_end_matches(['\n', '\r']);
        let width = self.headings.len();
        if let Some(index) = self.dialect.index_headings(own, row) {
            self.headings.splice(..0, index);
            self.end = end;
        } else if self.dialect.has_unnamed_index(own, row) {
            self.headings.insert(0, Heading::new(""));
        } else if !self.dialect.is_row(row, width, 0)
            && let Some(dialect) = Dialect::of_rows().find(|other| other.is_row(row, width, width))
        {
            self.dialect = dialect;
        }
    }

    /// Whether a line looks like data under this header, which names this many columns of numbers.
    fn is_followed_by(&self, line: &str, named: usize) -> bool {
        self.dialect.is_row(line, self.headings.len(), named.div_ceil(2))
    }
}
