//! What a GPU's backend supplies.

use std::any::Any;
use std::ffi::c_void;
use std::time::Duration;

use isokern_codegen::{Dialect, Mode};
use isokern_core::Result;
use isokern_core::backend::{DeviceInfo, Endpoint, Memory, unshareable};

/// A compiler for one kind of device.
pub trait Compiler: Send + Sync {
    /// The C++ that it takes.
    fn dialect(&self) -> Dialect;

    /// The same compiler, with the options for a mode.
    fn in_mode(&self, mode: Mode) -> Box<dyn Compiler>;

    /// All that decides its output besides the source: its name, version, target and options.
    fn identity(&self) -> String;

    /// Machine code, or the compiler's complaint.
    fn compile(&self, source: &str) -> Result<Vec<u8>, String>;
}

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

    /// Other code's stream, as for [`Backend::queue_on`](isokern_core::backend::Backend::queue_on).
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

    /// As [`Queue::copy`](isokern_core::backend::Queue::copy).
    ///
    /// # Safety
    ///
    /// As for [`Queue::copy`](isokern_core::backend::Queue::copy).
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
