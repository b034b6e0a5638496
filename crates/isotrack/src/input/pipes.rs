//! Keeps what came from named pipes, which a fresh process could not read again.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use isokern::backend::lock;
use serde::{Deserialize, Serialize};

use super::is_standard_input;

/// `None` unless they are to be kept.
static KEPT: Mutex<Option<BTreeMap<PathBuf, Arc<[u8]>>>> = Mutex::new(None);

/// Each pipe, with a temporary file that has its bytes.
#[derive(Default, Serialize, Deserialize)]
pub struct Copies(Vec<(OsString, OsString)>);

/// Whether it can be read only once, and may keep its reader waiting.
pub fn is_pipe(path: &Path) -> bool {
    is_standard_input(path) || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

/// Starts to keep pipes, with those of an earlier process.
pub fn keep(Copies(copies): Copies) -> Result<()> {
    let take = |(pipe, copy): (OsString, OsString)| -> Result<_> {
        let bytes = fs::read(&copy)?;
        fs::remove_file(copy)?;
        Ok((pipe.into(), bytes.into()))
    };
    *lock(&KEPT) = Some(copies.into_iter().map(take).collect::<Result<_>>()?);
    Ok(())
}

/// The bytes of a pipe, which `read` gives the first time. `None` if this is no pipe, or if none are kept.
pub(super) fn kept(path: &Path, read: impl FnOnce() -> Result<Vec<u8>>) -> Result<Option<Arc<[u8]>>> {
    let Some(earlier) = lock(&KEPT).as_ref().map(|kept| kept.get(path).cloned()) else { return Ok(None) };
    if earlier.is_some() || !is_pipe(path) {
        return Ok(earlier);
    }
    let bytes = Arc::<[u8]>::from(read()?);
    lock(&KEPT).get_or_insert_default().insert(path.into(), bytes.clone());
    Ok(Some(bytes))
}

pub fn forget(path: &Path) {
    lock(&KEPT).as_mut().and_then(|kept| kept.remove(path));
}

/// For [`keep`] in a fresh process.
pub fn copy_all() -> Result<Copies> {
    let copy = |(pipe, bytes): (&PathBuf, &Arc<[u8]>)| -> Result<_> {
        let copy = tempfile::NamedTempFile::new()?.into_temp_path();
        fs::write(&copy, bytes)?;
        Ok((pipe.into(), copy.keep()?.into()))
    };
    lock(&KEPT).iter().flatten().map(copy).collect::<Result<_>>().map(Copies)
}
