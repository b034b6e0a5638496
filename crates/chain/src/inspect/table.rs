//! An array as CSV text.

use isokern::{Data, Fields};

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

impl Table {
    pub(crate) fn new<T: Data>(step: &str, name: &str, values: &[T]) -> Self {
        let fields = Fields::<T>::new();
        let header =
            fields.names().into_iter().map(|name| if name.is_empty() { "value".into() } else { name });
        let rows = values.iter().map(|value| fields.texts(value));
        let csv = std::iter::once(header.collect()).chain(rows).map(|cells| cells.join(",") + "\n").collect();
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
