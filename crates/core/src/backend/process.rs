//! Noticing a fork, after which only the calling thread exists.

use crate::{Error, Result};

/// The process that made something which relies on its threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(u32);

impl Process {
    /// This one.
    pub fn current() -> Self {
        Self(std::process::id())
    }

    /// An `Err` in a forked child.
    pub fn check(self) -> Result<()> {
        if self == Self::current() {
            return Ok(());
        }
        Err(Error::Spoiled("the device was opened before this process was forked; open another".into()))
    }
}
