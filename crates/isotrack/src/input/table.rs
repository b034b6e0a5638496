//! A CSV file whose columns are found by name.

use std::fmt::Display;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use csv::StringRecord;

use super::header::{self, Header};
use super::{number, text};

/// Longer fields are cut short in messages.
const MAX_QUOTED_CHARS: usize = 40;

pub struct Table {
    name: String,
    text: String,
    header: Header,
}

#[derive(Clone, Copy)]
pub struct Column {
    index: usize,
    name: &'static str,
}

/// One line of data.
pub struct Row<'a>(&'a StringRecord);

impl Table {
    /// Reads a file. Its header is the line that has most of the `wanted` columns.
    pub fn open(path: &Path, wanted: &[&str]) -> Result<Self> {
        let name = if path == Path::new("-") { "standard input".into() } else { path.display().to_string() };
        let text = text::read(path).with_context(|| name.clone())?;
        let header = Header::find(&text, wanted).with_context(|| name.clone())?;
        Ok(Self { name, text, header })
    }

    /// Reads a file that must have all of these columns.
    pub fn with_columns<const N: usize>(
        path: &Path,
        names: [&'static str; N],
    ) -> Result<(Self, [Column; N])> {
        let table = Self::open(path, &names)?;
        let columns = table.columns(names)?;
        Ok((table, columns))
    }

    pub fn columns<const N: usize>(&self, names: [&'static str; N]) -> Result<[Column; N]> {
        let mut columns = names.map(|name| Column { index: 0, name });
        for column in &mut columns {
            *column = self.optional_column(column.name)?.ok_or_else(|| {
                let (present, needed) = (self.header.names.join(","), names.join(","));
                self.error_in_header(format!(
                    "there is no column \"{}\": the header has {present}, and must have {needed}",
                    column.name
                ))
            })?;
        }
        Ok(columns)
    }

    pub fn optional_column(&self, name: &'static str) -> Result<Option<Column>> {
        let mut indices = (0..self.header.names.len()).filter(|&index| self.header.names[index] == name);
        match (indices.next(), indices.next()) {
            (_, Some(_)) => Err(self.error_in_header(format!("two columns are called \"{name}\""))),
            (index, None) => Ok(index.map(|index| Column { index, name })),
        }
    }

    /// Visits each line of data, and adds the file and line to the first error.
    pub fn for_each_row(&self, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let names = &self.header.names;
        let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let failure = self.walk(|record, end| {
            let is_last = || self.text[end..].trim_start().is_empty();
            match check_width(record, width, is_last).and_then(|()| visit(Row(record))) {
                Ok(()) => ControlFlow::Continue(()),
                Err(cause) => ControlFlow::Break(cause),
            }
        });
        failure.map_or(Ok(()), |(line, cause)| Err(self.error_at(line, cause)))
    }

    /// The line number of a row, given its position among those that `for_each_row` visits.
    pub fn line_of_row(&self, row: usize) -> usize {
        let mut rows = 0..;
        let found = self.walk(|_, _| {
            if rows.next() == Some(row) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found.map_or(0, |(line, ())| line)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn ends_in_line_break(&self) -> bool {
        self.text.ends_with(['\n', '\r'])
    }

    pub fn error_at(&self, line: usize, cause: impl Display) -> Error {
        anyhow!("{}, line {line}: {cause}", self.name)
    }

    pub fn error_in_header(&self, cause: impl Display) -> Error {
        self.error_at(self.line_at(self.header.offset), cause)
    }

    /// Calls `visit` with each record that is not blank or a comment, and the offset of its end. Returns
    /// the line at which it breaks off: lines are counted only then, to keep the common path fast.
    fn walk<T>(&self, mut visit: impl FnMut(&StringRecord, usize) -> ControlFlow<T>) -> Option<(usize, T)> {
        let mut reader = header::reader(&self.text[self.header.offset..], self.header.separator);
        let (mut record, mut start) = (StringRecord::new(), self.header.offset);
        // A flexible reader of valid text in memory has no way to fail.
        while reader.read_record(&mut record).expect("text parses as CSV") {
            let end = self.header.offset + reader.position().byte() as usize;
            let content = record.as_slice().trim_start();
            let is_data = start != self.header.offset && !content.is_empty() && !is_comment(content);
            if is_data && let ControlFlow::Break(value) = visit(&record, end) {
                return Some((self.line_at(start), value));
            }
            start = end;
        }
        None
    }

    /// The first line from `offset` on that is not empty.
    fn line_at(&self, offset: usize) -> usize {
        let rest = self.text[offset..].trim_start_matches(['\n', '\r']);
        text::last_line(&self.text.as_bytes()[..self.text.len() - rest.len()])
    }
}

/// A spreadsheet's `#N/A` or `#REF!` is a bad value, not a comment.
fn is_comment(content: &str) -> bool {
    content.strip_prefix('#').is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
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

impl Row<'_> {
    pub fn text(&self, column: Column) -> &str {
        header::bare(&self.0[column.index])
    }

    pub fn real(&self, column: Column) -> Result<f64> {
        let value = number::real(self.text(column)).filter(|value| value.is_finite());
        value.ok_or_else(|| self.refuse(column, "a finite number"))
    }

    /// `None` for an empty field or NaN.
    pub fn optional_real(&self, column: Column) -> Result<Option<f64>> {
        match self.text(column) {
            "" => Ok(None),
            field => match number::real(field) {
                Some(value) => Ok(Some(value).filter(|value| !value.is_nan())),
                None => Err(self.refuse(column, "a number or empty")),
            },
        }
    }

    pub fn whole<T: TryFrom<u64>>(&self, column: Column) -> Result<T> {
        let value = number::whole(self.text(column)).and_then(|value| T::try_from(value).ok());
        value.ok_or_else(|| {
            let max = u64::MAX >> (64 - 8 * size_of::<T>());
            self.refuse(column, &format!("a whole number from 0 to {max}, with no thousands separator"))
        })
    }

    fn refuse(&self, column: Column, expected: &str) -> Error {
        match self.text(column) {
            "" => anyhow!("{} is empty, but it must be {expected}", column.name),
            field => {
                let shown: String = field.chars().take(MAX_QUOTED_CHARS).collect();
                anyhow!("{} is {shown:?}, but it must be {expected}", column.name)
            }
        }
    }
}
