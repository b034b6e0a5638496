//! A stand-in for NVIDIA's driver and NVRTC, for tests only. It has memory, and runs no kernel.
//!
//! The file that it is loaded from says what it is: one in a folder named `stubs` refuses to start, and one whose
//! folder's name ends in 12 is NVRTC 12. Variables do the rest:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `STAND_IN_FAILS` | a call and the status that it gives, such as `cuInit=919` |
//! | `STAND_IN_DRIVER` | the version of CUDA that the driver supports; by default 13000 |
//! | `STAND_IN_MAJOR` | the device's major compute capability; by default 9 |
//!
//! Each exported function is as unsafe as NVIDIA's of that name: its pointers must be valid. One that ignores its last
//! parameters leaves them out, which the C calling conventions of 64-bit targets allow.

#![cfg(target_os = "linux")]
#![allow(non_snake_case, missing_docs, clippy::missing_safety_doc)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

const STUB_LIBRARY: u32 = 34;
const INVALID_VALUE: u32 = 1;

static STREAMS: AtomicIsize = AtomicIsize::new(0);

unsafe extern "C" {
    fn calloc(count: usize, size: usize) -> usize;
    fn free(address: usize);
    fn dladdr(address: *const c_void, info: &mut [*const c_char; 4]) -> c_int;
}

fn number(variable: &str, usual: c_int) -> c_int {
    std::env::var(variable).map_or(usual, |text| text.parse().expect(variable))
}

fn folder() -> String {
    let mut info = [std::ptr::null(); 4];
    // SAFETY: the address is in this library, whose file's name is the first field.
    let file = unsafe {
        dladdr(folder as *const c_void, &mut info);
        CStr::from_ptr(info[0])
    };
    file.to_string_lossy().rsplit('/').nth(1).unwrap_or_default().into()
}

fn injected(call: &str) -> Option<u32> {
    std::env::var("STAND_IN_FAILS").ok()?.strip_prefix(call)?.strip_prefix('=')?.parse().ok()
}

fn architectures() -> &'static [c_int] {
    if folder().ends_with("12") { &[70, 90] } else { &[90] }
}

/// Each call gives its injected status, or else runs its body and succeeds.
macro_rules! calls {
    ($(fn $name:ident($($param:ident: $ty:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        pub unsafe extern "C" fn $name($($param: $ty),*) -> u32 {
            if let Some(status) = injected(stringify!($name)) {
                return status;
            }
            // SAFETY: the caller's promise.
            unsafe { $body };
            0
        }
    )*};
}

calls! {
    fn cuInit() { if folder() == "stubs" { return STUB_LIBRARY; } }
    fn cuDriverGetVersion(version: &mut c_int) { *version = number("STAND_IN_DRIVER", 13000) }
    fn cuGetErrorName(status: u32, name: &mut *const c_char) {
        if status > 900 { return INVALID_VALUE; }
        *name = c"CUDA_ERROR_OF_THE_STAND_IN".as_ptr();
    }
    fn cuGetErrorString(status: u32, text: &mut *const c_char) {
        if status > 900 { return INVALID_VALUE; }
        *text = c"it was told to fail".as_ptr();
    }
    fn cuDeviceGetCount(count: &mut c_int) { *count = 1 }
    fn cuDeviceGet(device: &mut c_int) { *device = 0 }
    fn cuDeviceGetName(name: &mut [u8; 9]) { *name = *b"stand-in\0" }
    fn cuDeviceTotalMem_v2(bytes: &mut usize) { *bytes = 1 << 30 }
    fn cuDeviceGetAttribute(value: &mut c_int, attribute: u32) {
        *value = match attribute { 10 => 32, 16 => 4, 75 => number("STAND_IN_MAJOR", 9), _ => 0 }
    }
    fn cuDevicePrimaryCtxRetain(context: &mut usize) { *context = 1 }
    fn cuDevicePrimaryCtxRelease_v2() {}
    fn cuCtxGetCurrent() {}
    fn cuCtxSetCurrent() {}

    fn cuMemAlloc_v2(address: &mut usize, bytes: usize) { *address = calloc(bytes, 1) }
    fn cuMemHostAlloc(address: &mut usize, bytes: usize) { *address = calloc(bytes, 1) }
    fn cuMemHostRegister_v2() {}
    fn cuMemHostUnregister() {}
    fn cuMemFree_v2(address: usize) { free(address) }
    fn cuMemFreeHost(address: usize) { free(address) }
    fn cuMemsetD8Async(to: *mut u8, value: u8, bytes: usize) { to.write_bytes(value, bytes) }
    fn cuMemsetD32Async(to: &mut u32, value: u32) { *to = value }
    fn cuMemcpyAsync(to: *mut u8, from: *const u8, bytes: usize) { to.copy_from(from, bytes) }

    fn cuStreamCreate() { STREAMS.fetch_add(1, Relaxed) }
    fn cuStreamDestroy_v2() { STREAMS.fetch_sub(1, Relaxed) }
    fn stand_in_streams(live: &mut isize) { *live = STREAMS.load(Relaxed) }
    fn cuStreamSynchronize() {}
    fn cuStreamWaitEvent() {}
    fn cuStreamIsCapturing() {}
    fn cuEventCreate() {}
    fn cuEventDestroy_v2() {}
    fn cuEventRecord() {}
    fn cuEventSynchronize() {}
    fn cuEventElapsedTime() {}

    fn cuStreamBeginCapture_v2() {}
    fn cuStreamEndCapture() {}
    fn cuGraphDestroy() {}
    fn cuGraphInstantiateWithFlags() {}
    fn cuGraphExecDestroy() {}
    fn cuGraphLaunch() {}
    fn cuModuleLoadData() {}
    fn cuModuleUnload() {}
    fn cuModuleGetFunction() {}
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks: &mut c_int) { *blocks = 1 }
    fn cuLaunchKernelEx() {}

    fn nvrtcVersion(major: &mut c_int) { *major = if folder().ends_with("12") { 12 } else { 13 } }
    fn nvrtcGetNumSupportedArchs(count: &mut c_int) { *count = architectures().len() as c_int }
    fn nvrtcGetSupportedArchs(to: *mut c_int) { to.copy_from(architectures().as_ptr(), architectures().len()) }
    fn nvrtcCreateProgram() {}
    fn nvrtcDestroyProgram() {}
    fn nvrtcCompileProgram() {}
    fn nvrtcGetProgramLogSize() {}
    fn nvrtcGetProgramLog() {}
    fn nvrtcGetCUBINSize(_program: usize, bytes: &mut usize) { *bytes = 8 }
    fn nvrtcGetCUBIN() {}
}

#[unsafe(no_mangle)]
pub extern "C" fn nvrtcGetErrorString() -> *const c_char {
    c"it was told to fail".as_ptr()
}
