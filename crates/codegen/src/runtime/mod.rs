//! A backend for any device that runs the emitted C++, over a thin driver.

mod context;
mod failure;
mod graphs;
mod known;
mod modules;
mod printing;
mod queue;

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use isokern_core::backend::{Backend, DeviceInfo, Endpoint, Memory, Placement, Queue, unshareable};
use isokern_core::{Entry, Error, Result};

use crate::{Cache, Compiler, Mode, Specialisation};
pub use context::{Context, Function, Handle};
use modules::Modules;

/// The calls that a GPU's driver offers. Its streams, events and functions free themselves when dropped.
pub trait Driver: Send + Sync + 'static {
    /// Work that runs in order, and independently of other streams.
    type Stream: Send;
    /// A timed point on a stream.
    type Event: Send + Sync;
    /// A loaded kernel.
    type Function: Send + Sync;
    /// Launches that are ready to be queued as one.
    type Graph: Send;

    /// What the device is.
    fn info(&self) -> &DeviceInfo;

    /// The compiler for it.
    fn compiler(&self) -> &dyn Compiler;

    /// Loads the kernel called `symbol` from what the compiler made.
    fn load(&self, code: &[u8], symbol: &str) -> Result<Self::Function>;

    /// How many blocks of a kernel fit on one multiprocessor at once.
    fn resident_blocks(
        &self,
        function: &Self::Function,
        threads: usize,
        shared_bytes: usize,
    ) -> Result<usize>;

    /// Device memory, which is filled with zeros if `zeroed`.
    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<Box<dyn Memory>>;

    /// Page-locked zeros. With `coherent`, the host may read them while a kernel writes them.
    fn pin(&self, bytes: usize, coherent: bool) -> Result<Box<dyn Memory>>;

    /// A new stream.
    fn stream(&self) -> Result<Self::Stream>;

    /// Other code's stream, as for [`Backend::queue_on`].
    fn adopt(&self, _stream: &dyn Any) -> Result<Self::Stream> {
        Err(unshareable())
    }

    /// Queues a kernel. `parameters` point at the value of each of its parameters.
    ///
    /// # Safety
    ///
    /// The parameters fit the kernel, and the memory that they name stays valid until it has run.
    unsafe fn launch(
        &self,
        stream: &Self::Stream,
        function: &Self::Function,
        grid: Dimensions,
        parameters: &mut [*mut c_void],
    ) -> Result<()>;

    /// The graph of the launches that `launch` makes on a stream, which do not run.
    fn capture(&self, stream: &Self::Stream, launch: impl FnOnce() -> Result<()>) -> Result<Self::Graph>;

    /// Queues a graph.
    ///
    /// # Safety
    ///
    /// As for each of its launches.
    unsafe fn replay(&self, stream: &Self::Stream, graph: &Self::Graph) -> Result<()>;

    /// As [`Queue::copy`].
    ///
    /// # Safety
    ///
    /// As for [`Queue::copy`].
    unsafe fn copy(&self, stream: &Self::Stream, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()>;

    /// Queues a store to the device's memory.
    ///
    /// # Safety
    ///
    /// The address is aligned, and stays valid until the store has run.
    unsafe fn set_word(&self, stream: &Self::Stream, address: usize, word: u32) -> Result<()>;

    /// Blocks until a stream has run all its work.
    fn finish(&self, stream: &Self::Stream) -> Result<()>;

    /// A new event after a stream's work so far.
    fn record(&self, stream: &Self::Stream) -> Result<Self::Event>;

    /// Makes a stream's later work wait for an event.
    fn follow(&self, stream: &Self::Stream, event: &Self::Event) -> Result<()>;

    /// Blocks until an event has been passed.
    fn wait(&self, event: &Self::Event) -> Result<()>;

    /// The time between two events that have been passed.
    fn elapsed(&self, start: &Self::Event, end: &Self::Event) -> Result<Duration>;
}

/// Why a GPU backend cannot be used, and what to do about it.
pub fn unavailable(backend: &str, cause: impl std::fmt::Display, remedy: &str) -> Error {
    Error::unavailable(backend, format!("{cause}. {remedy}, or use --backend cpu (ISOKERN_BACKEND=cpu)."))
}

/// The time that a driver gives in milliseconds.
pub fn milliseconds(count: f32) -> Duration {
    Duration::from_secs_f64(f64::from(count.max(0.0)) / 1e3)
}

/// The size of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions {
    /// The blocks along each axis.
    pub blocks: [u32; 3],
    /// The threads of a block along each axis.
    pub threads: [u32; 3],
    /// The shared memory that is sized at the launch.
    pub shared_bytes: u32,
}

/// The backend over a driver.
pub struct Gpu<D: Driver>(Arc<Device<D>>);

struct Device<D: Driver> {
    modules: Modules<D>,
    /// The failure reports of dropped queues: page-locked memory is slow to allocate.
    spare_reports: std::sync::Mutex<Vec<failure::Status>>,
    driver: D,
}

impl<D: Driver> Gpu<D> {
    /// A backend that compiles kernels in `mode`, and keeps them in `cache`.
    pub fn new(driver: D, mode: Mode, cache: Cache) -> Self {
        Self(Arc::new(Device {
            modules: Modules::new(mode, cache),
            spare_reports: Default::default(),
            driver,
        }))
    }
}

impl<D: Driver> Backend for Gpu<D> {
    fn info(&self) -> &DeviceInfo {
        self.0.driver.info()
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>> {
        match placement {
            Placement::Device => self.0.driver.allocate(bytes, true),
            Placement::Pinned => self.0.driver.pin(bytes, false),
        }
    }

    fn allocate_unwritten(&self, bytes: usize, any_bits: bool) -> Result<Box<dyn Memory>> {
        self.0.driver.allocate(bytes, !any_bits)
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::GpuQueue::new(self.0.clone(), self.0.driver.stream()?)?))
    }

    fn queue_on(&self, stream: &dyn Any) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::GpuQueue::new(self.0.clone(), self.0.driver.adopt(stream)?)?))
    }

    fn compile(&self, kernel: &Entry, block: [usize; 3]) -> Result<()> {
        let specialisation = Specialisation { block: Some(block), ..Specialisation::default() };
        self.0.modules.get(&self.0.driver, kernel, specialisation).map(drop)
    }
}
