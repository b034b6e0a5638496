//! A table in any format, whose columns are found by name.

mod block;
mod dialect;
mod header;
mod heading;
mod lent;
mod members;
mod memory;
mod number;
mod parquet;
mod plain;
mod root;
mod row;
mod text;
mod trees;
mod typed;
mod values;

use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow};

pub use self::block::{Block, Shortcut};
pub use self::heading::Heading;
pub use self::lent::{Cells, LentColumn, LentTable, Numbers};
pub use self::memory::{OutOfMemory, check_room};
use self::parquet::Parquet;
use self::root::Root;
pub use self::row::{Cell, Column, Place, Row};
use self::text::Text;
pub use self::typed::read_like;
pub use self::values::MAX_ROWS;
use super::contents::Contents;
use super::is_standard_input;

pub struct Table {
    name: String,
    headings: Vec<Heading>,
    body: Body,
}

enum Body {
    Text(Text),
    Parquet(Parquet),
    Root(Box<Root>),
    Lent(Box<dyn LentTable>),
}

/// Why reading stopped, with the row if it was one that a reader or a visitor refused.
type Refusal = (Option<Place>, Error);

impl Table {
    /// In text, the header is the line that has most of the `wanted` columns. `tree` picks one in a ROOT file.
    pub fn open(path: &Path, wanted: &[&str], tree: Option<&str>) -> Result<Self> {
        let name = if is_standard_input(path) { "standard input".into() } else { path.display().to_string() };
        let open = || -> Result<_> {
            Ok(match Contents::open(path)? {
                Contents::Text(text) => {
                    Text::open(text, wanted).map(|(it, names)| (Body::Text(it), names))?
                }
                Contents::Parquet(file) => {
                    Parquet::open(file).map(|(it, names)| (Body::Parquet(it), names))?
                }
                Contents::Root(file) => {
                    Root::open(file, tree).map(|(it, names)| (Body::Root(it.into()), names))?
                }
            })
        };
        let (body, mut headings) = open().with_context(|| name.clone())?;
        members::shorten(&mut headings, wanted);
        Ok(Self { name, headings, body })
    }

    /// One that is in memory already.
    pub fn lent(table: Box<dyn LentTable>, wanted: &[&str]) -> Result<Self> {
        let mut headings = lent::headings(&*table)?;
        members::shorten(&mut headings, wanted);
        Ok(Self { name: "the table".into(), headings, body: Body::Lent(table) })
    }

    /// What `parse` makes of each row of a file that must have all of these columns.
    pub fn map_rows<const N: usize, T: Send, P: Fn(Row, [Column; N]) -> Result<T> + Sync>(
        path: &Path,
        names: [&'static str; N],
        parse: P,
    ) -> Result<std::iter::Flatten<std::vec::IntoIter<Vec<T>>>> {
        let table = Self::open(path, &names, None)?;
        let mut columns = names.map(|name| Column { index: 0, name });
        for column in &mut columns {
            *column = (table.column(column.name, column.name)?)
                .ok_or_else(|| table.lacks(column.name, &format!("must have {}", names.join(","))))?;
        }
        let parts =
            table.fold(&columns, None, |part: &mut Vec<T>, row| parse(row, columns).map(|it| part.push(it)));
        Ok(parts?.into_iter().flatten())
    }

    /// The column with a heading. Messages about its values call it `name`.
    pub fn column(&self, name: &'static str, heading: &str) -> Result<Option<Column>> {
        let wanted = Heading::new(heading);
        let mut indices = (0..self.headings.len()).filter(|&index| self.headings[index].is(&wanted));
        match (indices.next(), indices.next()) {
            (_, Some(_)) => Err(self.error_in_header(format!("two columns are called \"{heading}\""))),
            (index, None) => Ok(index.map(|index| Column { index, name })),
        }
    }

    pub fn headings(&self) -> &[Heading] {
        &self.headings
    }

    pub fn heading(&self, column: Column) -> &Heading {
        &self.headings[column.index]
    }

    /// `None` for the column of [`entry_column`](Self::entry_column).
    pub fn own_heading(&self, column: Column) -> Option<&Heading> {
        self.headings.get(column.index)
    }

    /// Those with no heading, as the index of a data frame has in text.
    pub fn unnamed_columns(&self, name: &'static str) -> impl Iterator<Item = Column> {
        let indices = (0..self.headings.len()).filter(|&index| self.headings[index].text.is_empty());
        indices.map(move |index| Column { index, name })
    }

    /// The comment lines below a text's header.
    pub fn comments(&self) -> impl Iterator<Item = (Place, &str)> {
        self.text().into_iter().flat_map(Text::comments)
    }

    pub fn repeats_header(&self, comment: &str) -> bool {
        self.text().is_some_and(|text| text.repeats_header(comment))
    }

    /// The first comment that has a row's fields.
    pub fn comment_like_a_row(&self) -> Option<Place> {
        let text = self.text()?;
        text.comments().find(|(_, comment)| text.is_like_a_row(comment)).map(|(place, _)| place)
    }

    fn text(&self) -> Option<&Text> {
        if let Body::Text(text) = &self.body { Some(text) } else { None }
    }

    /// Visits the rows on all threads. Each run of rows gives a part, and the parts come in the file's order.
    /// The first error gets the file and line. `visit` may look only at `columns`, and so may a shortcut, which takes
    /// its place where it can.
    pub fn fold<P: Default + Send>(
        &self,
        columns: &[Column],
        shortcut: Option<&Shortcut<P>>,
        visit: impl Fn(&mut P, Row) -> Result<()> + Sync,
    ) -> Result<Vec<P>> {
        let fold = |table, first| values::fold(table, first, shortcut, &visit);
        let parts = match &self.body {
            Body::Text(text) => text.fold(shortcut, &visit),
            Body::Parquet(file) => file.fold(columns, fold),
            Body::Root(file) => file.fold(columns, fold),
            Body::Lent(table) => fold(lent::load(&**table, columns), Place(0)),
        };
        parts.map_err(|(place, cause)| match place {
            Some(place) => self.error_at(place, cause),
            None => cause.context(self.name.clone()),
        })
    }

    /// A column that tells the file's own parts apart: its entries, if `lists` has a list in each, and its directories.
    pub fn entry_column(&self, name: &'static str, lists: Column) -> Option<Column> {
        let has_parts = match &self.body {
            Body::Text(_) => false,
            Body::Parquet(file) => file.has_lists(lists),
            Body::Root(file) => file.has_lists(lists) || file.has_directories(),
            Body::Lent(table) => lent::has_lists(&**table, lists),
        };
        has_parts.then_some(Column { index: self.headings.len(), name })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_text(&self) -> bool {
        self.text().is_some()
    }

    /// Whether this is text that may have been cut within its last field.
    pub fn lacks_last_line_break(&self) -> bool {
        self.text().is_some_and(|text| !text.ends_in_line_break())
    }

    /// Lines count from 1, as in an editor. Other rows count from 0, as in pandas and ROOT.
    pub fn describe(&self, place: Place) -> String {
        match &self.body {
            Body::Text(text) => format!("line {}", text.line_at(place)),
            Body::Parquet(_) | Body::Lent(_) => format!("index {}", place.index()),
            Body::Root(file) => file.describe(place),
        }
    }

    pub fn error_at(&self, place: Place, cause: impl Display) -> Error {
        anyhow!("{}, {}: {cause}", self.name, self.describe(place))
    }

    pub fn error_in_header(&self, cause: impl Display) -> Error {
        match &self.body {
            Body::Text(text) => self.error_at(text.header_place(), cause),
            _ => anyhow!("{}: {cause}", self.name),
        }
    }

    /// The error for a missing column, which lists those that there are.
    pub fn lacks(&self, heading: &str, advice: &str) -> Error {
        let present = Vec::from_iter(self.headings.iter().map(|it| it.text.as_str())).join(",");
        self.error_in_header(format!(
            "there is no column \"{heading}\": the file has {present}, and {advice}"
        ))
    }
}

/// Columns of numbers from a table in any format. What is empty or null comes as NaN.
#[allow(dead_code)]
pub fn read_columns<const N: usize>(path: &Path, names: [&'static str; N]) -> Result<[Vec<f64>; N]> {
    let rows = Table::map_rows(path, names, |row, columns| {
        let mut values = [0.0; N];
        for (value, column) in values.iter_mut().zip(columns) {
            *value = row.optional_real(column)?.unwrap_or(f64::NAN);
        }
        Ok(values)
    })?;
    let mut columns = names.map(|_| Vec::new());
    rows.for_each(|row| columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value)));
    Ok(columns)
}
