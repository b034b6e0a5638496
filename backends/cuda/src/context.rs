//! A device's context.

use std::sync::Arc;

use isokern_core::Result;
use isokern_gpu::Context;

use crate::ffi::driver::*;
use crate::ffi::*;
use crate::status::check;

/// A hold on a device's primary context, which other CUDA libraries in the process share.
pub struct Primary {
    device: CUdevice,
    pub raw: CUcontext,
}

// SAFETY: the driver's contexts may be used from any thread.
unsafe impl Send for Primary {}
// SAFETY: as above.
unsafe impl Sync for Primary {}

impl Primary {
    pub fn retain(device: CUdevice) -> Result<Arc<Self>> {
        let mut raw = std::ptr::null_mut();
        // SAFETY: the driver has started, and the pointer is valid.
        check("open the device", unsafe { cuDevicePrimaryCtxRetain(&mut raw, device) })?;
        Ok(Arc::new(Self { device, raw }))
    }
}

impl Context for Primary {
    type Status = CUresult;
    const OUT_OF_MEMORY: CUresult = CUDA_ERROR_OUT_OF_MEMORY;

    fn check(what: &str, status: CUresult) -> Result<()> {
        check(what, status)
    }

    fn make_current(&self) -> CUresult {
        let mut current = std::ptr::null_mut();
        // SAFETY: the pointer is valid, and the context is retained.
        unsafe {
            cuCtxGetCurrent(&mut current);
            if current == self.raw { CUDA_SUCCESS } else { cuCtxSetCurrent(self.raw) }
        }
    }
}

impl Drop for Primary {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and every handle that needs it has been dropped.
        unsafe { cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}
