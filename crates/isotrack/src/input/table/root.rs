//! A table in a ROOT tree or `RNTuple`, or in one of each directory. An entry is a row, or holds lists of rows.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, bail, ensure};
use isokern_rootfile::{self as rootfile, Array, RootFile};
use rayon::prelude::*;

use super::memory::{OutOfMemory, check_room, collect, rows_with_room, with_capacity};
use super::row::Cell;
use super::values::{Data, Loaded, MAX_ROWS, Stored, Values, check_rows};
use super::{Column, Heading, Place, Refusal, trees};
use crate::input::contents::OnDisk;

/// The elements of an array up to this size, such as `position[3]`, are columns too.
const MAX_ELEMENTS: usize = 16;
/// More than a string takes beside its letters.
const STRING_BYTES: usize = 64;

pub struct Root {
    file: RootFile,
    /// At least one.
    paths: Vec<String>,
    /// For each heading, as the first tree has it.
    branches: Vec<Branch>,
    _on_disk: OnDisk,
}

struct Branch {
    column: rootfile::Column,
    /// One element of an array, rather than all of it.
    element: Option<usize>,
}

impl Root {
    pub fn open(on_disk: OnDisk, wanted: Option<&str>) -> Result<(Self, Vec<Heading>)> {
        let file = RootFile::open(&on_disk.path)?;
        let paths = trees::choose(&file, wanted)?;
        let first = file.table(&paths[0])?;
        check_rows(first.entries())?;
        let mut branches = Vec::new();
        for column in first.columns() {
            let elements = if (2..=MAX_ELEMENTS).contains(&column.width) { column.width } else { 0 };
            let parts = [None].into_iter().chain((0..elements).map(Some));
            branches.extend(parts.map(|element| Branch { column: column.clone(), element }));
        }
        let headings = branches.iter().map(|branch| Heading::new(&branch.name())).collect();
        Ok((Self { file, paths, branches, _on_disk: on_disk }, headings))
    }

    pub fn has_lists(&self, column: Column) -> bool {
        let Branch { column, element } = &self.branches[column.index];
        column.is_list || (column.width != 1 && element.is_none())
    }

    pub fn has_directories(&self) -> bool {
        self.paths.len() > 1
    }

    pub fn describe(&self, place: Place) -> String {
        match self.has_directories() {
            true => format!("index {} of {}", place.index(), self.paths[place.tree()]),
            false => format!("index {}", place.index()),
        }
    }

    /// A column beyond the last branch names the directories, and counts the entries that hold lists.
    pub fn fold<P: Send>(
        &self,
        columns: &[Column],
        fold: impl Fn(Result<Loaded>, Place) -> Result<Vec<P>, Refusal> + Sync,
    ) -> Result<Vec<P>, Refusal> {
        let ambiguous = self.ambiguous_event(columns).map_err(|cause| (None, cause))?;
        let all_rows = AtomicU64::new(0);
        let load = |path: &str| {
            check_rows(all_rows.load(Ordering::Relaxed))?;
            let table = self.in_tree(path, |tree| self.load(tree, path, columns, ambiguous))?;
            check_rows(all_rows.fetch_add(table.rows as u64, Ordering::Relaxed) + table.rows as u64)?;
            Ok(table)
        };
        let fold_tree = |(number, path): (usize, &String)| fold(load(path), Place::new(number, 0));
        let trees: Vec<_> = self.paths.par_iter().enumerate().map(fold_tree).collect();
        Ok(trees.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// An error names the tree if there are several.
    fn in_tree<T>(&self, path: &str, work: impl FnOnce(&rootfile::Table) -> Result<T>) -> Result<T> {
        let result = self.file.table(path).map_err(Into::into).and_then(|tree| work(&tree));
        if self.has_directories() { result.with_context(|| path.to_owned()) } else { result }
    }

    /// The index of the column of events, if two directories have the same value there.
    fn ambiguous_event(&self, columns: &[Column]) -> Result<Option<usize>> {
        let event =
            columns.iter().find(|column| column.name == "event" && column.index < self.branches.len());
        let Some(event) = event.filter(|_| self.has_directories()) else { return Ok(None) };
        let mut homes = HashMap::new();
        for path in &self.paths {
            let stored = self.in_tree(path, |tree| self.branches[event.index].read(tree, 1))?;
            if let Data::Text(names) = label(&stored.values, "")?.data {
                homes.try_reserve(names.len()).map_err(|_| OutOfMemory)?;
                if names.into_iter().any(|name| *homes.entry(name).or_insert(path) != path) {
                    return Ok(Some(event.index));
                }
            }
        }
        Ok(None)
    }

    /// The values of the column `ambiguous` get the directory's name.
    fn load(
        &self,
        tree: &rootfile::Table,
        path: &str,
        columns: &[Column],
        ambiguous: Option<usize>,
    ) -> Result<Loaded> {
        check_rows(tree.entries())?;
        let entries = tree.entries() as usize;
        let directory = trees::split(path).0;
        let in_directory = |stored: Stored| {
            Ok(Stored { values: label(&stored.values, &format!("{directory}-"))?, lengths: stored.lengths })
        };
        let has_lists =
            columns.iter().any(|&column| column.index < self.branches.len() && self.has_lists(column));
        let load = |column: &Column| -> Result<Stored> {
            match self.branches.get(column.index) {
                Some(branch) if ambiguous == Some(column.index) => {
                    in_directory(branch.read(tree, columns.len())?)
                }
                Some(branch) => branch.read(tree, columns.len()),
                None if has_lists => {
                    let numbers = Data::Unsigned(collect(entries, 0..entries as u64)?).into();
                    if self.has_directories() { in_directory(numbers) } else { Ok(numbers) }
                }
                None => {
                    let indices = Some(collect(entries, std::iter::repeat_n(0, entries))?);
                    Ok(Stored {
                        values: Values { data: Data::Text(vec![directory.into()]), indices },
                        lengths: None,
                    })
                }
            }
        };
        let stored: Vec<_> = columns.par_iter().map(load).collect();
        Loaded::join(columns, stored.into_iter().collect::<Result<_>>()?, 0..entries)
    }
}

impl Branch {
    fn name(&self) -> String {
        let name = &self.column.name;
        self.element.map_or_else(|| name.clone(), |element| format!("{name}[{element}]"))
    }

    /// `columns` are being read at the same time.
    fn read(&self, tree: &rootfile::Table, columns: usize) -> Result<Stored> {
        let rootfile::Column { name, is_list, width } = &self.column;
        let Some(index) = tree.columns().iter().position(|column| *column == self.column) else {
            bail!("it has no branch {name} like that of the first directory");
        };
        let is_whole_array = *width != 1 && self.element.is_none();
        ensure!(
            !(is_whole_array && *is_list),
            "{name} has {width} values for each cluster: choose one, as in --column x={name}[0]"
        );
        let allowed = MAX_ROWS as usize * if self.element.is_some() { *width } else { 1 };
        let max_values = rows_with_room(allowed, columns);
        let Array { values, mut lengths } = match tree.read(index, max_values) {
            Err(rootfile::Error::OutOfMemory) => bail!(OutOfMemory),
            Err(rootfile::Error::TooLarge { limit, .. }) if limit == max_values && limit < allowed => {
                bail!(OutOfMemory)
            }
            result => result.with_context(|| format!("branch {name}"))?,
        };
        if is_whole_array {
            let entries = tree.entries() as usize;
            lengths = Some(collect(entries, std::iter::repeat_n(*width, entries))?);
        }
        let data = match values {
            rootfile::Values::Signed(values) => Data::Signed(self.select(values)),
            rootfile::Values::Unsigned(values) => Data::Unsigned(self.select(values)),
            rootfile::Values::Real(values) => Data::Real(self.select(values)),
            rootfile::Values::Text(values) => Data::Text(self.select(values)),
        };
        Ok(Stored { values: data.into(), lengths })
    }

    fn select<T>(&self, mut values: Vec<T>) -> Vec<T> {
        if let Some(element) = self.element {
            let mut elements = (0..self.column.width).cycle();
            values.retain(|_| elements.next() == Some(element));
        }
        values
    }
}

/// The values as text after a prefix. A run of equal ones is stored once.
fn label(values: &Values, prefix: &str) -> Result<Values> {
    let starts_run = |&row: &usize| row == 0 || values.cell(row) != values.cell(row - 1);
    let runs = (0..values.len()).filter(starts_run).count();
    check_room(runs * (prefix.len() + STRING_BYTES))?;
    let mut names = with_capacity(runs)?;
    let mut indices = with_capacity(values.len())?;
    for row in 0..values.len() {
        if starts_run(&row) {
            names.push(match values.cell(row) {
                Cell::Text(name) => format!("{prefix}{name}"),
                Cell::Whole(number) => format!("{prefix}{number}"),
                Cell::Real(number) if !number.is_nan() => format!("{prefix}{number}"),
                Cell::Real(_) | Cell::Empty => String::new(),
            });
        }
        indices.push(names.len() as u32 - 1);
    }
    Ok(Values { data: Data::Text(names), indices: Some(indices) })
}
