//! The interface that a backend implements.
//!
//! The host layer checks arguments, limits and the order of buffer uses, so a backend only allocates, copies and
//! runs. A backend can also be a [layer](crate::Context::layered) over another. `docs/extending.md` is the manual.

mod by_kernel;
mod compiling;
mod host_memory;
mod info;
pub mod native;
mod process;
pub(crate) mod transcript;
mod tuning;

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use by_kernel::ByKernel;
pub(crate) use compiling::compilers_that_fit;
pub use compiling::{compiling, last_compile};
pub use host_memory::{HostMemory, advise_huge_pages};
pub use info::{Abilities, DeviceInfo};
pub use process::Process;
pub use transcript::{MAX_PRINTS, Printing, Transcript};
pub use tuning::{LaunchSize, Tuning};

pub use crate::host::arguments::Arguments;
pub use crate::host::sharing::{ForeignBuffer, Loan, end_marker, stream_on};
use crate::{Entry, Error, KernelFailure, Result};

/// The alignment of every allocation.
pub const ALIGNMENT: usize = 256;

/// The failure of a thread that waits at a barrier which others of its block have left the kernel without.
pub const DIVERGENT_BARRIER: &str = "only some threads of the block reached this barrier";

/// The same for a warp's collective.
pub const DIVERGENT_WARP: &str = "only some threads of the warp reached this collective";

/// One device.
pub trait Backend: Send + Sync + 'static {
    /// What it is.
    fn info(&self) -> &DeviceInfo;

    /// At least one byte of zeros, aligned to [`ALIGNMENT`].
    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>>;

    /// Device memory that the user has promised to write before reading it. It is still zeros unless
    /// `any_bits` says that no contents could be invalid.
    fn allocate_unwritten(&self, bytes: usize, any_bits: bool) -> Result<Box<dyn Memory>> {
        let _ = any_bits;
        self.allocate(bytes, Placement::Device)
    }

    /// A new queue.
    fn queue(&self) -> Result<Box<dyn Queue>>;

    /// A queue over a stream of the library that the backend is built on, which other code uses too.
    fn queue_on(&self, _stream: &dyn Any) -> Result<Box<dyn Queue>> {
        Err(unshareable())
    }

    /// Does now what the first launch of a kernel with this usual block would.
    fn compile(&self, kernel: &Entry, block: [usize; 3]) -> Result<()>;

    /// Whether other devices may copy to and from its memory, which must then be the host's.
    fn shares_host_memory(&self) -> bool {
        false
    }

    /// Whether a call may give [`Error::Stuck`] while the device still works on it.
    fn may_time_out(&self) -> bool {
        false
    }
}

/// Where memory lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// On the device.
    Device,
    /// On the host, where the device can reach it too.
    Pinned,
}

/// An allocation. No work uses it any more when it is dropped.
pub trait Memory: Send + Sync {
    /// Its address for the device. That of pinned memory is valid on the host too.
    fn address(&self) -> usize;

    /// Notes that its contents mean nothing any more, as if it had just been allocated unwritten.
    fn recycle(&self) {}
}

/// The threads of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The blocks along each axis, none of them 0; `None` for as many as suit the device.
    pub blocks: Option<[usize; 3]>,
    /// The threads of a block along each axis.
    pub block: [usize; 3],
    /// The threads of a full warp: the device's own number, or else [`WARP_SIZE`](crate::WARP_SIZE).
    pub warp_size: usize,
    /// Whether the kernel could notice if two of its shares gave one index to different threads.
    pub pairs_shares: bool,
    /// Whether the launch left the block's shape open.
    pub block_was_chosen: bool,
    /// Whether the block is the kernel's preferred or tuned one, and so worth code of its own.
    pub block_is_usual: bool,
}

/// A launch that has been checked.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// What runs.
    pub kernel: &'a Entry,
    /// Over which threads.
    pub shape: Shape,
    /// With what.
    pub arguments: &'a Arguments,
    /// Its number on its queue, from 1.
    pub sequence: u64,
    /// Whether to compile the values of `&T` parameters into the kernel.
    pub folds: bool,
    /// Whether it may be held back until the queue's next operation of another kind, to run in a graph.
    pub joins_graph: bool,
}

/// One side of a copy.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint {
    /// The address of the first byte.
    pub address: usize,
    /// Whether that is in the host's memory.
    pub on_host: bool,
}

/// Work that runs in order. Dropping it waits for that work.
pub trait Queue: Send {
    /// Queues a kernel, which is skipped while an earlier one's failure has not been cleared. If its arguments
    /// have a [`Transcript`], it has run and filled that when this returns.
    ///
    /// # Safety
    ///
    /// The views among the arguments belong to this device and stay valid, with no conflicting use,
    /// until the kernel has run.
    unsafe fn launch(&mut self, job: Job<'_>) -> Result<()>;

    /// Queues a copy.
    ///
    /// # Safety
    ///
    /// The two ranges are disjoint and stay valid, with no conflicting use, until the copy has run.
    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()>;

    /// Marks the point after all work queued so far.
    fn record(&mut self) -> Result<Arc<dyn Marker>>;

    /// Makes later work wait for a marker of the same device.
    fn wait_for(&mut self, marker: &dyn Marker) -> Result<()>;

    /// Blocks until all work has run. A kernel's failure is no error here.
    fn finish(&mut self) -> Result<()>;

    /// The first failure of the work that has run, with its job's number. This does not block.
    fn failure(&self) -> Option<(u64, Error)>;

    /// Forgets the failure. The queue has finished.
    fn clear_failure(&mut self) -> Result<()>;

    /// What names it in a [`Conflict`].
    fn id(&self) -> usize {
        0
    }

    /// Names the threads behind the conflict for which a job, or else a copy, was refused. It changes no memory.
    fn explain(&mut self, _job: Option<Job<'_>>, _conflict: &Conflict) -> Option<KernelFailure> {
        None
    }
}

/// Why an operation was refused: another queue uses the same memory, and no event orders the two.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// The other queue's [`Queue::id`].
    pub queue: usize,
    /// The number of its last operation that does come first.
    pub ordered_until: u64,
    /// The memory that both use.
    pub addresses: Range<usize>,
    /// Whether the refused operation changes that memory.
    pub writes: bool,
}

/// A point in a queue.
pub trait Marker: Any + Send + Sync {
    /// Blocks until the queue has passed it.
    fn wait(&self) -> Result<()>;

    /// The time from an earlier marker of the same device. Both have been passed.
    fn since(&self, earlier: &dyn Marker) -> Result<Duration>;
}

/// The marker of a queue that runs each operation at once.
pub struct Passed(Instant);

impl Passed {
    /// One for this moment.
    pub fn now() -> Arc<dyn Marker> {
        Arc::new(Self(Instant::now()))
    }
}

impl Marker for Passed {
    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn since(&self, earlier: &dyn Marker) -> Result<Duration> {
        Ok(self.0.saturating_duration_since(own_marker::<Self>(earlier)?.0))
    }
}

/// The error of [`Backend::queue_on`] on a device that has no such streams.
pub fn unshareable() -> Error {
    Error::Invalid("only a cuda device without a timeout can share a stream".into())
}

/// Whether a file holds part of what kernels call as the standard library, so that its caller is to blame.
pub fn is_library_file(file: &str) -> bool {
    file.starts_with(&file!()[..file!().len() - "backend/mod.rs".len()])
}

/// A marker as the type that its own backend made.
pub fn own_marker<M: Marker>(marker: &dyn Marker) -> Result<&M> {
    (marker as &dyn Any)
        .downcast_ref()
        .ok_or_else(|| Error::Invalid("the event belongs to another device".into()))
}

/// Locks bookkeeping that stays consistent even if its holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
