//! Finds a table's header line, and with it the separator.

use anyhow::{Result, ensure};

const SEPARATORS: [u8; 5] = *b",;\t| ";
/// Titles and comments above the header may take this many bytes.
const MAX_PREAMBLE_BYTES: usize = 1 << 16;

pub struct Header {
    /// Where the line starts in the text.
    pub offset: usize,
    pub separator: u8,
    /// In lower case, with `_` between words.
    pub names: Vec<String>,
}

impl Header {
    /// The first line and separator that give the most of the `wanted` columns.
    pub fn find(text: &str, wanted: &[&str]) -> Result<Self> {
        ensure!(!text.trim_start().is_empty(), "the file is empty");
        let (mut best, mut most, mut offset) = (None, 0, 0);
        for line in text[..text.floor_char_boundary(MAX_PREAMBLE_BYTES)].split_inclusive(['\n', '\r']) {
            for separator in SEPARATORS.into_iter().filter(|separator| line.as_bytes().contains(separator)) {
                let names = names_in(line, separator);
                let found = wanted.iter().filter(|&wanted| names.iter().any(|name| name == wanted)).count();
                if found > most {
                    (best, most) = (Some(Self { offset, separator, names }), found);
                }
            }
            if most == wanted.len() {
                break;
            }
            offset += line.len();
        }
        best.ok_or_else(|| {
            anyhow::anyhow!(
                "no header line was found: this must be a CSV file with the columns {}",
                wanted.join(",")
            )
        })
    }
}

pub fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn names_in(line: &str, separator: u8) -> Vec<String> {
    // NumPy writes the header as a comment.
    let line = line.strip_prefix('#').map_or(line, str::trim_start);
    let fields = reader(line, separator).into_records().next().and_then(Result::ok).unwrap_or_default();
    fields.iter().map(|field| bare(field).to_lowercase().replace([' ', '-'], "_")).collect()
}

/// A field without padding, and without the quotes that padding hides from the CSV parser.
pub fn bare(field: &str) -> &str {
    let field = field.trim();
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field)
}
