//! Finds a table's header line, and with it the separator.

use anyhow::{Context, Result, ensure};

use super::dialect::{Dialect, bare};
use super::{Heading, number};

const SEPARATORS: [u8; 5] = *b",;\t| ";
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
        let below = &text[header.end..text.floor_char_boundary(2 * MAX_PREAMBLE_BYTES)];
        let first_row = below.split(['\n', '\r']).find(|line| !line.trim().is_empty()).unwrap_or_default();
        if header.dialect.has_unnamed_index(&text[header.start..header.end], first_row) {
            header.headings.insert(0, Heading::new(""));
        }
        Ok(header)
    }

    /// Whether a line looks like data under this header, which names this many columns of numbers.
    fn is_followed_by(&self, line: &str, named: usize) -> bool {
        let fields = self.dialect.fields(line);
        let numbers = fields.iter().filter(|field| number::real(bare(field)).is_some()).count();
        fields.len() == self.headings.len() && 2 * numbers >= named
    }
}
