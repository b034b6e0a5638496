//! A hidden folder in which a set of files is made, before it takes the old set's place.
//!
//! While the two change places, the draft holds the records of both. So after a kill at any moment, the next run can
//! still tell which files are isotrack's.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;

use super::record::Listing;
use super::seal::{checksum, checksum_of};
use super::table::Table;
use super::{Record, Set};
use crate::format::Format;

const PREFIX: &str = ".isotrack-";
const SUFFIX: &str = ".partial";
const NEW_RECORD: &str = "new-record";
const OLD_RECORD: &str = "old-record";
/// A table with this many takes long enough to write for the disk to work meanwhile.
const MANY_FIELDS: usize = 1 << 20;
const SYNC_PAUSE: Duration = Duration::from_millis(5);

pub struct Draft {
    path: PathBuf,
    set: Set,
    /// Whether files have begun to move, so that a failure must leave it where it is.
    is_needed: bool,
}

#[derive(Serialize)]
struct Listed<'a, T> {
    #[serde(flatten)]
    listing: &'a Listing,
    #[serde(flatten)]
    about: &'a T,
}

/// It ends in a checksum of its start, which no stranger's name does.
fn name(set: Set, number: &str) -> String {
    format!("{PREFIX}{number}-{}{SUFFIX}", checksum(&[set.kind().name().as_bytes(), number.as_bytes()]))
}

/// The drafts that a folder holds of a set.
pub(super) fn all_in(folder: &Path, set: Set) -> Vec<PathBuf> {
    let is_draft = |entry: &fs::DirEntry| {
        let own = entry.file_name().into_string().ok()?;
        let (number, _) = own.strip_prefix(PREFIX)?.split_once('-')?;
        Some(own == name(set, number) && entry.file_type().ok()?.is_dir())
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| is_draft(entry) == Some(true)).map(|entry| entry.path()).collect()
}

pub(super) fn records_in(draft: &Path, set: Set) -> Vec<Record> {
    [NEW_RECORD, OLD_RECORD].iter().filter_map(|name| Record::read(&draft.join(name), set)).collect()
}

/// Keeps putting a file on the disk while it is written, which leaves little for the end.
fn syncing_meanwhile(file: &File, write: impl FnOnce() -> Result<()>) -> Result<()> {
    let (writing, is_writing) = mpsc::channel::<()>();
    let sync = move || {
        while is_writing.recv_timeout(SYNC_PAUSE) == Err(RecvTimeoutError::Timeout) {
            file.sync_data()?;
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let syncing = std::thread::Builder::new().spawn_scoped(scope, sync);
        let written = write();
        drop(writing);
        // The system reports a failed write only once.
        written.and(syncing.map_or(Ok(()), |it| it.join().expect("syncing does not panic")))
    })
}

impl Draft {
    /// The caller must have locked the folder.
    pub(super) fn new(folder: &Path, set: Set) -> Result<Self> {
        for abandoned in all_in(folder, set).iter().filter(|draft| records_in(draft, set).is_empty()) {
            _ = fs::remove_dir_all(abandoned);
        }
        let path = folder.join(name(set, &format!("{:x}", RandomState::new().hash_one(folder))));
        fs::create_dir(&path).with_context(|| format!("cannot write in {}", folder.display()))?;
        Ok(Self { path, set, is_needed: false })
    }

    /// Every file that is put here belongs to the set.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn destination(&self, name: &str) -> PathBuf {
        self.path.with_file_name(name)
    }

    pub(super) fn write_table(&self, table: Table, format: Format) -> Result<()> {
        let name = format.file_name(table.name);
        let write = || {
            let file = File::create_new(self.path.join(&name))?;
            match table.rows() * table.columns.len() >= MANY_FIELDS {
                true => syncing_meanwhile(&file, || table.write(format, &file)),
                false => table.write(format, &file),
            }
        };
        write().with_context(|| format!("cannot write {}", self.destination(&name).display()))
    }

    /// Puts its files on the disk, and then their record, which also has the keys of `about`.
    pub(super) fn record(&self, about: &impl Serialize) -> Result<Listing> {
        let write = || -> Result<_> {
            let entries = fs::read_dir(&self.path)?.collect::<Result<Vec<_>, _>>()?;
            let sync_and_sum = |entry: &fs::DirEntry| -> Result<_> {
                let file = File::options().read(true).write(true).open(entry.path())?;
                let (synced, checksum) = rayon::join(|| file.sync_all(), || checksum_of(&file));
                synced?;
                Ok((entry.file_name().to_string_lossy().into(), file.metadata()?.len(), checksum?))
            };
            let listing = Listing::of(entries.par_iter().map(sync_and_sum).collect::<Result<_>>()?);
            let text = serde_json::to_string_pretty(&Listed { listing: &listing, about })?;
            let mut file = File::create_new(self.path.join(NEW_RECORD))?;
            file.write_all(self.set.kind().seal(&text).as_bytes())?;
            file.sync_all()?;
            Ok(listing)
        };
        write()
            .with_context(|| format!("cannot write {}", self.destination(&self.set.record_file()).display()))
    }

    /// Takes away the old files of these names, in this order, and puts any recorded ones in their place.
    pub(super) fn exchange(mut self, old: &[String], new: Option<&Listing>) -> Result<()> {
        self.is_needed = true;
        let record = self.set.record_file();
        let failure = |path: &Path| format!("cannot replace {}", path.display());
        for name in old {
            let path = self.destination(name);
            let gone = if *name == record {
                fs::rename(&path, self.path.join(OLD_RECORD))
            } else {
                fs::remove_file(&path)
            };
            gone.with_context(|| failure(&path))?;
        }
        if let Some(new) = new {
            let files = new.files.keys().map(|name| (name.as_str(), name));
            for (from, to) in files.chain([(NEW_RECORD, &record)]) {
                let path = self.destination(to);
                fs::rename(self.path.join(from), &path).with_context(|| failure(&path))?;
            }
        }
        for draft in all_in(&self.destination("."), self.set) {
            _ = fs::remove_dir_all(draft);
        }
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.is_needed {
            _ = fs::remove_dir_all(&self.path);
        }
    }
}
