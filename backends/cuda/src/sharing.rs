//! Sharing a stream and memory with code that uses cudarc, without a copy.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::Arc;

use cudarc::driver::{
    CudaContext, CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice,
    DriverError,
};
use isokern_core::backend::{ForeignBuffer, Loan, stream_on, unshareable};
use isokern_core::{Context, Data, Error, Result, Stream, View, ViewMut};

use crate::ffi::{CUcontext, CUstream};
use crate::stream::Foreign;
use crate::{NAME, status};

fn checked<T>(what: &str, result: Result<T, DriverError>) -> Result<T> {
    result.map_err(|error| status::failure(what, error.0 as u32))
}

impl Foreign for CudaStream {
    fn raw(&self) -> CUstream {
        self.cu_stream().cast()
    }

    fn raw_context(&self) -> Option<CUcontext> {
        Some(self.context().cu_ctx().cast())
    }
}

/// One CUDA stream on which both isokern and cudarc queue work. It has all the methods of [`Stream`].
#[derive(Clone, Debug)]
pub struct SharedStream {
    ours: Stream,
    theirs: Arc<CudaStream>,
}

impl SharedStream {
    /// A new stream of a `cuda` device without a timeout.
    pub fn new(device: &Context) -> Result<Self> {
        if device.info().backend != NAME {
            return Err(unshareable());
        }
        let stream = CudaContext::new(device.info().index).and_then(|context| context.new_stream());
        Self::from_cudarc(device, checked("make a stream", stream)?)
    }

    /// A stream that cudarc already has, of the same GPU's primary context. This waits for it.
    pub fn from_cudarc(device: &Context, stream: Arc<CudaStream>) -> Result<Self> {
        let ours = stream_on(device, &(stream.clone() as Arc<dyn Foreign>))?;
        ours.wait().map(|()| Self { ours, theirs: stream })
    }

    /// The stream as cudarc has it.
    pub fn cudarc(&self) -> &Arc<CudaStream> {
        &self.theirs
    }

    /// Lets cudarc read a buffer or view. Until the result is dropped, that counts as work of this stream.
    #[track_caller]
    pub fn lend<'a, T: Data>(&self, view: impl Into<View<'a, T>>) -> Result<Lent<'a, T>> {
        self.loan(view.into(), false)
    }

    /// Lets cudarc write a buffer or view. Until the result is dropped, that counts as work of this stream.
    #[track_caller]
    pub fn lend_mut<'a, T: Data>(&self, view: impl Into<ViewMut<'a, T>>) -> Result<LentMut<'a, T>> {
        self.loan(view.into().into(), true).map(LentMut)
    }

    #[track_caller]
    fn loan<'a, T: Data>(&self, view: View<'a, T>, writes: bool) -> Result<Lent<'a, T>> {
        let loan = Loan::new(&self.ours, view, writes)?;
        // cudarc would panic below on a device that has failed.
        checked("make an event", self.theirs.context().new_event(None))?;
        // SAFETY: the loan keeps this many valid elements alive. The slice is never dropped, nor given out.
        let slice = unsafe { self.theirs.upgrade_device_ptr(loan.address() as u64, view.len()) };
        let mut slice = ManuallyDrop::new(slice);
        // This counts as a write, so cudarc's other streams wait for the work so far before they use the slice.
        drop(slice.device_ptr_mut(&self.theirs));
        Ok(Lent { slice, _loan: loan, view: PhantomData })
    }

    /// Runs `work` with a view of cudarc's memory, to read. Neither this nor the return waits for this stream.
    ///
    /// A [`Launch`](isokern_core::Launch) that holds the view is refused after the return.
    #[track_caller]
    pub fn borrow<T: Data, R>(
        &self,
        view: CudaView<T>,
        work: impl FnOnce(View<T>) -> Result<R>,
    ) -> Result<R> {
        let _ordered = Detour::new(view.stream(), &self.theirs)?;
        let (address, _recorded) = view.device_ptr(&self.theirs);
        // SAFETY: cudarc frees the elements on their own stream, which the detour makes wait for this one.
        let held = unsafe { ForeignBuffer::new(&self.ours, (address as usize, view.len()), false) }?;
        work(held.view())
    }

    /// As [`borrow`](Self::borrow), to write.
    #[track_caller]
    pub fn borrow_mut<T: Data, R>(
        &self,
        mut view: CudaViewMut<T>,
        work: impl FnOnce(ViewMut<T>) -> Result<R>,
    ) -> Result<R> {
        let (_ordered, len) = (Detour::new(view.stream(), &self.theirs)?, view.len());
        let (address, _recorded) = view.device_ptr_mut(&self.theirs);
        // SAFETY: as in `borrow`.
        let mut held = unsafe { ForeignBuffer::new(&self.ours, (address as usize, len), true) }?;
        work(held.view_mut())
    }
}

impl Deref for SharedStream {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.ours
    }
}

/// Puts a span of the shared stream into the order of a slice's own, which cudarc does only while it tracks events.
struct Detour<'a> {
    home: Arc<CudaStream>,
    shared: &'a CudaStream,
}

impl<'a> Detour<'a> {
    fn new(home: &Arc<CudaStream>, shared: &'a CudaStream) -> Result<Option<Self>> {
        if home.context() != shared.context() {
            return Err(Error::Invalid("the borrowed memory belongs to another device or context".into()));
        }
        if **home == *shared {
            return Ok(None);
        }
        checked("order two streams", shared.join(home)).map(|()| Some(Self { home: home.clone(), shared }))
    }
}

impl Drop for Detour<'_> {
    fn drop(&mut self) {
        if self.home.join(self.shared).is_err() {
            // SAFETY: the stream exists. If this fails too, the device has stopped using the memory.
            unsafe { cudarc::driver::sys::cuStreamSynchronize(self.shared.cu_stream()) };
        }
    }
}

/// Memory that [`SharedStream::lend`] has lent to cudarc.
pub struct Lent<'a, T> {
    slice: ManuallyDrop<CudaSlice<T>>,
    _loan: Loan,
    view: PhantomData<&'a [T]>,
}

impl<T> Lent<'_, T> {
    /// The elements, for cudarc's calls.
    pub fn view(&self) -> CudaView<'_, T> {
        self.slice.as_view()
    }
}

impl<T> Drop for Lent<'_, T> {
    fn drop(&mut self) {
        // SAFETY: it is not used again. Leaking it makes the shared stream wait for its uses on cudarc's others.
        unsafe { ManuallyDrop::take(&mut self.slice) }.leak();
    }
}

/// Memory that [`SharedStream::lend_mut`] has lent to cudarc.
#[derive(Debug)]
pub struct LentMut<'a, T>(Lent<'a, T>);

impl<T> LentMut<'_, T> {
    /// The elements, for cudarc's calls that read.
    pub fn view(&self) -> CudaView<'_, T> {
        self.0.view()
    }

    /// The elements, for cudarc's calls that write.
    pub fn view_mut(&mut self) -> CudaViewMut<'_, T> {
        self.0.slice.as_view_mut()
    }
}

impl<T> std::fmt::Debug for Lent<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lent").field("len", &self.slice.len()).finish_non_exhaustive()
    }
}
