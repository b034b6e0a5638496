//! A folder's set of results, which is replaced as a whole or not at all.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::draft::{self, Draft};
use super::{Kind, REPORT_FILE, Record, Set, Sources, document};

/// Whoever changes it must hold its [`Lock`](super::Lock).
pub struct Folder<'a> {
    path: PathBuf,
    set: Set,
    sources: &'a Sources,
    /// The names that it takes besides the usual ones.
    requested: Vec<String>,
}

impl<'a> Folder<'a> {
    pub fn new(path: &Path, set: Set, sources: &'a Sources) -> Self {
        Self { path: path.to_owned(), set, sources, requested: Vec::new() }
    }

    /// The same, for a set that is to have these tables or files besides the usual ones.
    pub fn requesting(self, stems: &[&str]) -> Self {
        let mut requested = self.set.names_on_request();
        requested.retain(|name| name.split_once('.').is_some_and(|(stem, _)| stems.contains(&stem)));
        Self { requested, ..self }
    }

    /// That of its files, if they are complete.
    pub fn record(&self) -> Option<Record> {
        Record::read(&self.path.join(self.set.record_file()), self.set)
    }

    /// That of its files, and any that an interrupted run has left.
    pub fn records(&self) -> Vec<Record> {
        let drafts = draft::all_in(&self.path, self.set);
        self.record()
            .into_iter()
            .chain(drafts.iter().flat_map(|draft| draft::records_in(draft, self.set)))
            .collect()
    }

    /// Whether its input was one of the files of another set.
    pub fn is_made_from(&self, other: &Self) -> bool {
        let files =
            other.set.names().into_iter().filter_map(|name| other.path.join(name).canonicalize().ok());
        let files = Vec::from_iter(files);
        self.records().into_iter().filter_map(|record| record.input_path).any(|input| files.contains(&input))
    }

    /// Fails if anything has one of the set's names, but is not isotrack's to remove. Plain files with the
    /// `deferred` names are left for [`replace`](Self::replace) to judge.
    pub fn check(&self, deferred: &[String]) -> Result<()> {
        self.old_files(|name, _| deferred.iter().any(|it| it == name)).map(drop)
    }

    /// The set's files, with their record first. A table that no record lists must be `excused`.
    fn old_files(&self, excused: impl Fn(&str, &Path) -> bool) -> Result<Vec<String>> {
        let records = self.records();
        let record_file = self.set.record_file();
        let present = fs::read_dir(&self.path).into_iter().flatten().flatten();
        let present = present.filter_map(|entry| entry.file_name().into_string().ok());
        let tables = present.filter(|name| self.set.takes_table(name));
        let is_taken =
            |name: &String| self.requested.contains(name) || records.iter().any(|it| it.names(name));
        let tables = tables.chain(self.set.names_on_request().into_iter().filter(is_taken));
        let mut old = Vec::new();
        for name in [record_file.clone()].into_iter().chain(self.set.names()).chain(tables) {
            let path = self.path.join(&name);
            let is_own = || match name.as_str() {
                REPORT_FILE => document::is_own(&path, Kind::Report),
                name if name == record_file => Record::read(&path, self.set).is_some(),
                name => records.iter().any(|record| record.lists(name, &path)) || excused(name, &path),
            };
            if self.sources.may_replace(&path, is_own)? {
                old.push(name);
            }
        }
        Ok(old)
    }

    /// Replaces the set by the files that `fill` makes. Their record also gets the keys of `about`.
    pub fn replace(&self, about: &impl Serialize, fill: impl FnOnce(&Draft) -> Result<()>) -> Result<()> {
        let draft = Draft::new(&self.path, self.set)?;
        fill(&draft)?;
        let new = draft.record(about)?;
        // Nothing is lost with a file that equals its successor.
        let old = self.old_files(|name, path| new.has(name, path))?;
        draft.exchange(&old, Some(&new))
    }

    /// Removes the set, and leaves whatever else is there.
    pub fn clear(&self) -> Result<()> {
        let old = self.old_files(|_, _| false)?;
        Draft::new(&self.path, self.set)?.exchange(&old, None)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn write(folder: &Folder, text: &str) -> Result<()> {
        let fill = |draft: &Draft| Ok(fs::write(draft.path().join("tracks.csv"), text)?);
        folder.replace(&json!({}), fill)
    }

    #[test]
    fn a_failed_write_leaves_the_old_files_and_no_other() {
        let scratch = tempfile::tempdir().unwrap();
        let sources = Sources::default();
        let folder = Folder::new(scratch.path(), Set::Tracks, &sources);
        write(&folder, "old").unwrap();
        assert!(folder.replace(&json!({}), |_| anyhow::bail!("no space left")).is_err());
        assert_eq!(fs::read_to_string(scratch.path().join("tracks.csv")).unwrap(), "old");
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 2);
    }

    #[test]
    fn files_are_still_known_after_an_exchange_has_broken_off() {
        // A file that is not there breaks it off: among the removals, or among the arrivals.
        for (old, left) in
            [(&["summary.json", "absent"][..], "old"), (&["summary.json", "tracks.csv"], "new")]
        {
            let scratch = tempfile::tempdir().unwrap();
            let sources = Sources::default();
            let folder = Folder::new(scratch.path(), Set::Tracks, &sources);
            write(&folder, "old").unwrap();

            let draft = Draft::new(scratch.path(), Set::Tracks).unwrap();
            fs::write(draft.path().join("tracks.csv"), "new").unwrap();
            let mut new = draft.record(&json!({})).unwrap();
            new.files.insert("unwritten".into(), 0);
            assert!(draft.exchange(&Vec::from_iter(old.iter().map(|&it| it.into())), Some(&new)).is_err());
            assert_eq!(fs::read_to_string(scratch.path().join("tracks.csv")).unwrap(), left);
            assert!(!scratch.path().join("summary.json").exists());

            write(&folder, "third").unwrap();
            assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 2);
        }
    }
}
