//! Streams: work that runs in order.

use std::panic::Location;
use std::sync::{Arc, MutexGuard};

use super::allocation::{Access, Mode, Origin, Refusal, Work};
use super::timeline::{Plan, State, Timeline};
use super::{Context, Event, Launch, View, ViewMut};
use crate::backend::transcript::Text;
use crate::backend::{Endpoint, Job, Transcript};
use crate::{Data, Error, Result};

/// Repeated, it is an index beyond any buffer and a float near the largest.
const POISON: u8 = 0x7f;

/// Work that runs in order, and may overlap with other streams' work. Clones are the same stream.
#[derive(Clone)]
pub struct Stream {
    pub(super) timeline: Arc<Timeline>,
}

impl Stream {
    pub(super) fn new(context: &Context) -> Result<Self> {
        Ok(Self { timeline: Timeline::new(context, context.backend.queue()?) })
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Context {
        &self.timeline.context
    }

    /// Queues a copy that makes these accesses.
    #[track_caller]
    fn enqueue_copy(
        &self,
        accesses: &[Access],
        copy: impl FnOnce(&mut State) -> Result<()>,
    ) -> Result<Event> {
        let origin = Origin { work: Work::Copy, location: Location::caller() };
        self.enqueue(self.timeline.lock(), &origin, None, accesses, copy)
    }

    /// Queues one operation that makes these accesses, if they are ordered with all others.
    #[inline]
    pub(super) fn enqueue(
        &self,
        mut state: MutexGuard<State>,
        origin: &Origin,
        job: Option<&Job>,
        accesses: &[Access],
        operation: impl FnOnce(&mut State) -> Result<()>,
    ) -> Result<Event> {
        let number = state.queued + 1;
        // A refused operation must leave no trace, so nothing is noted until all is checked.
        let claim = |number| {
            accesses.iter().try_for_each(|access| access.claim(&self.timeline, &state, origin, number))
        };
        match claim(None).and_then(|()| claim(Some(number))) {
            Ok(()) => state.queued = number,
            Err(Refusal::Plain(error)) => return Err(error),
            Err(Refusal::Unordered(why, conflict)) => {
                let threads =
                    state.queue.explain(job.copied(), &conflict).map(|it| format!("\n  {}", it.details()));
                return Err(Error::Conflict(why + &threads.unwrap_or_default()));
            }
        }
        operation(&mut state).map_err(|error| match error {
            Error::Invalid(why) => Error::Invalid(format!("{origin} {why}")),
            error => error,
        })?;
        Ok(Event::at(&self.timeline, &state, None))
    }

    /// Queues a launch. If its kernel prints, this waits for it and writes the text.
    #[inline]
    #[track_caller]
    pub fn submit(&self, launch: &Launch) -> Result<Event> {
        self.submit_with(launch, &mut |text| text.write())
    }

    /// Queues a launch, and gives what it prints to either output in place of writing that.
    #[track_caller]
    pub fn submit_capturing(&self, launch: &Launch) -> Result<String> {
        let mut all = String::new();
        self.submit_with(launch, &mut |text| all += &text.text).map(|_| all)
    }

    #[track_caller]
    fn submit_with(&self, launch: &Launch, show: &mut dyn FnMut(Text)) -> Result<Event> {
        let Launch { kernel, grid, arguments } = launch;
        launch.check()?;
        let (mut state, device) = (self.timeline.lock(), self.device());
        let &Plan { shape, is_empty, prints, shared, .. } = state.plan(device, kernel, grid)?;
        shared.check(kernel, arguments.shared_bytes())?;
        let (sequence, folds, joins_graph) = (state.queued + 1, device.tuning.folds, device.tuning.graphs);
        let job = Job { kernel, shape, arguments, sequence, folds, joins_graph };
        let origin = Origin { work: Work::Kernel(*kernel), location: Location::caller() };
        let mut printed = None;
        let event =
            self.enqueue(state, &origin, Some(&job), &arguments.accesses, |state| match (is_empty, prints) {
                (true, _) => Ok(()),
                // SAFETY: `enqueue` has checked the views and noted their use, which their memory outlives.
                (_, false) => unsafe { state.queue.launch(job) },
                // SAFETY: as above.
                (_, true) => unsafe { launch_printing(state, job, &mut printed) },
            });
        if let Some(transcript) = printed {
            transcript.take(kernel).for_each(show);
        }
        event
    }

    #[inline]
    #[doc(hidden)]
    #[track_caller]
    pub fn __launch(&self, launch: &Launch, after: &[&Event], record: Option<&mut Event>) -> Result<Event> {
        after.iter().try_for_each(|event| self.wait_for(event))?;
        let Some(record) = record else { return self.submit(launch) };
        self.submit(launch)?;
        *record = self.record()?;
        Ok(record.clone())
    }

    /// Queues a copy between views of equal length, each on this device or pinned by any device.
    #[track_caller]
    pub fn copy<'a, T: Data>(
        &self,
        from: impl Into<View<'a, T>>,
        to: impl Into<ViewMut<'a, T>>,
    ) -> Result<Event> {
        let (from, to) = (from.into(), View::from(to.into()));
        let bytes = equal_bytes::<T>(from.len(), to.len())?;
        let accesses = [from.access(Mode::Read), to.access(Mode::Write)];
        if accesses[0].clashes_with(&accesses[1]) {
            return Err(Error::Conflict("the two sides of a copy overlap".into()));
        }
        let (from, to) = (accesses[0].endpoint(), accesses[1].endpoint());
        // SAFETY: as in `submit`. The two ranges are disjoint.
        self.enqueue_copy(&accesses, |state| unsafe { transfer(state, from, to, bytes) })
    }

    /// Copies from ordinary memory. This blocks until the stream has done so.
    #[track_caller]
    pub fn upload<'a, T: Data>(&self, values: &[T], to: impl Into<ViewMut<'a, T>>) -> Result<Event> {
        let to = View::from(to.into());
        let bytes = equal_bytes::<T>(values.len(), to.len())?;
        // A stuck device may read its side of the copy at any later time.
        let spare = self.device().may_time_out.then(|| values.to_vec());
        let (from, access) = (
            Endpoint {
                address: spare.as_deref().unwrap_or(values).as_ptr().expose_provenance(),
                on_host: true,
            },
            to.access(Mode::Write),
        );
        self.enqueue_copy(std::slice::from_ref(&access), |state| {
            // SAFETY: as in `submit`, and the source outlives the copy.
            unsafe { transfer(state, from, access.endpoint(), bytes) }
                .and_then(|()| self.timeline.drain(state))
        })
        .inspect_err(|error| leak_if_stuck(error, spare))
    }

    /// Fills a view with large values that no kernel should compute with, or with zeros where the type has
    /// invalid bits. This blocks.
    #[doc(hidden)]
    pub fn __poison<T: Data>(&self, to: ViewMut<T>) -> Result<Event> {
        let mut value = std::mem::MaybeUninit::<T>::zeroed();
        // SAFETY: zeros are valid for all `Data`, and the other bytes go only into a type that takes any.
        let value = unsafe {
            value.as_mut_ptr().write_bytes(if T::__type().takes_any_bits() { POISON } else { 0 }, 1);
            value.assume_init()
        };
        self.upload(&vec![value; to.len()], to)
    }

    /// Waits for the stream, and gives a view's elements or the failure of a kernel before.
    #[track_caller]
    pub fn download<'a, T: Data>(&self, from: impl Into<View<'a, T>>) -> Result<Vec<T>> {
        let from = from.into();
        let (mut values, bytes) = (Vec::<T>::new(), from.len() * size_of::<T>());
        values.try_reserve_exact(from.len()).map_err(|_| Error::out_of_memory(bytes))?;
        let (to, access) = (
            Endpoint { address: values.as_mut_ptr().expose_provenance(), on_host: true },
            from.access(Mode::Read),
        );
        self.enqueue_copy(std::slice::from_ref(&access), |state| {
            // SAFETY: as in `submit`, and `values` outlives the copy.
            unsafe { transfer(state, access.endpoint(), to, bytes) }.and_then(|()| self.timeline.drain(state))
        })
        .inspect_err(|error| leak_if_stuck(error, std::mem::take(&mut values)))?;
        self.wait()?;
        // SAFETY: the copy has filled this many elements from a buffer, which holds only valid ones.
        unsafe { values.set_len(from.len()) };
        Ok(values)
    }

    /// The point after all work queued so far, with the time at which it is reached.
    pub fn record(&self) -> Result<Event> {
        let mut state = self.timeline.lock();
        let marker = state.queue.record()?;
        Ok(Event::at(&self.timeline, &state, Some(marker)))
    }

    /// Makes later work wait for an event, without blocking the host.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        let Some(point) = event.0.as_ref().filter(|point| !Arc::ptr_eq(&point.timeline, &self.timeline))
        else {
            return Ok(());
        };
        if point.timeline.context != self.timeline.context {
            return Err(Error::Invalid(
                "the event belongs to another device; wait for it on the host".into(),
            ));
        }
        let marker = (!point.is_known_passed()).then(|| point.marker()).transpose()?;
        let mut state = self.timeline.lock();
        marker.map_or(Ok(()), |marker| state.queue.wait_for(marker))?;
        state.follow(&Arc::downgrade(&point.timeline), point.number);
        for (stream, number) in
            point.after.iter().filter(|(stream, _)| stream.as_ptr() != Arc::as_ptr(&self.timeline))
        {
            state.follow(stream, *number);
        }
        Ok(())
    }

    /// Blocks until all its work has run. Reports the failure of a kernel on it, or of one that it waited
    /// for; the stream can then be used again.
    pub fn wait(&self) -> Result<()> {
        self.timeline.wait()
    }
}

/// Runs a job with a new transcript, which it leaves in `printed` even if the launch fails.
///
/// # Safety
///
/// As for [`Queue::launch`](crate::backend::Queue::launch).
#[cold]
unsafe fn launch_printing(state: &mut State, job: Job, printed: &mut Option<Arc<Transcript>>) -> Result<()> {
    let ((transcript, kernel), mut arguments) = (Transcript::begin(job.kernel), job.arguments.detached());
    arguments.transcript = Some(printed.insert(transcript).clone());
    // SAFETY: the caller's promise.
    unsafe { state.queue.launch(Job { kernel: &kernel, arguments: &arguments, joins_graph: false, ..job }) }
}

fn leak_if_stuck<M>(error: &Error, memory: M) {
    if matches!(error, Error::Stuck { .. }) {
        std::mem::forget(memory);
    }
}

fn equal_bytes<T>(from: usize, to: usize) -> Result<usize> {
    if from != to {
        return Err(Error::Invalid(format!("cannot copy {from} elements into {to}; slice the longer side")));
    }
    Ok(from * size_of::<T>())
}

/// # Safety
///
/// As for [`Queue::copy`](crate::backend::Queue::copy).
unsafe fn transfer(state: &mut State, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
    // SAFETY: the caller's promise.
    if bytes == 0 { Ok(()) } else { unsafe { state.queue.copy(from, to, bytes) } }
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream").field("device", self.device()).finish_non_exhaustive()
    }
}
