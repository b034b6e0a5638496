//! Working inside another library's program, on its streams.

use std::sync::Arc;

use isokern_core::backend::stream_on;
use isokern_core::{Context, Result, Stream};

use crate::ffi::driver::{cuCtxGetCurrent, cuCtxSetCurrent};
use crate::ffi::{CUcontext, CUstream};
use crate::stream::Foreign;

struct Handle(usize);

impl Foreign for Handle {
    fn raw(&self) -> CUstream {
        std::ptr::with_exposed_provenance_mut::<u8>(self.0).cast()
    }

    fn raw_context(&self) -> Option<CUcontext> {
        None
    }
}

/// A stream of a `cuda` device over a `CUstream`, where 0 is the default one. This may wait for it.
///
/// # Safety
///
/// It is of the device's primary context, and exists until the result and its clones are dropped.
pub unsafe fn adopt_stream(device: &Context, handle: usize) -> Result<Stream> {
    stream_on(device, &(Arc::new(Handle(handle)) as Arc<dyn Foreign>))
}

/// Runs `work`, and gives the thread its context back. Other libraries take that as their current device.
pub fn keeping_context<R>(device: &Context, work: impl FnOnce() -> R) -> R {
    if device.info().backend != crate::NAME {
        return work();
    }
    let current = || {
        let mut context = std::ptr::null_mut();
        // SAFETY: a device is open, so the driver has started. The pointer is valid.
        unsafe { cuCtxGetCurrent(&mut context) };
        context
    };
    let before = current();
    let result = work();
    if !before.is_null() && current() != before {
        // SAFETY: the driver has just given this context.
        unsafe { cuCtxSetCurrent(before) };
    }
    result
}
