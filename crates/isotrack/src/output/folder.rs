//! A folder of results, in which a kill or a full disk leaves nothing that looks complete.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::table::Table;
use crate::format::Format;

const DRAFT_SUFFIX: &str = ".partial";

pub struct Folder(PathBuf);

impl Folder {
    /// Makes the folder if need be, and leaves its contents alone.
    pub fn create(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))?;
        Ok(Self(path.to_owned()))
    }

    /// Removes what an earlier run has left: these files, then these tables in any format, and their drafts.
    /// Old and new files are thus never seen together.
    pub fn clear(&self, files: &[&str], tables: &[&str]) -> Result<()> {
        let tables = tables.iter().flat_map(|table| Format::ALL.map(|format| format.file_name(table)));
        let names = Vec::from_iter(files.iter().map(|&name| name.to_owned()).chain(tables));
        let is_draft = |file: &String| {
            let rest = file.strip_prefix('.').and_then(|rest| rest.strip_suffix(DRAFT_SUFFIX));
            rest.is_some_and(|rest| names.iter().any(|name| rest.starts_with(name)))
        };
        let present = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let drafts = present.filter_map(|entry| entry.file_name().into_string().ok()).filter(is_draft);
        for path in names.iter().cloned().chain(drafts).map(|name| self.0.join(name)) {
            if let Err(error) = fs::remove_file(&path)
                && error.kind() != ErrorKind::NotFound
            {
                return Err(error).with_context(|| format!("cannot replace {}", path.display()));
            }
        }
        Ok(())
    }

    /// Gives the file's name and size.
    pub(super) fn write_table(&self, table: Table, format: Format) -> Result<(String, u64)> {
        let (name, mut size) = (format.file_name(table.name), 0);
        self.write(&name, |file| {
            table.write(format, file)?;
            size = file.metadata()?.len();
            Ok(())
        })?;
        Ok((name, size))
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, |file| Ok(writeln!(file, "{}", serde_json::to_string_pretty(value)?)?))
    }

    /// Writes one file anywhere, and makes its folder if need be.
    pub fn write_file(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let name = path.file_name().with_context(|| format!("{} does not name a file", path.display()))?;
        Self::create(path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new(".")))?
            .write(name, fill)
    }

    fn write(&self, name: impl AsRef<Path>, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let path = self.0.join(&name);
        let prefix = format!(".{}.", name.as_ref().display());
        let attempt = || -> Result<()> {
            // Opened here, because `tempfile` would make the file readable by its owner alone.
            let mut draft = tempfile::Builder::new()
                .prefix(&prefix)
                .suffix(DRAFT_SUFFIX)
                .make_in(&self.0, |path| File::create_new(path))?;
            fill(draft.as_file_mut())?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            Ok(())
        };
        attempt().with_context(|| format!("cannot write {}", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_no_file() {
        let scratch = tempfile::tempdir().unwrap();
        let error = Folder::create(scratch.path()).unwrap().write("tracks.csv", |file| {
            writeln!(file, "track_id")?;
            anyhow::bail!("no space left")
        });
        assert!(format!("{:#}", error.unwrap_err()).ends_with("tracks.csv: no space left"));
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 0);
    }
}
