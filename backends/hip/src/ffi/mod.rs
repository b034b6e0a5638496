//! The parts of ROCm's C interface that the backend uses, under their C names.
//!
//! `headers.rs` checks every declaration here against ROCm's own headers.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

#[cfg(test)]
mod headers;
mod library;
mod types;

use std::ffi::{c_char, c_int, c_uint, c_ulonglong, c_void};

pub use isokern_gpu::text;
pub use library::Part;
pub use types::*;

/// The address of a call that `hip-sys` has.
#[cfg(not(feature = "hip-sys"))]
macro_rules! linked {
    ($library:ident, $name:ident) => {
        $library.find(stringify!($name))?
    };
}

// Only the address is taken: `hip-sys` returns a Rust enum, which a newer ROCm's status would not fit.
#[cfg(feature = "hip-sys")]
macro_rules! linked {
    ($library:ident, $name:ident) => {
        hip_sys::hiprt::$name as *const ()
    };
}

isokern_gpu::calls! {
    runtime:
    fn hipGetDevicePropertiesR0600(properties: *mut hipDeviceProp_tR0600, device: c_int) -> hipError_t;
    #[linked] fn hipInit(flags: c_uint) -> hipError_t;
    #[linked] fn hipRuntimeGetVersion(version: *mut c_int) -> hipError_t;
    #[linked] fn hipGetErrorString(status: hipError_t) -> *const c_char;
    #[linked] fn hipGetDeviceCount(count: *mut c_int) -> hipError_t;
    #[linked] fn hipSetDevice(device: c_int) -> hipError_t;

    #[linked] fn hipMalloc(address: *mut *mut c_void, bytes: usize) -> hipError_t;
    #[linked] fn hipFree(address: *mut c_void) -> hipError_t;
    #[linked] fn hipHostMalloc(address: *mut *mut c_void, bytes: usize, flags: c_uint) -> hipError_t;
    #[linked] fn hipHostFree(address: *mut c_void) -> hipError_t;
    #[linked] fn hipMemsetAsync(to: *mut c_void, value: c_int, bytes: usize, stream: hipStream_t) -> hipError_t;
    #[linked] fn hipMemsetD32Async(to: *mut c_void, value: c_int, words: usize, stream: hipStream_t) -> hipError_t;
    #[linked] fn hipMemcpyAsync(
        to: *mut c_void, from: *const c_void, bytes: usize, kind: hipMemcpyKind, stream: hipStream_t
    ) -> hipError_t;

    #[linked] fn hipStreamCreateWithFlags(stream: *mut hipStream_t, flags: c_uint) -> hipError_t;
    #[linked] fn hipStreamDestroy(stream: hipStream_t) -> hipError_t;
    #[linked] fn hipStreamSynchronize(stream: hipStream_t) -> hipError_t;
    #[linked] fn hipStreamWaitEvent(stream: hipStream_t, event: hipEvent_t, flags: c_uint) -> hipError_t;

    #[linked] fn hipEventCreateWithFlags(event: *mut hipEvent_t, flags: c_uint) -> hipError_t;
    #[linked] fn hipEventDestroy(event: hipEvent_t) -> hipError_t;
    #[linked] fn hipEventRecord(event: hipEvent_t, stream: hipStream_t) -> hipError_t;
    #[linked] fn hipEventSynchronize(event: hipEvent_t) -> hipError_t;
    #[linked] fn hipEventElapsedTime(milliseconds: *mut f32, start: hipEvent_t, end: hipEvent_t) -> hipError_t;

    fn hipStreamBeginCapture(stream: hipStream_t, mode: hipStreamCaptureMode) -> hipError_t;
    fn hipStreamEndCapture(stream: hipStream_t, graph: *mut hipGraph_t) -> hipError_t;
    fn hipGraphDestroy(graph: hipGraph_t) -> hipError_t;
    fn hipGraphInstantiateWithFlags(ready: *mut hipGraphExec_t, graph: hipGraph_t, flags: c_ulonglong) -> hipError_t;
    fn hipGraphExecDestroy(ready: hipGraphExec_t) -> hipError_t;
    fn hipGraphLaunch(ready: hipGraphExec_t, stream: hipStream_t) -> hipError_t;

    #[linked] fn hipModuleLoadData(module: *mut hipModule_t, code: *const c_void) -> hipError_t;
    #[linked] fn hipModuleUnload(module: hipModule_t) -> hipError_t;
    #[linked] fn hipModuleGetFunction(
        function: *mut hipFunction_t, module: hipModule_t, name: *const c_char
    ) -> hipError_t;
    #[linked] fn hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: *mut c_int, function: hipFunction_t, threads: c_int, shared_bytes: usize
    ) -> hipError_t;
    #[linked] fn hipModuleLaunchKernel(
        function: hipFunction_t, x: c_uint, y: c_uint, z: c_uint, tx: c_uint, ty: c_uint, tz: c_uint,
        shared_bytes: c_uint, stream: hipStream_t, parameters: *mut *mut c_void, extra: *mut *mut c_void
    ) -> hipError_t;
}

isokern_gpu::calls! {
    rtc:
    fn hiprtcGetErrorString(status: hiprtcResult) -> *const c_char;
    fn hiprtcCreateProgram(
        program: *mut hiprtcProgram, source: *const c_char, name: *const c_char,
        header_count: c_int, headers: *mut *const c_char, header_names: *mut *const c_char
    ) -> hiprtcResult;
    fn hiprtcDestroyProgram(program: *mut hiprtcProgram) -> hiprtcResult;
    fn hiprtcCompileProgram(program: hiprtcProgram, count: c_int, options: *mut *const c_char) -> hiprtcResult;
    fn hiprtcGetProgramLogSize(program: hiprtcProgram, bytes: *mut usize) -> hiprtcResult;
    fn hiprtcGetProgramLog(program: hiprtcProgram, log: *mut c_char) -> hiprtcResult;
    fn hiprtcGetCodeSize(program: hiprtcProgram, bytes: *mut usize) -> hiprtcResult;
    fn hiprtcGetCode(program: hiprtcProgram, code: *mut c_char) -> hiprtcResult;
}

isokern_gpu::calls! {
    comgr:
    fn amd_comgr_get_isa_count(count: *mut usize) -> amd_comgr_status_t;
    fn amd_comgr_get_isa_name(index: usize, name: *mut *const c_char) -> amd_comgr_status_t;
}
