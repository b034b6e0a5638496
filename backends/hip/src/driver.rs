//! The runtime's calls, limited to those that ROCm 6.0 has.

use std::ffi::{c_int, c_void};
use std::ptr::{null_mut, with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::Arc;
use std::time::Duration;

use isokern_core::backend::{Endpoint, Memory};
use isokern_core::{DeviceInfo, Error, Result};
use isokern_gpu::{Compiler, Context, Dimensions, Driver, Function, Handle, milliseconds};

use crate::Hiprtc;
use crate::ffi::runtime::*;
use crate::ffi::*;

/// The device with this number.
pub struct Numbered(pub c_int);

impl Context for Numbered {
    type Status = hipError_t;
    const OUT_OF_MEMORY: hipError_t = hipErrorOutOfMemory;

    fn check(what: &str, status: hipError_t) -> Result<()> {
        crate::check(what, status)
    }

    fn make_current(&self) -> hipError_t {
        // SAFETY: the runtime checks the number.
        unsafe { hipSetDevice(self.0) }
    }
}

pub struct Hip {
    pub info: DeviceInfo,
    pub device: Arc<Numbered>,
    pub compiler: Hiprtc,
}

/// The hardware is given a grid as 32-bit counts of threads, where CUDA counts blocks.
fn check_grid(Dimensions { blocks, threads, .. }: Dimensions) -> Result<()> {
    match blocks.into_iter().zip(threads).find(|(blocks, threads)| blocks.checked_mul(*threads).is_none()) {
        None => Ok(()),
        Some((blocks, threads)) => Err(Error::Invalid(format!(
            "HIP runs fewer than 2^32 threads along an axis, not {blocks} blocks of {threads}; \
             launch fewer blocks and stride over the work"
        ))),
    }
}

impl Driver for Hip {
    type Stream = Handle<Numbered, hipStream_t>;
    type Event = Handle<Numbered, hipEvent_t>;
    type Function = Function<Numbered, hipModule_t, hipFunction_t>;
    type Graph = Handle<Numbered, hipGraphExec_t>;

    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn compiler(&self) -> &dyn Compiler {
        &self.compiler
    }

    fn load(&self, code: &[u8], symbol: &str) -> Result<Self::Function> {
        // SAFETY: the code is a whole code object, fresh from hiprtc or with its checksum verified.
        let load = |module: &mut _| unsafe { hipModuleLoadData(module, code.as_ptr().cast()) };
        let module =
            self.device.create_in_memory("load the kernel", code.len(), null_mut(), load, hipModuleUnload)?;
        // SAFETY: the module is loaded, and the pointers are valid.
        module.function(symbol, code.len(), null_mut(), |raw, module, name| unsafe {
            hipModuleGetFunction(raw, module, name)
        })
    }

    fn resident_blocks(
        &self,
        function: &Self::Function,
        threads: usize,
        shared_bytes: usize,
    ) -> Result<usize> {
        let (mut blocks, threads) = (0, threads as c_int);
        // SAFETY: the function is loaded, and the pointer is valid.
        self.device.call("size the grid", || unsafe {
            hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
                &mut blocks,
                function.raw,
                threads,
                shared_bytes,
            )
        })?;
        Ok(blocks as usize)
    }

    fn pin(&self, bytes: usize, coherent: bool) -> Result<Box<dyn Memory>> {
        // Atomics on coherent memory cross the PCIe bus, which drops all but add and the exchanges.
        let coherence = if coherent { hipHostMallocCoherent } else { hipHostMallocNonCoherent };
        let flags = hipHostMallocPortable | hipHostMallocMapped | coherence;
        // SAFETY: the call gives this many bytes of the host's memory.
        unsafe { self.device.pin(bytes, |address| hipHostMalloc(address, bytes, flags), hipHostFree) }
    }

    fn allocate(&self, bytes: usize, zeroed: bool) -> Result<Box<dyn Memory>> {
        // SAFETY: the pointer is valid.
        let allocate = |address: &mut _| unsafe { hipMalloc(address, bytes) };
        let memory = self.device.allocate(bytes, null_mut(), allocate, hipFree)?;
        if !zeroed {
            return Ok(Box::new(memory));
        }
        // The default stream does not hold up the others, which are all non-blocking.
        // SAFETY: the memory has this size.
        self.device.call("clear memory", || unsafe { hipMemsetAsync(memory.raw, 0, bytes, null_mut()) })?;
        // SAFETY: the default stream always exists.
        self.device.call("clear memory", || unsafe { hipStreamSynchronize(null_mut()) })?;
        Ok(Box::new(memory))
    }

    fn stream(&self) -> Result<Self::Stream> {
        // SAFETY: the pointer is valid.
        let create = |stream: &mut _| unsafe { hipStreamCreateWithFlags(stream, hipStreamNonBlocking) };
        self.device.create("make a stream", null_mut(), create, hipStreamDestroy)
    }

    unsafe fn launch(
        &self,
        stream: &Self::Stream,
        function: &Self::Function,
        grid: Dimensions,
        parameters: &mut [*mut c_void],
    ) -> Result<()> {
        check_grid(grid)?;
        let Dimensions { blocks: [x, y, z], threads: [tx, ty, tz], shared_bytes: shared } = grid;
        let parameters = parameters.as_mut_ptr();
        // SAFETY: the caller's promise. The runtime copies the parameters before it returns.
        self.device.call("launch a kernel", || unsafe {
            hipModuleLaunchKernel(
                function.raw,
                x,
                y,
                z,
                tx,
                ty,
                tz,
                shared,
                stream.raw,
                parameters,
                null_mut(),
            )
        })
    }

    fn capture(&self, stream: &Self::Stream, launch: impl FnOnce() -> Result<()>) -> Result<Self::Graph> {
        // SAFETY: the stream exists.
        let begin = || unsafe { hipStreamBeginCapture(stream.raw, hipStreamCaptureModeRelaxed) };
        // SAFETY: the stream exists, and the pointer is valid.
        let end = |graph: &mut _| unsafe { hipStreamEndCapture(stream.raw, graph) };
        let graph = self.device.capture(begin, launch, null_mut(), end, hipGraphDestroy)?;
        // SAFETY: the graph exists, and the pointer is valid.
        let prepare = |ready: &mut _| unsafe { hipGraphInstantiateWithFlags(ready, graph.raw, 0) };
        self.device.create("prepare a graph", null_mut(), prepare, hipGraphExecDestroy)
    }

    unsafe fn replay(&self, stream: &Self::Stream, graph: &Self::Graph) -> Result<()> {
        // SAFETY: the caller's promise, and both exist.
        self.device.call("launch a graph", || unsafe { hipGraphLaunch(graph.raw, stream.raw) })
    }

    unsafe fn copy(&self, stream: &Self::Stream, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        let kind = match (from.on_host, to.on_host) {
            (true, true) => hipMemcpyHostToHost,
            (true, false) => hipMemcpyHostToDevice,
            (false, true) => hipMemcpyDeviceToHost,
            (false, false) => hipMemcpyDeviceToDevice,
        };
        let (from, to) = (with_exposed_provenance(from.address), with_exposed_provenance_mut(to.address));
        // SAFETY: the caller's promise.
        self.device.call("copy", || unsafe { hipMemcpyAsync(to, from, bytes, kind, stream.raw) })
    }

    unsafe fn set_word(&self, stream: &Self::Stream, address: usize, word: u32) -> Result<()> {
        let address = with_exposed_provenance_mut(address);
        // SAFETY: the caller's promise.
        let store = || unsafe { hipMemsetD32Async(address, word as c_int, 1, stream.raw) };
        self.device.call("store a word", store)
    }

    fn finish(&self, stream: &Self::Stream) -> Result<()> {
        // SAFETY: the stream exists.
        self.device.call("finish a stream", || unsafe { hipStreamSynchronize(stream.raw) })
    }

    fn record(&self, stream: &Self::Stream) -> Result<Self::Event> {
        // Without the flag, a host that waits for the event might not see what was written to pinned memory.
        // SAFETY: the pointer is valid.
        let create = |event: &mut _| unsafe { hipEventCreateWithFlags(event, hipEventReleaseToSystem) };
        let event = self.device.create("make an event", null_mut(), create, hipEventDestroy)?;
        // SAFETY: both exist.
        self.device.call("record an event", || unsafe { hipEventRecord(event.raw, stream.raw) })?;
        Ok(event)
    }

    fn follow(&self, stream: &Self::Stream, event: &Self::Event) -> Result<()> {
        // SAFETY: both exist.
        self.device.call("order two streams", || unsafe { hipStreamWaitEvent(stream.raw, event.raw, 0) })
    }

    fn wait(&self, event: &Self::Event) -> Result<()> {
        // SAFETY: the event exists.
        self.device.call("wait for an event", || unsafe { hipEventSynchronize(event.raw) })
    }

    fn elapsed(&self, start: &Self::Event, end: &Self::Event) -> Result<Duration> {
        let mut time = 0.0;
        // SAFETY: both events exist, and the pointer is valid.
        let measure = || unsafe { hipEventElapsedTime(&mut time, start.raw, end.raw) };
        self.device.call("time two events", measure)?;
        Ok(milliseconds(time))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_is_refused_from_two_to_the_32_threads_along_an_axis() {
        let check =
            |blocks| check_grid(Dimensions { blocks: [blocks, 9, 9], threads: [256, 2, 2], shared_bytes: 0 });
        assert!(check((1 << 24) - 1).is_ok());
        assert!(check(1 << 24).unwrap_err().to_string().contains("16777216 blocks of 256"));
    }
}
