//! A single file at a path of the user's choice, such as a report or a trace.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use isokern_chain::LaunchSizes;

use super::seal::checksum;
use super::{Kind, Sources};

/// Of a report that has no seal, around its data.
const UNSEALED_PAGE_CHECKSUM: &str = "ee7ac93d";
/// No report or table of launch sizes is larger.
const MAX_UNSEALED_BYTES: u64 = 128 << 20;

pub struct Document<'a> {
    path: &'a Path,
    kind: Kind,
    sources: &'a Sources,
}

impl<'a> Document<'a> {
    /// Fails unless the path is free, or has a document of this kind as isotrack wrote it.
    pub fn at(path: &'a Path, kind: Kind, sources: &'a Sources) -> Result<Self> {
        path.file_name().with_context(|| format!("{} does not name a file", path.display()))?;
        let document = Self { path, kind, sources };
        document.exists()?;
        Ok(document)
    }

    pub fn exists(&self) -> Result<bool> {
        self.sources.may_replace(self.path, || is_own(self.path, self.kind))
    }

    /// Also makes its folder, if need be.
    pub fn write(&self, text: &str) -> Result<()> {
        let folder = self.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let draft = || -> Result<_> {
            fs::create_dir_all(folder)?;
            // Opened here, because `tempfile` would make the file readable by its owner alone.
            let mut draft = tempfile::Builder::new()
                .prefix(".isotrack-")
                .suffix(".partial")
                .make_in(folder, |path| File::create_new(path))?;
            draft.write_all(self.kind.seal(text).as_bytes())?;
            draft.as_file().sync_all()?;
            Ok(draft)
        };
        let failure = || format!("cannot write {}", self.path.display());
        let draft = draft().with_context(failure)?;
        // A file may have come while the work was done.
        self.exists()?;
        draft.persist(self.path).map(drop).with_context(failure)
    }
}

pub(super) fn is_own(path: &Path, kind: Kind) -> bool {
    kind.is_sealed(path) || is_own_without_seal(path, kind) == Some(true)
}

/// The first release sealed nothing, but two of its documents can be told by their exact form.
fn is_own_without_seal(path: &Path, kind: Kind) -> Option<bool> {
    let read =
        || (path.metadata().ok()?.len() <= MAX_UNSEALED_BYTES).then(|| fs::read_to_string(path).ok())?;
    match kind {
        Kind::Report => {
            let page = read()?;
            let (front, rest) = page.split_once("application/json\">")?;
            let (_, back) = rest.split_once("</script>")?;
            Some(checksum(&[front.as_bytes(), back.as_bytes()]) == UNSEALED_PAGE_CHECKSUM)
        }
        Kind::LaunchSizes => {
            let text = read()?;
            Some(text.parse::<LaunchSizes>().ok()?.to_string() == text)
        }
        _ => None,
    }
}
