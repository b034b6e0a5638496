//! What can go wrong.

use std::collections::TryReserveError;
use std::io;
use std::sync::Arc;

/// The result of reading.
pub type Result<T> = std::result::Result<T, Error>;

/// Why something could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read the file.
    #[error(transparent)]
    Io(Arc<io::Error>),
    /// The file is shorter than it says.
    #[error("the file is truncated: {0}")]
    Truncated(String),
    /// The file contradicts itself or the format.
    #[error("the ROOT data are damaged: {0}")]
    Damaged(String),
    /// The file may be sound, but this is beyond the reader.
    #[error("cannot read {0}")]
    Unsupported(String),
    /// One of the [limits](crate#limits) is passed.
    #[error("there are more than {limit} {what}, which is the limit")]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much there may be.
        limit: usize,
    },
    /// The system refused memory.
    #[error("there is not enough memory to read it")]
    OutOfMemory,
    /// No key has this path.
    #[error("there is no \"{0}\"")]
    NotFound(String),
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(Arc::new(error))
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

pub(crate) fn check_limit(count: usize, limit: usize, what: &'static str) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Error::TooLarge { what, limit }) }
}

macro_rules! damaged {
    ($($message:tt)+) => { $crate::Error::Damaged(format!($($message)+)) };
}

macro_rules! unsupported {
    ($($message:tt)+) => { $crate::Error::Unsupported(format!($($message)+)) };
}

/// Returns that the file is damaged, unless a condition holds.
macro_rules! sound {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::error::damaged!($($message)+));
        }
    };
}

pub(crate) use {damaged, sound, unsupported};
