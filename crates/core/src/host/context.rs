//! An open device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Buffer, Pinned, Stream};
use crate::backend::{Backend, DeviceInfo, Placement, Process, Tuning};
use crate::{Data, Entry, Result};

/// An open device, which allocates memory and makes streams. Clones are the same device.
#[derive(Clone)]
pub struct Context {
    pub(super) backend: Arc<dyn Backend>,
    pub(super) tuning: Arc<Tuning>,
    /// Whether a call may return while the device still works on it.
    pub(super) may_time_out: bool,
    pub(super) process: Process,
}

impl Context {
    /// A device over a [backend](crate::backend).
    pub fn new(backend: impl Backend) -> Self {
        Self {
            may_time_out: backend.may_time_out(),
            backend: Arc::new(backend),
            tuning: Arc::default(),
            process: Process::current(),
        }
    }

    /// The same device, but its new streams make other choices where a launch leaves them open.
    pub fn tuned(&self, change: impl FnOnce(&mut Tuning)) -> Self {
        let mut tuned = self.clone();
        change(Arc::make_mut(&mut tuned.tuning));
        tuned
    }

    /// Its backend, whose calls are not checked or ordered as a stream's are.
    pub fn backend(&self) -> &Arc<dyn Backend> {
        &self.backend
    }

    /// Another device with the same tuning, whose backend passes its calls on to [this one's](Self::backend) to watch or
    /// change them. The two share no buffers or events. The layer must pass on an [`Error::Stuck`](crate::Error::Stuck).
    pub fn layered(&self, backend: impl Backend) -> Self {
        let may_time_out = self.may_time_out || backend.may_time_out();
        Self { backend: Arc::new(backend), may_time_out, ..self.clone() }
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        self.backend.info()
    }

    /// A new stream.
    pub fn stream(&self) -> Result<Stream> {
        Ok(Stream::over(self, self.backend.queue()?))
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

    /// Compiles kernels in parallel, so that their first launches need not. On a device that folds constants
    /// this does nothing, since only a launch has their values.
    pub fn compile(&self, kernels: &[Entry]) -> Result<()> {
        if self.tuning.folds {
            return Ok(());
        }
        let next = AtomicUsize::new(0);
        let work = || {
            let mut mine = std::iter::from_fn(|| kernels.get(next.fetch_add(1, Ordering::Relaxed)));
            mine.try_for_each(|kernel| self.backend.compile(kernel, self.tuning.usual_block(kernel)?))
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = crate::backend::compilers_that_fit(cores.min(kernels.len()));
        std::thread::scope(|scope| {
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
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
