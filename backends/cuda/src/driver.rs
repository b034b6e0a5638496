//! The driver's calls, limited to those that CUDA 12.0 has.

use std::any::Any;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUresult};
use isokern_codegen::Compiler;
use isokern_codegen::runtime::{self, Context, Dimensions, Driver, Handle, milliseconds};
use isokern_core::backend::{Endpoint, Memory};
use isokern_core::{DeviceInfo, Error, Result};

use crate::Nvrtc;
use crate::context::Primary;
use crate::stream::Stream;

pub struct Cuda {
    pub info: DeviceInfo,
    pub context: Arc<Primary>,
    pub compiler: Nvrtc,
}

type Function = runtime::Function<Primary, sys::CUmodule, sys::CUfunction>;

impl Driver for Cuda {
    type Stream = Stream;
    type Event = Handle<Primary, sys::CUevent>;
    type Function = Function;
    type Graph = Handle<Primary, sys::CUgraphExec>;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compiler(&self) -> &dyn Compiler {
        &self.compiler
    }

    fn load(&self, code: &[u8], symbol: &str) -> Result<Function> {
        // SAFETY: the code is a whole cubin, fresh from NVRTC or with its checksum verified.
        let load = |module: &mut _| unsafe { sys::cuModuleLoadData(module, code.as_ptr().cast()) };
        let module = self.context.create("load the kernel", null_mut(), load, sys::cuModuleUnload)?;
        // SAFETY: the module is loaded, and the pointers are valid.
        module.function(symbol, null_mut(), |raw, module, name| unsafe {
            sys::cuModuleGetFunction(raw, module, name)
        })
    }

    fn resident_blocks(&self, function: &Function, threads: usize, shared_bytes: usize) -> Result<usize> {
        let mut blocks = 0;
        // SAFETY: the function is loaded, and the pointer is valid.
        self.context.call("size the grid", || unsafe {
            sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(
                &mut blocks,
                function.raw,
                threads as i32,
                shared_bytes,
            )
        })?;
        Ok(blocks as usize)
    }

    fn pin(&self, bytes: usize, _: bool) -> Result<Box<dyn Memory>> {
        // Not write-combined, which would be slow for the host to read.
        let flags = sys::CU_MEMHOSTALLOC_DEVICEMAP | sys::CU_MEMHOSTALLOC_PORTABLE;
        // SAFETY: the call gives this many bytes of the host's memory.
        unsafe {
            self.context.pin(bytes, |address| sys::cuMemHostAlloc(address, bytes, flags), sys::cuMemFreeHost)
        }
    }

    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<Box<dyn Memory>> {
        // SAFETY: the pointer is valid.
        let allocate = |address: &mut _| unsafe { sys::cuMemAlloc_v2(address, bytes) };
        let memory = self.context.allocate(bytes, 0, allocate, sys::cuMemFree_v2)?;
        if !zeroed {
            return Ok(Box::new(memory));
        }
        // The default stream does not hold up the others, which are all non-blocking.
        // SAFETY: the memory has this size.
        let clear = || unsafe { sys::cuMemsetD8Async(memory.raw, 0, bytes, null_mut()) };
        self.context.call("clear memory", clear)?;
        // SAFETY: the default stream always exists.
        self.context.call("clear memory", || unsafe { sys::cuStreamSynchronize(null_mut()) })?;
        Ok(Box::new(memory))
    }

    fn stream(&self) -> Result<Self::Stream> {
        // SAFETY: the pointer is valid.
        let create = |stream: &mut _| unsafe {
            sys::cuStreamCreate(stream, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32)
        };
        self.context.create("make a stream", null_mut(), create, sys::cuStreamDestroy_v2).map(Stream::Own)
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
        let Dimensions { blocks: [x, y, z], threads: [tx, ty, tz], shared_bytes } = grid;
        stream.check_running(&self.context)?;
        // SAFETY: the caller's promise. The driver copies the parameters before it returns.
        self.context.call("launch a kernel", || unsafe {
            sys::cuLaunchKernel(
                function.raw,
                x,
                y,
                z,
                tx,
                ty,
                tz,
                shared_bytes,
                stream.raw(),
                parameters.as_mut_ptr(),
                null_mut(),
            )
        })
    }

    fn capture(&self, stream: &Self::Stream, launch: impl FnOnce() -> Result<()>) -> Result<Self::Graph> {
        // In the other modes, calls that have nothing to do with this stream would fail meanwhile.
        let mode = sys::CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream exists.
        let begin = || unsafe { sys::cuStreamBeginCapture_v2(stream.raw(), mode) };
        // SAFETY: the stream exists, and the pointer is valid.
        let end = |graph: &mut _| unsafe { sys::cuStreamEndCapture(stream.raw(), graph) };
        let graph = self.context.capture(begin, launch, null_mut(), end, sys::cuGraphDestroy)?;
        // SAFETY: the graph exists, and the pointer is valid.
        let prepare = |ready: &mut _| unsafe { sys::cuGraphInstantiateWithFlags(ready, graph.raw, 0) };
        self.context.create("prepare a graph", null_mut(), prepare, sys::cuGraphExecDestroy)
    }

    unsafe fn replay(&self, stream: &Self::Stream, graph: &Self::Graph) -> Result<()> {
        // SAFETY: the caller's promise, and both exist.
        self.context.call("launch a graph", || unsafe { sys::cuGraphLaunch(graph.raw, stream.raw()) })
    }

    unsafe fn copy(&self, stream: &Self::Stream, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        stream.check_running(&self.context)?;
        // SAFETY: the caller's promise. With unified addressing, the driver knows where each side is.
        self.context.call("copy", || unsafe {
            sys::cuMemcpyAsync(to.address as u64, from.address as u64, bytes, stream.raw())
        })
    }

    unsafe fn set_word(&self, stream: &Self::Stream, address: usize, word: u32) -> Result<()> {
        // SAFETY: the caller's promise.
        let store = || unsafe { sys::cuMemsetD32Async(address as u64, word, 1, stream.raw()) };
        self.context.call("store a word", store)
    }

    fn finish(&self, stream: &Self::Stream) -> Result<()> {
        // SAFETY: the stream exists.
        self.context.call("finish a stream", || unsafe { sys::cuStreamSynchronize(stream.raw()) })
    }

    fn record(&self, stream: &Self::Stream) -> Result<Self::Event> {
        // SAFETY: the pointer is valid.
        let create = |event: &mut _| unsafe { sys::cuEventCreate(event, 0) };
        let event = self.context.create("make an event", null_mut(), create, sys::cuEventDestroy_v2)?;
        // SAFETY: both exist.
        self.context.call("record an event", || unsafe { sys::cuEventRecord(event.raw, stream.raw()) })?;
        Ok(event)
    }

    fn follow(&self, stream: &Self::Stream, event: &Self::Event) -> Result<()> {
        // SAFETY: both exist.
        self.context
            .call("order two streams", || unsafe { sys::cuStreamWaitEvent(stream.raw(), event.raw, 0) })
    }

    fn wait(&self, event: &Self::Event) -> Result<()> {
        // SAFETY: the event exists.
        self.context.call("wait for an event", || unsafe { sys::cuEventSynchronize(event.raw) })
    }

    fn elapsed(&self, start: &Self::Event, end: &Self::Event) -> Result<Duration> {
        // cudarc binds only the second version of this call, which drivers before CUDA 12.8 lack.
        type Elapsed = unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult;
        // SAFETY: the library is loaded, and this is the function's signature.
        let elapsed = unsafe { sys::culib().get::<Elapsed>("cuEventElapsedTime") };
        let (elapsed, mut time) = (elapsed.map_err(|error| Error::Device(error.to_string()))?, 0.0);
        // SAFETY: both events exist, and the pointer is valid.
        self.context.call("time two events", || unsafe { elapsed(&mut time, start.raw, end.raw) })?;
        Ok(milliseconds(time))
    }
}
