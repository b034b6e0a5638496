//! Calling a driver for one of its devices, and owning the handles that it gives.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use isokern_core::backend::Memory;
use isokern_core::{Error, Result};

/// One device of a driver whose calls go to the device that is current on the calling thread.
pub trait Context: Send + Sync + Sized + 'static {
    /// What each call returns.
    type Status: Copy + PartialEq;
    /// The status of an allocation for which there is no room.
    const OUT_OF_MEMORY: Self::Status;

    /// Turns a failure into an error that says that the driver could not do `what`.
    fn check(what: &str, status: Self::Status) -> Result<()>;

    /// Makes this the calling thread's device.
    fn make_current(&self) -> Self::Status;

    /// Makes a call of the driver on this thread, which may have been using another device.
    fn call(&self, what: &str, call: impl FnOnce() -> Self::Status) -> Result<()> {
        Self::check(what, self.make_current())?;
        Self::check(what, call())
    }

    /// Owns the handle that `create` writes, which starts as `null`.
    fn create<T: Copy>(
        self: &Arc<Self>,
        what: &str,
        null: T,
        create: impl FnOnce(&mut T) -> Self::Status,
        destroy: unsafe fn(T) -> Self::Status,
    ) -> Result<Handle<Self, T>> {
        let mut raw = null;
        self.call(what, || create(&mut raw))?;
        Ok(Handle { raw, destroy, context: self.clone() })
    }

    /// As [`create`](Self::create), for this many bytes of memory.
    fn allocate<T: Copy>(
        self: &Arc<Self>,
        bytes: usize,
        null: T,
        allocate: impl FnOnce(&mut T) -> Self::Status,
        free: unsafe fn(T) -> Self::Status,
    ) -> Result<Handle<Self, T>> {
        self.create_in_memory("allocate memory", bytes, null, allocate, free)
    }

    /// As [`create`](Self::create), for something that takes about this many bytes of the device's memory.
    fn create_in_memory<T: Copy>(
        self: &Arc<Self>,
        what: &str,
        bytes: usize,
        null: T,
        create: impl FnOnce(&mut T) -> Self::Status,
        destroy: unsafe fn(T) -> Self::Status,
    ) -> Result<Handle<Self, T>> {
        let mut status = None;
        let handle = self.create(what, null, |raw| *status.insert(create(raw)), destroy);
        if status == Some(Self::OUT_OF_MEMORY) { Err(Error::out_of_memory(bytes)) } else { handle }
    }

    /// Captures what `launch` queues. `begin` and `end` are the driver's calls around that; `end` writes a graph
    /// over `null`, which `destroy` frees.
    fn capture<T: Copy>(
        self: &Arc<Self>,
        begin: impl FnOnce() -> Self::Status,
        launch: impl FnOnce() -> Result<()>,
        null: T,
        end: impl FnOnce(&mut T) -> Self::Status,
        destroy: unsafe fn(T) -> Self::Status,
    ) -> Result<Handle<Self, T>> {
        self.call("begin a graph", begin)?;
        // The stream cannot be used again until the capture has ended, whatever became of the launches.
        let launched = launch();
        launched.and(self.create("end a graph", null, end, destroy))
    }

    /// Page-locked zeros.
    ///
    /// # Safety
    ///
    /// When `allocate` succeeds, it has written the address of this many bytes of the host's memory.
    unsafe fn pin(
        self: &Arc<Self>,
        bytes: usize,
        allocate: impl FnOnce(&mut *mut c_void) -> Self::Status,
        free: unsafe fn(*mut c_void) -> Self::Status,
    ) -> Result<Box<dyn Memory>> {
        let memory = self.allocate(bytes, null_mut(), allocate, free)?;
        // SAFETY: the memory has this size, and nothing else uses it yet.
        unsafe { memory.raw.cast::<u8>().write_bytes(0, bytes) };
        Ok(Box::new(memory))
    }
}

/// Memory, a stream, an event or a module, which is freed when this is dropped.
pub struct Handle<C: Context, T: Copy> {
    /// What the driver gave.
    pub raw: T,
    destroy: unsafe fn(T) -> C::Status,
    context: Arc<C>,
}

// SAFETY: a driver's handles may be used from any thread.
unsafe impl<C: Context, T: Copy> Send for Handle<C, T> {}
// SAFETY: as above.
unsafe impl<C: Context, T: Copy> Sync for Handle<C, T> {}

impl<C: Context, T: Copy> Drop for Handle<C, T> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner. If the device has failed, there is nothing left to free.
        let _ = self.context.call("free a resource", || unsafe { (self.destroy)(self.raw) });
    }
}

impl<C: Context> Memory for Handle<C, u64> {
    fn address(&self) -> usize {
        self.raw as usize
    }
}

impl<C: Context> Memory for Handle<C, *mut c_void> {
    fn address(&self) -> usize {
        self.raw.expose_provenance()
    }
}

/// A kernel `F`, which keeps its module `M` loaded.
pub struct Function<C: Context, M: Copy, F> {
    /// What the driver gave.
    pub raw: F,
    _module: Handle<C, M>,
}

// SAFETY: a driver's functions may be used from any thread.
unsafe impl<C: Context, M: Copy, F> Send for Function<C, M, F> {}
// SAFETY: as above.
unsafe impl<C: Context, M: Copy, F> Sync for Function<C, M, F> {}

impl<C: Context, M: Copy> Handle<C, M> {
    /// The kernel of this module that `find` writes over `null`, given the module and a C string.
    pub fn function<F>(
        self,
        symbol: &str,
        code_bytes: usize,
        null: F,
        find: impl FnOnce(&mut F, M, *const c_char) -> C::Status,
    ) -> Result<Function<C, M, F>> {
        let symbol = CString::new(symbol).unwrap_or_default();
        let mut raw = null;
        let mut status = None;
        let found = self
            .context
            .call("find the kernel", || *status.insert(find(&mut raw, self.raw, symbol.as_ptr())));
        // A driver that loads code lazily does so only now.
        if status == Some(C::OUT_OF_MEMORY) {
            return Err(Error::out_of_memory(code_bytes));
        }
        found?;
        Ok(Function { raw, _module: self })
    }
}
