//! How the lines of a text are cut into fields.

use std::io::Read;

use csv::StringRecord;

use super::{Heading, number};

pub const SEPARATORS: [u8; 5] = *b",;\t| ";
pub const SPACE: u8 = b' ';
/// A row has at least this many numbers.
pub const COORDINATES: usize = 3;

#[derive(Clone, Copy)]
pub struct Dialect {
    separator: u8,
    /// Whether the header has runs of spaces, so that such a run never stands for an empty field.
    is_aligned: bool,
}

impl Dialect {
    pub fn of_header(line: &str, separator: u8) -> Self {
        Self { separator, is_aligned: separator == SPACE && line.trim().contains("  ") }
    }

    pub fn separator(self) -> u8 {
        self.separator
    }

    /// Those that rows may have under a header in another. NumPy writes whatever header it is given.
    pub fn of_rows() -> impl Iterator<Item = Self> {
        SEPARATORS.into_iter().map(|separator| Self { separator, is_aligned: separator == SPACE })
    }

    /// Whether a line has this many fields, and at least this many numbers among them.
    pub fn is_row(self, line: &str, width: usize, numbers: usize) -> bool {
        let fields = self.fields(line);
        fields.len() == width
            && fields.iter().filter_map(|field| number::real(bare(field))).count() >= numbers
    }

    /// Whether a line has room for a whole row with a position, if its quotes mean nothing.
    pub fn holds_row(self, line: &str, width: usize) -> bool {
        let fields = Vec::from_iter(line.split(char::from(self.separator)));
        let numbers = fields.iter().filter_map(|field| number::real(bare(field)));
        fields.len() >= width && numbers.count() >= COORDINATES
    }

    pub fn reader<R: Read>(self, source: R) -> csv::Reader<R> {
        csv::ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(source)
    }

    /// Such a quote takes in all that follows, even another line. One within a field, as in `5"`, opens nothing.
    pub fn has_open_quote(self, record: &str) -> bool {
        let followed = || self.reader(record.as_bytes().chain(&b"\nnext"[..])).into_records();
        record.contains('"') && followed().count() == 1
    }

    fn record(self, line: &str) -> StringRecord {
        self.reader(line.as_bytes()).into_records().next().and_then(Result::ok).unwrap_or_default()
    }

    /// Between spaces, only those that are not empty.
    pub fn fields(self, line: &str) -> StringRecord {
        // NumPy writes the header as a comment.
        let record = self.record(line.strip_prefix('#').map_or(line, str::trim_start));
        if self.separator == SPACE { words(&record).collect() } else { record }
    }

    pub fn headings(self, line: &str) -> Vec<Heading> {
        let mut names = Vec::<String>::new();
        for field in &self.fields(line) {
            match names.last_mut() {
                // A unit, as in `x [mm]`, is no column of its own.
                Some(name) if self.separator == SPACE && field.starts_with(['[', '(']) => *name += field,
                _ => names.push(bare(field).into()),
            }
        }
        names.iter().map(|name| Heading::new(name)).collect()
    }

    /// Whether each row starts with a label that has no heading, as R writes, and pandas between spaces.
    pub fn has_unnamed_index(self, header: &str, row: &str) -> bool {
        if self.separator != SPACE {
            let fields = self.fields(row);
            let has_one_more = fields.len() == self.fields(header).len() + 1;
            let is_last_filled = fields.iter().next_back().is_some_and(|last| !bare(last).is_empty());
            return header.starts_with('"') && row.starts_with('"') && has_one_more && is_last_filled;
        }
        let indent = header.len() - header.trim_start_matches(' ').len();
        let is_under_gap = row.find(' ').is_some_and(|label_end| label_end <= indent);
        let has_place = match self.is_aligned {
            true => is_under_gap,
            false => {
                (indent > 0 && !row.starts_with(' ')) || (header.starts_with('"') && row.starts_with('"'))
            }
        };
        let is_plain = !self.is_aligned && self.record(row).len() == self.record(header).len() && indent == 1;
        has_place && (is_plain || self.fields(row).len() == self.headings(header).len() + 1)
    }

    /// The headings of an index, which pandas writes on a line of their own under the gap at the header's start.
    pub fn index_headings(self, header: &str, next: &str) -> Option<Vec<Heading>> {
        let indent = header.len() - header.trim_start_matches(' ').len();
        let is_under_gap = next.starts_with(char::is_alphabetic) && next.trim_end().len() < indent;
        (self.separator == SPACE && is_under_gap).then(|| self.headings(next))
    }

    /// A record without the empty fields that runs of spaces give. Under a header with single spaces, those are
    /// missing values unless the record is complete without them.
    pub fn without_padding<'a>(
        self,
        record: &'a StringRecord,
        width: usize,
        spare: &'a mut StringRecord,
    ) -> &'a StringRecord {
        if self.separator != SPACE {
            return record;
        }
        spare.clear();
        spare.extend(words(record));
        if self.is_aligned || spare.len() == width { spare } else { record }
    }

    pub fn advice_on_extra_fields(self) -> &'static str {
        match self.separator {
            SPACE => "put quotes round text that holds spaces",
            _ => "if numbers hold commas, separate fields with ;",
        }
    }
}

fn words(record: &StringRecord) -> impl Iterator<Item = &str> {
    record.iter().flat_map(|field| field.split('\t')).filter(|word| !word.is_empty())
}

/// A field without padding, and without the quotes that padding hides from the CSV parser.
#[inline]
pub fn bare(field: &str) -> &str {
    let is_plain = |byte: &u8| (b'#'..=b'~').contains(byte);
    let bytes = field.as_bytes();
    if bytes.first().is_some_and(is_plain) && bytes.last().is_some_and(is_plain) {
        return field;
    }
    let field = field.trim();
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}

/// A spreadsheet's `#N/A` or `#REF!` is a bad value, not a comment. Markdown's fences count as comments.
pub fn is_comment(content: &str) -> bool {
    content.starts_with("```")
        || content.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}
