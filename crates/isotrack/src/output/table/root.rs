//! Writes a table as a ROOT tree, with an entry for each row.

use std::io::Write;

use anyhow::{Context, Result};
use oxyroot::{RootFile, WriterTree};

use super::{Data, Table};
use crate::format::Format;
use crate::guard::guarded;

/// A ROOT file holds the path under which it was made. Padded to this length, it can be replaced by the file's
/// own name, so that the bytes do not depend on it.
const PATH_BYTES: usize = 200;
const DRAFT: &str = "draft";

/// The library writes only to a path, so the file is made in a temporary folder and then copied.
pub fn write(table: Table, file: &mut impl Write) -> Result<()> {
    let scratch =
        tempfile::tempdir().context("cannot make a draft in the temporary folder, which TMPDIR names")?;
    let folder = scratch.path().to_str().context("the path of the temporary folder is not Unicode")?;
    let path = format!("{folder}/{DRAFT:_<0$}", PATH_BYTES.saturating_sub(folder.len() + 1));
    let name = format!("{:1$}", Format::Root.file_name(table.name), path.len());
    guarded(|| write_tree(table, &path)).with_context(|| format!("cannot write a draft in {folder}"))?;
    // The library does not tell if its last write fails.
    isokern_rootfile::RootFile::open(&path)?;

    let (mut bytes, mut from) = (std::fs::read(&path)?, 0);
    while let Some(at) = memchr::memmem::find(&bytes[from..], path.as_bytes()) {
        bytes[from + at..][..path.len()].copy_from_slice(&name.as_bytes()[..path.len()]);
        from += at + path.len();
    }
    Ok(file.write_all(&bytes)?)
}

fn write_tree(table: Table, path: &str) -> Result<()> {
    let (mut file, mut tree) = (RootFile::create(path)?, WriterTree::new(table.name));
    for (name, data) in table.columns {
        match data {
            Data::Unsigned(values) => tree.new_branch(name, values.into_iter()),
            Data::Signed(values) => tree.new_branch(name, values.into_iter()),
            Data::Single(values) => {
                tree.new_branch(name, values.into_iter().map(|it| it.unwrap_or(f32::NAN)))
            }
            Data::Double(values) => {
                tree.new_branch(name, values.into_iter().map(|it| it.unwrap_or(f64::NAN)))
            }
            Data::Text(values) => tree.new_branch(name, values.into_iter().map(String::from)),
        }
    }
    tree.write(&mut file)?;
    Ok(file.close()?)
}
