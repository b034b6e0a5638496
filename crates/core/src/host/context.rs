//! An open device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Buffer, Pinned, Stream};
use crate::backend::{Backend, DeviceInfo, Placement};
use crate::{Data, Entry, Result};

/// An open device, which allocates memory and makes streams. Clones are the same device.
#[derive(Clone)]
pub struct Context {
    pub(super) backend: Arc<dyn Backend>,
    /// What its streams use wherever a launch leaves the choice and the kernel allows it.
    pub(super) block_size: Option<usize>,
}

impl Context {
    #[doc(hidden)]
    pub fn new(backend: impl Backend) -> Self {
        Self { backend: Arc::new(backend), block_size: None }
    }

    #[doc(hidden)]
    pub fn __with_block_size(&self, threads: usize) -> Self {
        Self { block_size: Some(threads), ..self.clone() }
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    /// A new stream.
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self)
    }

    /// A buffer of `len` elements whose bits are all zero.
    pub fn zeros<T: Data>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::new(self, len, Placement::Device, |bytes| self.backend.allocate(bytes, Placement::Device))
    }

    /// A buffer of `len` elements with unspecified values, for a kernel or a copy to fill. The `check` backend
    /// reports a read of one that nothing has written.
    pub fn alloc<T: Data>(&self, len: usize) -> Result<Buffer<T>> {
        let any_bits = T::__type().takes_any_bits();
        Buffer::new(self, len, Placement::Device, |bytes| self.backend.allocate_unwritten(bytes, any_bits))
    }

    /// A buffer with a copy of `values`, ready for any stream.
    pub fn upload<T: Data>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.alloc(values.len())?;
        self.stream()?.upload(values, &mut buffer)?;
        Ok(buffer)
    }

    /// A buffer of `len` zeroed elements in page-locked host memory, for fast asynchronous copies.
    pub fn pinned<T: Data>(&self, len: usize) -> Result<Pinned<T>> {
        let allocate = |bytes| self.backend.allocate(bytes, Placement::Pinned);
        Buffer::new(self, len, Placement::Pinned, allocate).map(Pinned::new)
    }

    /// Compiles kernels in parallel, so that their first launches need not.
    pub fn compile(&self, kernels: &[Entry]) -> Result<()> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut mine = std::iter::from_fn(|| kernels.get(next.fetch_add(1, Ordering::Relaxed)));
            mine.try_for_each(|kernel| self.backend.compile(kernel))
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(kernels.len());
        std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let joined = helpers
                .into_iter()
                .map(|helper| helper.join().unwrap_or_else(|p| std::panic::resume_unwind(p)));
            std::iter::once(work()).chain(joined).collect()
        })
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.backend, &other.backend)
    }
}

impl Eq for Context {}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info().fmt(f)
    }
}
