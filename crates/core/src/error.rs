//! What can go wrong.

use std::fmt;
use std::time::Duration;

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A thread hit a bad index, a failed assertion or a division by zero, or the `check` backend found a
    /// fault in a kernel. The device is still usable.
    #[error(transparent)]
    Kernel(Box<KernelFailure>),
    /// The backend that was asked for cannot be used.
    #[error("backend \"{backend}\" is not available: {reason}")]
    #[non_exhaustive]
    Unavailable {
        /// Its name.
        backend: String,
        /// Why, and what to do.
        reason: String,
    },
    /// An argument makes no sense, such as a range outside its buffer or a block that is too large.
    #[error("{0}")]
    Invalid(String),
    /// Two uses of a buffer, one of them a write, have nothing that orders them.
    #[error("{0}")]
    Conflict(String),
    /// The device has no room.
    #[error("the device has no room for {bytes} more bytes")]
    #[non_exhaustive]
    OutOfMemory {
        /// How many were asked for.
        bytes: usize,
    },
    /// A kernel could not be turned into code for the device.
    #[error("kernel {kernel} cannot be compiled: {reason}")]
    #[non_exhaustive]
    Compile {
        /// Its name.
        kernel: String,
        /// Why, and where.
        reason: String,
    },
    /// The driver or the device failed.
    #[error("{0}")]
    Device(String),
    /// The device failed in a way that its driver does not recover from, such as an illegal access. Only a new
    /// process can use it again.
    #[error("{0}; the device cannot be used again in this process")]
    Spoiled(String),
    /// The device did not answer within its timeout. Every later call to it fails at once.
    #[error("{device} is stuck: it did not answer within {timeout:?}")]
    #[non_exhaustive]
    Stuck {
        /// Its name.
        device: String,
        /// How long it was waited for.
        timeout: Duration,
    },
}

impl Error {
    /// An [`Error::Unavailable`].
    pub fn unavailable(backend: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Unavailable { backend: backend.into(), reason: reason.into() }
    }

    /// An [`Error::OutOfMemory`].
    pub fn out_of_memory(bytes: usize) -> Self {
        Self::OutOfMemory { bytes }
    }

    /// An [`Error::Stuck`].
    pub fn stuck(device: impl Into<String>, timeout: Duration) -> Self {
        Self::Stuck { device: device.into(), timeout }
    }

    /// An [`Error::Compile`].
    pub fn compile(kernel: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::Compile { kernel: kernel.into(), reason: reason.into() }
    }

    /// One error for two failures that the same call reports.
    pub(crate) fn followed_by(self, later: Self) -> Self {
        match (self, later) {
            (Self::Kernel(mut first), Self::Kernel(later)) => {
                first.further.push(*later);
                Self::Kernel(first)
            }
            (Self::Spoiled(why), other) | (other, Self::Spoiled(why)) => {
                Self::Spoiled(format!("{other}\n{why}"))
            }
            (first, later) => Self::Device(format!("{first}\n{later}")),
        }
    }
}

/// One failed thread of a launch. If several fail, which one is reported is up to the backend.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelFailure {
    /// The kernel's name.
    pub kernel: String,
    /// What happened, with the values involved.
    pub message: String,
    /// The Rust file.
    pub file: String,
    /// The line in that file.
    pub line: u32,
    /// The linear index of the block.
    pub block: usize,
    /// The linear index of the thread in its block.
    pub thread: usize,
    /// The second thread of a race, a divergent barrier or a result that changes with the schedule. Only the
    /// `check` backend names one.
    pub other: Option<Box<KernelFailure>>,
    /// The failures of other launches that the same call has found, on other streams or earlier on its own.
    pub further: Vec<KernelFailure>,
}

impl KernelFailure {
    /// All but the kernel's name.
    pub(crate) fn details(&self) -> String {
        let Self { message, file, line, block, thread, other, .. } = self;
        let other = other.as_ref().map(|other| format!("\n  {}", other.details())).unwrap_or_default();
        format!("{message}\n  at {file}:{line}, block {block}, thread {thread}{other}")
    }
}

impl fmt::Display for KernelFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "kernel {} failed: {}", self.kernel, self.details())?;
        self.further.iter().try_for_each(|further| write!(f, "\n{further}"))
    }
}

impl std::error::Error for KernelFailure {}

impl From<KernelFailure> for Error {
    fn from(failure: KernelFailure) -> Self {
        Self::Kernel(Box::new(failure))
    }
}
