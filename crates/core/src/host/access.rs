//! What an operation does to memory.

use std::fmt;
use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;

use super::allocation::Allocation;
use crate::backend::Endpoint;
use crate::kernel::KernelName;

/// An operation, and where it was queued.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub work: Work,
    pub location: &'static Location<'static>,
}

#[derive(Clone, Copy)]
pub(super) enum Work {
    /// Only its name, as each use of a buffer keeps a copy of this.
    Kernel(KernelName),
    Copy,
    /// Whatever other code queues on a shared stream.
    Loan,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line) = (self.location.file(), self.location.line());
        match self.work {
            Work::Kernel(kernel) => write!(f, "kernel {kernel} (launched at {file}:{line})"),
            Work::Copy => write!(f, "the copy at {file}:{line}"),
            Work::Loan => write!(f, "the loan at {file}:{line}"),
        }
    }
}

/// How memory is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    Atomic,
    Write,
}

impl Mode {
    #[inline]
    pub fn excludes(self, other: Self) -> bool {
        self != other || self == Self::Write
    }

    #[inline]
    pub fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Atomic => "atomically changes",
            Self::Write => "writes",
        }
    }
}

/// What an operation does to a range of an allocation, which this keeps alive.
#[derive(Clone)]
pub(super) struct Access {
    pub allocation: Arc<Allocation>,
    pub bytes: Range<usize>,
    pub mode: Mode,
}

#[inline]
pub(super) fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

impl Access {
    pub fn endpoint(&self) -> Endpoint {
        Endpoint { address: self.allocation.address() + self.bytes.start, on_host: self.allocation.on_host }
    }

    /// Whether one operation cannot do both.
    pub fn clashes_with(&self, other: &Access) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
            && overlap(&self.bytes, &other.bytes)
            && self.mode.excludes(other.mode)
    }
}
