//! Reads a piece of text as a [`Block`], if it has no quote, comment, padding or gap.

use super::Place;
use super::block::{Block, Shortcut};
use super::dialect::{Dialect, SPACE};

/// No more digits than this can overflow a count.
const MAX_DIGITS: usize = 19;

/// What is gathered of one column.
#[derive(Clone)]
enum Field {
    Unwanted,
    Counts(Vec<u64>),
    Reals(Vec<f64>),
}

/// `text` holds whole lines of `width` fields, and starts at `offset` in its file.
pub fn block<P>(
    text: &[u8],
    offset: usize,
    dialect: Dialect,
    width: usize,
    shortcut: &Shortcut<P>,
) -> Option<Block<'static>> {
    let lines = memchr::memchr_iter(b'\n', text).count() + 1;
    let mut fields = vec![Field::Unwanted; width];
    let counts = shortcut.counts.iter().map(|column| (column, Field::Counts(Vec::with_capacity(lines))));
    let reals = shortcut.reals.iter().map(|column| (column, Field::Reals(Vec::with_capacity(lines))));
    for (column, field) in counts.chain(reals) {
        *fields.get_mut(column.index).filter(|free| matches!(free, Field::Unwanted))? = field;
    }

    let (mut block, mut rest) = (shortcut.empty_block(), text);
    block.places.reserve_exact(lines);
    while let Some(first) = rest.first() {
        if is_line_break(first) {
            rest = &rest[1..];
            continue;
        }
        block.places.push(Place((offset + text.len() - rest.len()) as u64));
        rest = take_line(rest, dialect.separator(), &mut fields)?;
    }
    for (index, field) in fields.into_iter().enumerate() {
        match field {
            Field::Unwanted => {}
            Field::Counts(values) => block.counts[index] = values,
            Field::Reals(values) => block.reals[index] = values.into(),
        }
    }
    Some(block)
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Gives what follows the line's last field.
fn take_line<'a>(mut text: &'a [u8], separator: u8, fields: &mut [Field]) -> Option<&'a [u8]> {
    for (index, field) in fields.iter_mut().enumerate() {
        if index > 0 {
            text = text.strip_prefix(&[separator])?;
        }
        let len = match field {
            Field::Unwanted => unwanted_len(text, separator)?,
            Field::Counts(values) => {
                let (value, len) = count(text)?;
                values.push(value);
                len
            }
            Field::Reals(values) => {
                let (value, len) = fast_float2::parse_partial::<f64, _>(text).ok()?;
                values.push(value.is_finite().then_some(value)?);
                len
            }
        };
        text = &text[len..];
    }
    text.first().is_none_or(is_line_break).then_some(text)
}

/// It stops short at anything that may start a quote or a comment, or be padding.
fn unwanted_len(text: &[u8], separator: u8) -> Option<usize> {
    let ends = |byte: &u8| *byte == separator || matches!(byte, b'\n' | b'\r' | b'\t' | b'"' | b'#' | b'`');
    let len = text.iter().position(ends).unwrap_or(text.len());
    (len > 0 || separator != SPACE).then_some(len)
}

/// With the number of its digits.
fn count(text: &[u8]) -> Option<(u64, usize)> {
    let (mut value, mut len) = (0u64, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(len) {
        value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
        len += 1;
    }
    (len == 1 || (2..=MAX_DIGITS).contains(&len) && text[0] != b'0').then_some((value, len))
}
