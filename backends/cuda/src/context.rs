//! A device's context, and the handles that belong to it.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};
use isokern_core::Result;

use crate::check;

/// A hold on a device's primary context, which other CUDA libraries in the process share.
pub struct Context {
    device: sys::CUdevice,
    raw: sys::CUcontext,
}

// SAFETY: the driver's contexts may be used from any thread.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub fn retain(device: sys::CUdevice) -> Result<Arc<Self>> {
        let mut raw = std::ptr::null_mut();
        // SAFETY: the driver has started, and the pointer is valid.
        check("open the device", unsafe { sys::cuDevicePrimaryCtxRetain(&mut raw, device) })?;
        Ok(Arc::new(Self { device, raw }))
    }

    /// Makes a call of the driver on this thread, which may have been using another device.
    pub fn call(&self, what: &str, call: impl FnOnce() -> CUresult) -> Result<()> {
        // SAFETY: the context is retained.
        check(what, unsafe { sys::cuCtxSetCurrent(self.raw) })?;
        check(what, call())
    }

    /// Owns the handle that `create` writes, which starts as `null`.
    pub fn create<T: Copy>(
        self: &Arc<Self>,
        what: &str,
        null: T,
        create: impl FnOnce(&mut T) -> CUresult,
        destroy: unsafe fn(T) -> CUresult,
    ) -> Result<Handle<T>> {
        let mut raw = null;
        self.call(what, || create(&mut raw))?;
        Ok(Handle { raw, destroy, context: self.clone() })
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and every handle that needs it has been dropped.
        unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}

/// Memory, a stream, an event or a module.
pub struct Handle<T: Copy> {
    pub raw: T,
    destroy: unsafe fn(T) -> CUresult,
    context: Arc<Context>,
}

// SAFETY: the driver's handles may be used from any thread.
unsafe impl<T: Copy> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T: Copy> Sync for Handle<T> {}

impl<T: Copy> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner. If the device has failed, there is nothing left to free.
        let _ = self.context.call("free a resource", || unsafe { (self.destroy)(self.raw) });
    }
}
