//! Streams and memory that are shared with other code, for a backend to build a safe interface on.
//!
//! Other code's work counts as one operation of the shared stream, so that all other streams are checked against it.

use std::any::Any;
use std::panic::Location;

use super::access::{Access, Mode, Origin, Work};
use super::allocation::Tenure;
use super::{Buffer, Context, Stream, View, ViewMut};
use crate::backend::{Memory, Placement};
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

/// Runs `work` with a view of other code's memory. Afterwards all its uses come before the stream's next operation,
/// and a [`Launch`](crate::Launch) that still holds the view is refused.
///
/// # Safety
///
/// The stream is from [`stream_on`]. The elements are valid and on its device, and until the work that it has been
/// given on return has run, nothing frees them.
#[track_caller]
pub unsafe fn borrow<T: Data, R>(
    stream: &Stream,
    (address, len): (usize, usize),
    writes: bool,
    work: impl FnOnce(ViewMut<T>) -> Result<R>,
) -> Result<R> {
    struct GiveBack<'a, T>(Buffer<T>, &'a Stream);

    impl<T> Drop for GiveBack<'_, T> {
        fn drop(&mut self) {
            self.0.allocation.give_back(Some(&self.1.timeline));
        }
    }

    let buffer = Buffer::new(stream.device(), len, Placement::Device, |_| Ok(Box::new(Borrowed(address))))?;
    let mut held = GiveBack(buffer, stream);
    // The owner may have queued a write.
    note(
        stream,
        &Origin { work: Work::Loan, location: Location::caller() },
        &held.0.view().access(Mode::Write),
    )?;
    held.0.allocation.usage().tenure = if writes { Tenure::Full } else { Tenure::ReadOnly };
    work(held.0.view_mut())
}
