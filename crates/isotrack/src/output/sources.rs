//! The files that a command reads, by whatever name or link they are reached.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::input::is_standard_input;

/// What two names of one file have in common.
#[derive(PartialEq, Eq, Hash)]
pub struct FileId(#[cfg(unix)] [u64; 2], #[cfg(not(unix))] std::path::PathBuf);

impl FileId {
    #[cfg(unix)]
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|metadata| Self::of_metadata(&metadata))
    }

    #[cfg(not(unix))]
    pub fn of(path: &Path) -> Option<Self> {
        path.canonicalize().ok().map(Self)
    }

    #[cfg(unix)]
    pub fn of_metadata(metadata: &std::fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self([metadata.dev(), metadata.ino()])
    }
}

#[derive(Default)]
pub struct Sources(HashSet<FileId>);

impl Sources {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        let id = |path| FileId::of(if is_standard_input(path) { Path::new("/dev/stdin") } else { path });
        Self(paths.into_iter().filter_map(id).collect())
    }

    /// Whether there is a file to replace or remove. It must be a plain file, no input, and one that `is_own`.
    pub(super) fn may_replace(&self, path: &Path, is_own: impl FnOnce() -> bool) -> Result<bool> {
        let name = path.display();
        let kind = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
            other => other.with_context(|| format!("cannot write {name}"))?.file_type(),
        };
        ensure!(
            FileId::of(path).is_none_or(|id| !self.0.contains(&id)),
            "{name} is an input, and would be lost: write elsewhere"
        );
        let what = match () {
            () if kind.is_dir() => "it is a folder",
            () if kind.is_symlink() => "it is a link",
            () if !kind.is_file() => "it is not a plain file",
            () => "isotrack did not write it, or it has changed since",
        };
        ensure!(kind.is_file() && is_own(), "{name} is in the way, and {what}: move it, or write elsewhere");
        Ok(true)
    }
}
