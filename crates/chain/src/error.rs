//! What can go wrong.

use std::sync::Arc;

use crate::Size;

/// The result of a chain, or of a part of one.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a runner could not start, or an event has no output.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was asked for is impossible.
    #[error("{0}")]
    Config(String),
    /// A kernel or a device failed, and nothing could be done about it.
    #[error(transparent)]
    Device(#[from] isokern::Error),
    /// The event does not fit, even with the device to itself.
    #[error("the event needs at least {needed} of device memory, which is over the limit of {limit}")]
    #[non_exhaustive]
    MemoryLimit {
        /// What its attempt asked for. More may be needed if that would have overflowed.
        needed: Size,
        /// The limit.
        limit: Size,
    },
    /// An array was too short. A chain passes this on, and the runner starts the event again with more room.
    #[error("there is room for {room} {name}, but {needed} are needed")]
    #[non_exhaustive]
    Overflow {
        /// The capacity's name.
        name: &'static str,
        /// Its length.
        room: usize,
        /// The length that would have done.
        needed: usize,
    },
    /// The chain has refused the event.
    #[error(transparent)]
    Refused(Arc<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// A chain's own error, as an [`Error::Refused`].
    pub fn refused(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Refused(error.into().into())
    }

    /// The chain's own error, if this is one of that type.
    pub fn refusal<E: std::error::Error + 'static>(&self) -> Option<&E> {
        if let Self::Refused(error) = self { error.downcast_ref() } else { None }
    }

    /// Whether the same event might succeed on a device whose state has been rebuilt.
    pub(crate) fn is_fault(&self) -> bool {
        use isokern::Error::{Device, OutOfMemory, Unavailable};
        matches!(self, Self::Device(Device(_) | OutOfMemory { .. } | Unavailable { .. }))
    }

    /// Whether this process can never use the device again.
    pub(crate) fn is_final(&self) -> bool {
        matches!(self, Self::Device(isokern::Error::Stuck { .. } | isokern::Error::Spoiled(_)))
    }
}

pub(crate) fn require(holds: bool, complaint: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Config(complaint())) }
}
