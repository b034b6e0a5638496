//! The intermediate results of one event, and where two runs' results part.

use std::path::Path;
use std::{fmt, fs, io};

use super::Table;

/// It lists a folder's tables in order, and is written last.
const INDEX: &str = "index.txt";
const INDEX_HEADER: &str = "isokern dump, format 1";

/// The intermediate results of one event, in the order in which they were made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dump(Vec<Table>);

/// The first place at which two dumps differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The step.
    pub step: String,
    /// The table's name.
    pub table: String,
    /// The element; none if a dump lacks the table.
    pub element: Option<usize>,
    /// What each side has there.
    pub details: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.element.map(|index| format!("[{index}]")).unwrap_or_default();
        write!(f, "step {}, {}{element}: {}", self.step, self.table, self.details)
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

impl Dump {
    pub(crate) fn push(&mut self, table: Table) {
        self.0.push(table);
    }

    /// Its tables.
    pub fn tables(&self) -> &[Table] {
        &self.0
    }

    /// Writes a CSV file for each table, and an index, into a folder, which is made if need be.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let (mut index, index_path) = (format!("{INDEX_HEADER}\n"), folder.join(INDEX));
        fs::create_dir_all(folder).map_err(at(folder))?;
        if index_path.exists() {
            fs::remove_file(&index_path).map_err(at(&index_path))?;
        }
        for (number, Table { step, name, csv }) in self.0.iter().enumerate() {
            let file = format!("{number:03}-{step}-{name}.csv");
            fs::write(folder.join(&file), csv).map_err(at(&folder.join(&file)))?;
            index += &(file + "\n");
        }
        let draft = index_path.with_extension("partial");
        fs::write(&draft, index).and_then(|()| fs::rename(&draft, &index_path)).map_err(at(&index_path))
    }

    /// Reads what [`write`](Self::write) wrote.
    pub fn read(folder: &Path) -> io::Result<Self> {
        let path = folder.join(INDEX);
        let invalid = |why: String| at(&path)(io::Error::new(io::ErrorKind::InvalidData, why));
        let index = fs::read_to_string(&path).map_err(at(&path))?;
        let mut lines =
            index.trim_start_matches('\u{feff}').lines().map(str::trim).filter(|line| !line.is_empty());
        if lines.next() != Some(INDEX_HEADER) {
            return Err(invalid(format!("it does not start with {INDEX_HEADER:?}")));
        }
        let table = |file: &str| match file
            .strip_suffix(".csv")
            .map(|stem| stem.split('-').collect::<Vec<_>>())
            .as_deref()
        {
            Some(&[_, step, name]) if !file.contains(['/', '\\']) => {
                let csv = fs::read_to_string(folder.join(file)).map_err(at(&folder.join(file)))?;
                Ok(Table { step: step.into(), name: name.into(), csv })
            }
            _ => Err(invalid(format!("{file:?} is not a file name like 000-step-name.csv"))),
        };
        lines.map(table).collect::<io::Result<_>>().map(Self)
    }

    /// The first element that is not the same in both. The two must have the same tables, and so the same lanes.
    pub fn first_difference(&self, other: &Dump) -> Option<Difference> {
        (0..self.0.len().max(other.0.len())).find_map(|index| {
            let (table, element, details) = match (self.0.get(index), other.0.get(index)) {
                (Some(a), Some(b)) if (&a.step, &a.name) == (&b.step, &b.name) => {
                    let (element, details) = first_element(a, b)?;
                    (a, Some(element), details)
                }
                (Some(a), Some(b)) => (
                    a,
                    None,
                    format!("the second run has {} in its place; choose the same dumps and lanes", b.name),
                ),
                (Some(a), None) => (a, None, "only the first run has it".into()),
                (None, b) => (b?, None, "only the second run has it".into()),
            };
            Some(Difference { step: table.step.clone(), table: table.name.clone(), element, details })
        })
    }
}

fn first_element(a: &Table, b: &Table) -> Option<(usize, String)> {
    if let Some((index, (left, right))) =
        a.rows().zip(b.rows()).enumerate().find(|(_, (left, right))| left != right)
    {
        let mut cells = a.columns().zip(left.split(',').zip(right.split(',')));
        let (column, (left, right)) =
            cells.find(|(_, (left, right))| left != right).unwrap_or(("it", (left, right)));
        return Some((index, format!("{column} is {left} in the first run and {right} in the second")));
    }
    let (left, right) = (a.rows().count(), b.rows().count());
    (left != right)
        .then(|| (left.min(right), format!("the first run has {left} elements and the second {right}")))
}
