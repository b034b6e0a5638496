//! A folder of results, in which a kill or a full disk leaves nothing that looks complete.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

pub struct Folder(PathBuf);

impl Folder {
    /// Makes the folder if need be, and leaves its contents alone.
    pub fn create(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))?;
        Ok(Self(path.to_owned()))
    }

    /// Removes the files of an earlier run, in order, so that old and new ones are never seen together.
    pub fn clear(&self, names: &[&str]) -> Result<()> {
        for path in names.iter().map(|name| self.0.join(name)) {
            if let Err(error) = fs::remove_file(&path)
                && error.kind() != ErrorKind::NotFound
            {
                return Err(error).with_context(|| format!("cannot replace {}", path.display()));
            }
        }
        Ok(())
    }

    /// Nested tuples and arrays in a row are flattened, and floats get the fewest digits that read back exactly.
    pub fn write_csv(
        &self,
        name: &str,
        header: &str,
        rows: impl Iterator<Item = impl Serialize>,
    ) -> Result<()> {
        self.write(name, |file| {
            let mut writer =
                csv::WriterBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_writer(file);
            writer.write_record(header.split(','))?;
            for row in rows {
                writer.serialize(row)?;
            }
            Ok(writer.flush()?)
        })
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
        let path = self.0.join(name);
        let attempt = || -> Result<()> {
            // Opened here, because `tempfile` would make the file readable by its owner alone.
            let mut draft = tempfile::Builder::new()
                .suffix(".partial")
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
