//! Streams and memory that are shared with other code, for a backend to build a safe interface on.
//!
//! Other code's work counts as one operation of the shared stream, so that all other streams are checked against it.

use std::any::Any;
use std::panic::Location;
use std::sync::Arc;

use super::access::{Access, Mode, Origin, Work};
use super::allocation::Tenure;
use super::timeline::Timeline;
use super::{Buffer, Context, Stream, View, ViewMut};
use crate::backend::{Marker, Memory, Placement};
use crate::{Data, Error, Result};

/// A stream over [`Backend::queue_on`](crate::backend::Backend::queue_on). It holds no launch back for a graph, as
/// other code's work would overtake that.
pub fn stream_on(device: &Context, stream: &dyn Any) -> Result<Stream> {
    let device = device.tuned(|tuning| tuning.graphs = false);
    Ok(Stream::over(&device, device.backend.queue_on(stream)?))
}

/// A view that other code uses on a shared stream until this is dropped. It keeps the memory alive.
pub struct Loan {
    stream: Stream,
    access: Access,
    origin: Origin,
}

impl Loan {
    /// Checks that a view can be read, or also written, by a stream's next operation.
    #[track_caller]
    pub fn new<T: Data>(stream: &Stream, view: View<T>, writes: bool) -> Result<Self> {
        let access = view.access(if writes { Mode::Write } else { Mode::Read });
        if access.endpoint().on_host {
            return Err(Error::Invalid(
                "only a device's own memory can be lent; copy this there first".into(),
            ));
        }
        let origin = Origin { work: Work::Loan, location: Location::caller() };
        note(stream, &origin, &access).map(|()| Self { stream: stream.clone(), access, origin })
    }

    /// The address of the view's first element.
    pub fn address(&self) -> usize {
        self.access.endpoint().address
    }
}

fn note(stream: &Stream, origin: &Origin, access: &Access) -> Result<()> {
    stream.enqueue(&mut *stream.timeline.lock()?, origin, None, std::slice::from_ref(access), |_| Ok(()))
}

impl Drop for Loan {
    fn drop(&mut self) {
        // An event or a wait during the loan did not cover the work that was queued after it.
        if note(&self.stream, &self.origin, &self.access).is_err() {
            // A device that has failed has stopped using the memory.
            let _ = self.stream.timeline.lock().and_then(|mut state| state.drain());
        }
    }
}

/// Memory at this address that belongs to other code.
pub(super) struct Borrowed(pub usize);

impl Memory for Borrowed {
    fn address(&self) -> usize {
        self.0
    }
}

/// Other code's memory as a buffer. When this is dropped, all its uses come before the stream's next operation, and a
/// [`Launch`](crate::Launch) that still holds a view of it is refused.
pub struct ForeignBuffer<T> {
    buffer: Buffer<T>,
    timeline: Arc<Timeline>,
}

impl<T: Data> ForeignBuffer<T> {
    /// Takes so many elements at an address, to read or also to write.
    ///
    /// # Safety
    ///
    /// The stream is from [`stream_on`], or its device works in the host's memory. The elements are valid and on that
    /// device. This is dropped, and until the work that the stream has been given by then has run, nothing frees them.
    #[track_caller]
    pub unsafe fn new(stream: &Stream, (address, len): (usize, usize), writes: bool) -> Result<Self> {
        let buffer =
            Buffer::new(stream.device(), len, Placement::Device, |_| Ok(Box::new(Borrowed(address))))?;
        let held = Self { buffer, timeline: stream.timeline.clone() };
        // The owner may have queued a write.
        let origin = Origin { work: Work::Loan, location: Location::caller() };
        note(stream, &origin, &held.view().access(Mode::Write))?;
        held.buffer.allocation.usage().tenure = if writes { Tenure::Full } else { Tenure::ReadOnly };
        Ok(held)
    }

    /// The elements, to read.
    pub fn view(&self) -> View<'_, T> {
        self.buffer.view()
    }

    /// The elements, to write. A stream refuses that if they were only taken to read.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.buffer.view_mut()
    }
}

impl<T> Drop for ForeignBuffer<T> {
    fn drop(&mut self) {
        self.buffer.allocation.give_back(Some(&self.timeline));
    }
}

/// The backend's own event after all that a stream has been given. A wait for it leaves failures to the stream.
pub fn end_marker(stream: &Stream) -> Result<Arc<dyn Marker>> {
    stream.timeline.lock()?.queue().record()
}
