//! An array as CSV text.

use std::fmt::Write;

use isokern::Data;
use isokern_ir::{Constant, Type};

/// One dumped array, with a line for each element and a column for each scalar in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub(super) step: String,
    pub(super) name: String,
    pub(super) csv: String,
}

/// Keeps a name from being taken for a path, or for more than one part of a file's name.
fn tame(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !".@".contains(c), "_")
}

fn write_columns(ty: &Type, path: &str, line: &mut String) {
    let dot = if path.is_empty() { "" } else { "." };
    match ty {
        Type::Array(element, len) => {
            (0..*len).for_each(|index| write_columns(element, &format!("{path}[{index}]"), line))
        }
        Type::Record(record) if record.tag.is_none() => {
            for (index, field) in record.variants[0].fields.iter().enumerate() {
                let name = if field.name.is_empty() { index.to_string() } else { field.name.into() };
                write_columns(&field.ty, &format!("{path}{dot}{name}"), line);
            }
        }
        _ => _ = write!(line, "{},", if path.is_empty() { "value" } else { path }),
    }
}

/// Floats get the fewest digits that read back exactly, so equal text means equal bits, apart from those of a NaN.
fn write_cells(ty: &Type, value: &Constant, line: &mut String) {
    match (ty, value) {
        (Type::Array(element, _), Constant::Elements(items)) => {
            items.iter().for_each(|item| write_cells(element, item, line))
        }
        (Type::Record(record), Constant::Record(variant, _)) if record.tag.is_some() => {
            _ = write!(line, "{},", record.variants[*variant].name);
        }
        (Type::Record(record), Constant::Record(_, fields)) => {
            record.field_types().zip(fields).for_each(|(ty, field)| write_cells(ty, field, line));
        }
        (_, Constant::Scalar(scalar)) => _ = write!(line, "{scalar},"),
        _ => unreachable!("a constant has the shape of its type"),
    }
}

fn end_line(csv: &mut String) {
    csv.truncate(csv.trim_end_matches(',').len());
    csv.push('\n');
}

impl Table {
    pub(crate) fn new<T: Data>(step: &str, name: &str, values: &[T]) -> Self {
        let (ty, mut csv) = (T::__type(), String::new());
        write_columns(&ty, "", &mut csv);
        end_line(&mut csv);
        for value in values {
            write_cells(&ty, &value.__constant(), &mut csv);
            end_line(&mut csv);
        }
        Self { step: tame(step), name: tame(name), csv }
    }

    /// The step that dumped it.
    pub fn step(&self) -> &str {
        &self.step
    }

    /// Its name. That of one lane among several ends in the lane's items, as in `links@0..12`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text, with a header.
    pub fn csv(&self) -> &str {
        &self.csv
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &str> {
        self.csv.lines().next().unwrap_or_default().split(',')
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = &str> {
        self.csv.lines().skip(1)
    }
}
