//! What the driver's statuses mean.

use isokern_core::{Error, Result};
use isokern_gpu::text;

use crate::ffi::driver::{cuGetErrorName, cuGetErrorString};
use crate::ffi::*;

/// After any of these, the driver refuses all work until the process ends.
const SPOILING: [CUresult; 14] = [
    CUDA_ERROR_ECC_UNCORRECTABLE,
    CUDA_ERROR_CONTAINED,
    CUDA_ERROR_ILLEGAL_ADDRESS,
    CUDA_ERROR_LAUNCH_TIMEOUT,
    CUDA_ERROR_ASSERT,
    CUDA_ERROR_HARDWARE_STACK_ERROR,
    CUDA_ERROR_ILLEGAL_INSTRUCTION,
    CUDA_ERROR_MISALIGNED_ADDRESS,
    CUDA_ERROR_INVALID_ADDRESS_SPACE,
    CUDA_ERROR_INVALID_PC,
    CUDA_ERROR_LAUNCH_FAILED,
    CUDA_ERROR_TENSOR_MEMORY_LEAK,
    CUDA_ERROR_MPS_CLIENT_TERMINATED,
    CUDA_ERROR_EXTERNAL_DEVICE,
];

/// The driver's own words for a status.
pub fn explain(status: CUresult) -> String {
    let mut description = std::ptr::null();
    let mut name = std::ptr::null();
    // SAFETY: the driver is loaded, takes any status, and gives static strings or leaves the pointers null.
    unsafe {
        cuGetErrorString(status, &mut description);
        cuGetErrorName(status, &mut name);
        let name = if name.is_null() { format!("error {status}") } else { text(name) };
        format!("{} ({name})", text(description))
    }
}

#[inline]
pub fn check(what: &str, status: CUresult) -> Result<()> {
    if status == CUDA_SUCCESS { Ok(()) } else { Err(failure(what, status)) }
}

#[cold]
pub fn failure(what: &str, status: CUresult) -> Error {
    let complaint = format!("CUDA could not {what}: {}", explain(status));
    if SPOILING.contains(&status) { Error::Spoiled(complaint) } else { Error::Device(complaint) }
}
