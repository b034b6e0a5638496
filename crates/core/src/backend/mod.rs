//! The interface that a backend implements.
//!
//! It is versioned with the backends of this workspace, and is not covered by isokern's compatibility
//! promise. The host layer checks arguments, limits and the order of buffer uses, so a backend only
//! allocates, copies and runs.

pub mod native;

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use crate::host::arguments::Arguments;
use crate::{Entry, Error, Result};

/// The alignment of every allocation.
pub const ALIGNMENT: usize = 256;

/// The failure of a thread that waits at a barrier which others of its block have left the kernel without.
pub const DIVERGENT_BARRIER: &str = "only some threads of the block reached this barrier";

/// What a device is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The backend's name, such as `cuda`.
    pub backend: &'static str,
    /// The device's number within its backend.
    pub index: usize,
    /// The hardware's name.
    pub name: String,
    /// Whether it is a GPU.
    pub is_gpu: bool,
    /// The threads of a warp.
    pub warp_size: usize,
    /// A GPU's multiprocessors, or the CPU's worker threads.
    pub processors: usize,
    /// Its own memory; 0 where it uses the host's.
    pub memory_bytes: usize,
}

/// One device.
pub trait Backend: Send + Sync + 'static {
    /// What it is.
    fn info(&self) -> &DeviceInfo;

    /// At least one byte of zeros, aligned to [`ALIGNMENT`].
    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>>;

    /// A new queue.
    fn queue(&self) -> Result<Box<dyn Queue>>;

    /// Does now what the first launch of a kernel with its preferred block size would.
    fn compile(&self, kernel: &Entry) -> Result<()>;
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
}

/// The threads of a launch.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The blocks along each axis, none of them 0; `None` to fill the device.
    pub blocks: Option<[usize; 3]>,
    /// The threads of a block along each axis.
    pub block: [usize; 3],
    /// Whether the launch left the block's shape open.
    pub block_was_chosen: bool,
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
    /// Queues a kernel, which is skipped while an earlier one's failure has not been cleared.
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
}

/// A point in a queue.
pub trait Marker: Any + Send + Sync {
    /// Blocks until the queue has passed it.
    fn wait(&self) -> Result<()>;

    /// The time from an earlier marker of the same device. Both have been passed.
    fn since(&self, earlier: &dyn Marker) -> Result<Duration>;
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

/// Zeros in the host's memory, for backends that need nothing more.
pub struct HostMemory {
    /// What the allocator gave, with room to align. Asking it for the alignment would make it write the
    /// zeros itself, where it can otherwise leave that to the operating system.
    block: *mut u8,
    layout: std::alloc::Layout,
}

// SAFETY: it only owns the allocation, and hands out its address.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// This many zeros, aligned to [`ALIGNMENT`].
    pub fn zeroed(bytes: usize) -> Result<Self> {
        let layout = std::alloc::Layout::array::<u8>(bytes.saturating_add(ALIGNMENT));
        let layout = layout.map_err(|_| Error::out_of_memory(bytes))?;
        // SAFETY: the size is not zero.
        let block = unsafe { std::alloc::alloc_zeroed(layout) };
        if block.is_null() { Err(Error::out_of_memory(bytes)) } else { Ok(Self { block, layout }) }
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.block.map_addr(|address| address.next_multiple_of(ALIGNMENT))
    }
}

impl Memory for HostMemory {
    fn address(&self) -> usize {
        self.start().expose_provenance()
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { std::alloc::dealloc(self.block, self.layout) }
    }
}
