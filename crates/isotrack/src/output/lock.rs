//! Keeps a second isotrack out of a folder that one is writing to.
//!
//! The lock is the operating system's, on a hidden file, so it ends with the process however that ends.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result, bail, ensure};

use super::sources::FileId;
use crate::log::say;

const FILE: &str = ".isotrack.lock";
const TEXT: &str = "isotrack locks this file while it writes to this folder.\n";
/// An attempt is lost only if another process gives the lock up at that moment.
const ATTEMPTS: usize = 10;

/// Dropping it removes its file, and the folders that it made if they are still empty.
pub struct Lock {
    path: PathBuf,
    file: File,
    is_own_file: bool,
    /// From the inside outward.
    made: Vec<PathBuf>,
}

impl Lock {
    /// Makes the folder if need be.
    pub fn take(folder: &Path) -> Result<Self> {
        let is_missing = |path: &&Path| *path != Path::new("") && path.symlink_metadata().is_err();
        let made = Vec::from_iter(folder.ancestors().take_while(is_missing).map(Path::to_owned));
        let path = folder.join(FILE);
        for _ in 0..ATTEMPTS {
            fs::create_dir_all(folder)
                .with_context(|| format!("cannot create the folder {}", folder.display()))?;
            let Some((mut file, is_new)) = open(&path)? else { continue };
            if is_new {
                // On a full disk, the lock still holds.
                _ = file.write_all(TEXT.as_bytes());
            }
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => break,
                Err(TryLockError::Error(error)) => warn_of_no_locks(folder, &error),
            }
            if is_still_at(&file, &path) {
                let mut text = String::new();
                _ = (&file).take(TEXT.len() as u64 + 1).read_to_string(&mut text);
                return Ok(Self { path, file, is_own_file: is_new || text == TEXT, made });
            }
        }
        bail!("another isotrack is writing to {}: wait for it, or write elsewhere", folder.display())
    }

    /// Fails if another process is writing to a folder above this one, and so may come to write here too.
    pub fn check_above(folder: &Path, own: &[Lock]) -> Result<()> {
        let whole = std::path::absolute(folder)?;
        let whole = whole.canonicalize().unwrap_or(whole);
        let others = whole.ancestors().skip(1).filter(|above| !own.iter().any(|lock| lock.covers(above)));
        for above in others.filter(|above| above.join(FILE).is_file()) {
            let locked = File::open(above.join(FILE)).map(|file| file.try_lock_shared());
            ensure!(
                !matches!(locked, Ok(Err(TryLockError::WouldBlock))),
                "another isotrack is writing to {}, which holds {}: wait for it, or write elsewhere",
                above.display(),
                folder.display()
            );
        }
        Ok(())
    }

    /// Whether it is this folder's, by any name.
    pub fn covers(&self, folder: &Path) -> bool {
        FileId::of(&folder.join(FILE)).is_some_and(|id| Some(id) == FileId::of(&self.path))
    }

    /// Lets the process that replaces this one take it.
    pub fn hand_over(&self) {
        _ = self.file.unlock();
    }
}

/// The file, and whether it is new. `None` if it, or its folder, has just gone.
fn open(path: &Path) -> Result<Option<(File, bool)>> {
    let opened = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            ensure!(
                !path.symlink_metadata().is_ok_and(|it| !it.is_file()),
                "{} is in the way, and it is not a plain file: move it, or write elsewhere",
                path.display()
            );
            // NFS locks only files that are open for writing.
            File::options().read(true).write(true).open(path).map(|file| (file, false))
        }
        other => other.map(|file| (file, true)),
    };
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot write {}", path.display())),
    }
}

/// The last holder removes the file, and a lock on a removed file keeps nobody out.
#[cfg(unix)]
fn is_still_at(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|own| Some(FileId::of_metadata(&own)) == FileId::of(path))
}

#[cfg(not(unix))]
fn is_still_at(_: &File, path: &Path) -> bool {
    path.exists()
}

/// Some clusters mount their file systems without locks.
fn warn_of_no_locks(folder: &Path, error: &std::io::Error) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        say!("warning: {} cannot be locked ({error}): start no second run on it", folder.display())
    });
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_own_file {
            _ = fs::remove_file(&self.path);
        }
        _ = self.made.iter().try_for_each(fs::remove_dir);
    }
}
