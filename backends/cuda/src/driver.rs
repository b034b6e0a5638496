//! The driver's calls.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

use isokern_core::backend::{Endpoint, Memory};
use isokern_core::{DeviceInfo, Result};
use isokern_gpu::{Compiler, Context, Dimensions, Driver, Handle, milliseconds};

use crate::Nvrtc;
use crate::context::Primary;
use crate::ffi::driver::*;
use crate::ffi::*;
use crate::stream::Stream;

pub struct Cuda {
    pub info: DeviceInfo,
    pub context: Arc<Primary>,
    pub compiler: Nvrtc,
    /// Whether launches get [`EARLY_START`].
    pub starts_early: bool,
}

/// Lets a kernel start while the one before it is being wound up. The kernel must then wait for that one itself, before it
/// touches memory.
static EARLY_START: CUlaunchAttribute = CUlaunchAttribute {
    id: CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
    padding: 0,
    value: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
};

/// Kernels wait in that way on sm_90, by `IK_AWAIT_EARLIER_KERNEL`. Not every driver of CUDA 12 can put such a launch in a graph.
pub fn can_start_early(info: &DeviceInfo, driver_major: i32) -> bool {
    info.architecture == "sm_90" && driver_major >= 13
}

type Function = isokern_gpu::Function<Primary, CUmodule, CUfunction>;

impl Driver for Cuda {
    type Stream = Stream;
    type Event = Handle<Primary, CUevent>;
    type Function = Function;
    type Graph = Handle<Primary, CUgraphExec>;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compiler(&self) -> &dyn Compiler {
        &self.compiler
    }

    fn load(&self, code: &[u8], symbol: &str) -> Result<Function> {
        // SAFETY: the code is a whole cubin, fresh from NVRTC or with its checksum verified.
        let load = |module: &mut _| unsafe { cuModuleLoadData(module, code.as_ptr().cast()) };
        let module =
            self.context.create_in_memory("load the kernel", code.len(), null_mut(), load, cuModuleUnload)?;
        // SAFETY: the module is loaded, and the pointers are valid.
        module.function(symbol, code.len(), null_mut(), |raw, module, name| unsafe {
            cuModuleGetFunction(raw, module, name)
        })
    }

    fn resident_blocks(&self, function: &Function, threads: usize, shared_bytes: usize) -> Result<usize> {
        let mut blocks = 0;
        // SAFETY: the function is loaded, and the pointer is valid.
        self.context.call("size the grid", || unsafe {
            cuOccupancyMaxActiveBlocksPerMultiprocessor(
                &mut blocks,
                function.raw,
                threads as i32,
                shared_bytes,
            )
        })?;
        Ok(blocks as usize)
    }

    fn pin(&self, bytes: usize, coherent: bool) -> Result<Box<dyn Memory>> {
        if !coherent && let Some(memory) = crate::pinned::in_huge_pages(&self.context, bytes) {
            return Ok(memory);
        }
        // Not write-combined, which would be slow for the host to read.
        let flags = CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_PORTABLE;
        // SAFETY: the call gives this many bytes of the host's memory.
        unsafe { self.context.pin(bytes, |address| cuMemHostAlloc(address, bytes, flags), cuMemFreeHost) }
    }

    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<Box<dyn Memory>> {
        // SAFETY: the pointer is valid.
        let allocate = |address: &mut _| unsafe { cuMemAlloc_v2(address, bytes) };
        let memory = self.context.allocate(bytes, 0, allocate, cuMemFree_v2)?;
        if !zeroed {
            return Ok(Box::new(memory));
        }
        // The default stream does not hold up the others, which are all non-blocking.
        // SAFETY: the memory has this size.
        let clear = || unsafe { cuMemsetD8Async(memory.raw, 0, bytes, null_mut()) };
        self.context.call("clear memory", clear)?;
        // SAFETY: the default stream always exists.
        self.context.call("clear memory", || unsafe { cuStreamSynchronize(null_mut()) })?;
        Ok(Box::new(memory))
    }

    fn stream(&self) -> Result<Self::Stream> {
        // SAFETY: the pointer is valid.
        let create = |stream: &mut _| unsafe { cuStreamCreate(stream, CU_STREAM_NON_BLOCKING) };
        self.context.create("make a stream", null_mut(), create, cuStreamDestroy_v2).map(Stream::Own)
    }

    fn adopt(&self, stream: &dyn Any) -> Result<Stream> {
        Stream::shared(&self.context, stream)
    }

    unsafe fn launch(
        &self,
        stream: &Self::Stream,
        function: &Function,
        grid: Dimensions,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        let Dimensions { blocks, threads, shared_bytes } = grid;
        stream.check_running(&self.context)?;
        let config = CUlaunchConfig {
            blocks,
            threads,
            shared_bytes,
            stream: stream.raw(),
            attributes: &EARLY_START,
            attribute_count: (self.starts_early && matches!(stream, Stream::Own(_))).into(),
        };
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        let launch =
            || unsafe { cuLaunchKernelEx(&config, function.raw, parameters.as_mut_ptr(), null_mut()) };
        self.context.call("launch a kernel", launch)
    }

    fn capture(&self, stream: &Self::Stream, launch: impl FnOnce() -> Result<()>) -> Result<Self::Graph> {
        // In the other modes, calls that have nothing to do with this stream would fail meanwhile.
        let mode = CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream exists.
        let begin = || unsafe { cuStreamBeginCapture_v2(stream.raw(), mode) };
        // SAFETY: the stream exists, and the pointer is valid.
        let end = |graph: &mut _| unsafe { cuStreamEndCapture(stream.raw(), graph) };
        let graph = self.context.capture(begin, launch, null_mut(), end, cuGraphDestroy)?;
        // SAFETY: the graph exists, and the pointer is valid.
        let prepare = |ready: &mut _| unsafe { cuGraphInstantiateWithFlags(ready, graph.raw, 0) };
        self.context.create("prepare a graph", null_mut(), prepare, cuGraphExecDestroy)
    }

    unsafe fn replay(&self, stream: &Self::Stream, graph: &Self::Graph) -> Result<()> {
        // SAFETY: the caller's promise, and both exist.
        self.context.call("launch a graph", || unsafe { cuGraphLaunch(graph.raw, stream.raw()) })
    }

    unsafe fn copy(&self, stream: &Self::Stream, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        stream.check_running(&self.context)?;
        // SAFETY: the caller's promise. With unified addressing, the driver knows where each side is.
        self.context.call("copy", || unsafe {
            cuMemcpyAsync(to.address as u64, from.address as u64, bytes, stream.raw())
        })
    }

    unsafe fn set_word(&self, stream: &Self::Stream, address: usize, word: u32) -> Result<()> {
        // SAFETY: the caller's promise.
        let store = || unsafe { cuMemsetD32Async(address as u64, word, 1, stream.raw()) };
        self.context.call("store a word", store)
    }

    fn finish(&self, stream: &Self::Stream) -> Result<()> {
        // SAFETY: the stream exists.
        self.context.call("finish a stream", || unsafe { cuStreamSynchronize(stream.raw()) })
    }

    fn record(&self, stream: &Self::Stream) -> Result<Self::Event> {
        // SAFETY: the pointer is valid.
        let create = |event: &mut _| unsafe { cuEventCreate(event, 0) };
        let event = self.context.create("make an event", null_mut(), create, cuEventDestroy_v2)?;
        // SAFETY: both exist.
        self.context.call("record an event", || unsafe { cuEventRecord(event.raw, stream.raw()) })?;
        Ok(event)
    }

    fn follow(&self, stream: &Self::Stream, event: &Self::Event) -> Result<()> {
        // SAFETY: both exist.
        self.context.call("order two streams", || unsafe { cuStreamWaitEvent(stream.raw(), event.raw, 0) })
    }

    fn wait(&self, event: &Self::Event) -> Result<()> {
        // SAFETY: the event exists.
        self.context.call("wait for an event", || unsafe { cuEventSynchronize(event.raw) })
    }

    fn elapsed(&self, start: &Self::Event, end: &Self::Event) -> Result<Duration> {
        let mut time = 0.0;
        // SAFETY: both events exist, and the pointer is valid.
        let measure = || unsafe { cuEventElapsedTime(&mut time, start.raw, end.raw) };
        self.context.call("time two events", measure)?;
        Ok(milliseconds(time))
    }
}
