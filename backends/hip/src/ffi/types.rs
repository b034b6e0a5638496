//! ROCm's types and constants.

use std::ffi::{c_int, c_uint, c_void};

/// C enums, which are integers here because a newer ROCm may add values; and handles.
macro_rules! aliases {
    ($($($name:ident)* = $ty:ty;)*) => {
        $($(pub type $name = $ty;)*)*

        /// Each name, with its size and its type in Rust.
        #[cfg(test)]
        pub(super) const ALIASES: &[(&str, usize, &str)] =
            &[$($((stringify!($name), size_of::<$ty>(), stringify!($ty)),)*)*];
    };
}

aliases! {
    hipError_t hipMemcpyKind hipStreamCaptureMode hiprtcResult amd_comgr_status_t = c_uint;
    hipStream_t hipEvent_t hipModule_t hipFunction_t hipGraph_t hipGraphExec_t hiprtcProgram = *mut c_void;
}

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => {
        $(pub const $name: c_uint = $value;)*

        #[cfg(test)]
        pub(super) const CONSTANTS: &[(&str, c_uint)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    hipSuccess = 0,
    hipErrorOutOfMemory = 2,
    hipErrorNoDevice = 100,
    hipErrorInvalidDevice = 101,
    hipErrorECCNotCorrectable = 214,
    hipErrorIllegalAddress = 700,
    hipErrorLaunchTimeOut = 702,
    hipErrorAssert = 710,
    hipErrorLaunchFailure = 719,
    hipMemcpyHostToHost = 0,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipStreamNonBlocking = 1,
    hipEventReleaseToSystem = 0x8000_0000,
    hipStreamCaptureModeRelaxed = 2,
    hipHostMallocPortable = 1,
    hipHostMallocMapped = 2,
    hipHostMallocCoherent = 0x4000_0000,
    hipHostMallocNonCoherent = 0x8000_0000,
    HIPRTC_SUCCESS = 0,
    AMD_COMGR_STATUS_SUCCESS = 0,
}

/// A device's properties as ROCm 6.0 fixed them, less those that the backend does not read.
#[repr(C)]
pub struct hipDeviceProp_tR0600 {
    pub name: [u8; 256],
    _identity: [u8; 32],
    pub totalGlobalMem: usize,
    _per_block: [u8; 12],
    pub warpSize: c_int,
    _limits: [u8; 76],
    pub multiProcessorCount: c_int,
    _features: [u8; 768],
    pub gcnArchName: [u8; 256],
    _only_amd: [u8; 56],
}
