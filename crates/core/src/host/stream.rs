//! Streams: work that runs in order.

use std::panic::Location;
use std::sync::Arc;

use super::access::{Access, Mode, Origin, Work};
use super::claim::{Refusal, claim};
use super::failure::Taints;
use super::plan::Plan;
use super::timeline::{State, Timeline};
use super::uses::Operation;
use super::{Context, Event, Launch, View, ViewMut};
use crate::backend::transcript::Text;
use crate::backend::{Endpoint, Job, Queue, Transcript};
use crate::{Data, Error, Result};

/// Repeated, it is an index beyond any buffer and a float near the largest.
const POISON: u8 = 0x7f;

/// Work that runs in order, and may overlap with other streams' work.
///
/// Clones are the same stream, and any thread may use one. Dropping the last waits for its work.
#[derive(Clone)]
pub struct Stream {
    pub(super) timeline: Arc<Timeline>,
    _closer: Arc<Closer>,
}

struct Closer(Arc<Timeline>);

impl Drop for Closer {
    fn drop(&mut self) {
        // The next use of what it wrote reports any failure, and the next call reports a device that is stuck.
        let _ = self.0.close();
    }
}

impl Stream {
    pub(super) fn over(context: &Context, queue: Box<dyn Queue>) -> Self {
        let timeline = Timeline::new(context, queue);
        Self { _closer: Arc::new(Closer(timeline.clone())), timeline }
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Context {
        &self.timeline.context
    }

    /// Queues one operation that makes these accesses, if they are ordered with all others.
    #[inline]
    pub(super) fn enqueue(
        &self,
        state: &mut State,
        origin: &Origin,
        job: Option<&Job>,
        accesses: &[Access],
        run: impl FnOnce(&mut dyn Queue) -> Result<()>,
    ) -> Result<()> {
        let operation =
            Operation { timeline: &self.timeline, number: state.queued + 1, past: &state.past, origin };
        let mut inherited = Taints::default();
        if let Err(refusal) = claim(&operation, accesses, &mut inherited) {
            return Err(explain(*refusal, state.queue(), job));
        }
        if !inherited.is_empty() {
            state.past.inherit(&inherited);
        }
        state.advance();
        run(state.queue()).map_err(|error| match error {
            Error::Invalid(why) => Error::Invalid(format!("{origin} {why}")),
            error => error,
        })
    }

    /// Queues a copy that makes these accesses.
    ///
    /// # Safety
    ///
    /// The two sides are disjoint. One that is not among the accesses stays valid until the copy has run.
    #[track_caller]
    unsafe fn enqueue_copy(
        &self,
        state: &mut State,
        accesses: &[Access],
        [from, to]: [Endpoint; 2],
        bytes: usize,
    ) -> Result<()> {
        let origin = Origin { work: Work::Copy, location: Location::caller() };
        let copy = |queue: &mut dyn Queue| match bytes {
            0 => Ok(()),
            // SAFETY: the caller's promise. `enqueue` has checked and noted the accesses, whose memory outlives them.
            _ => unsafe { queue.copy(from, to, bytes) },
        };
        self.enqueue(state, &origin, None, accesses, copy)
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
        let event = self.submit_with(launch, &mut |text| all += &text.text)?;
        // The text is a result, and may show what a failed kernel of another stream has written.
        if let Some(point) = event.point.filter(|point| !point.past.is_empty()) {
            self.timeline.finish(self.timeline.lock()?)?;
            point.foreign_taints().due().report()?;
        }
        Ok(all)
    }

    #[track_caller]
    fn submit_with(&self, launch: &Launch, show: &mut dyn FnMut(Text)) -> Result<Event> {
        let Launch { kernel, grid, arguments } = launch;
        launch.check()?;
        let device = self.device();
        let mut state = self.timeline.lock()?;
        let &Plan { shape, is_empty, prints, shared, .. } = state.plans.get(device, kernel, grid)?;
        shared.check(kernel, arguments.shared_bytes())?;
        let job = Job {
            kernel,
            shape,
            arguments,
            sequence: state.queued + 1,
            folds: device.tuning.folds,
            joins_graph: device.tuning.graphs,
        };
        let origin = Origin { work: Work::Kernel(kernel.name), location: Location::caller() };
        let mut printed = None;
        let run = |queue: &mut dyn Queue| match (is_empty, prints) {
            (true, _) => Ok(()),
            // SAFETY: `enqueue` has checked the views and noted their use, which their memory outlives.
            (_, false) => unsafe { queue.launch(job) },
            // SAFETY: as above.
            (_, true) => unsafe { launch_printing(queue, job, &mut printed) },
        };
        let queued = self.enqueue(&mut state, &origin, Some(&job), &arguments.accesses, run);
        let end = self.timeline.end(&state);
        drop(state);
        if let Some(transcript) = printed {
            transcript.take(kernel).for_each(show);
        }
        queued.map(|()| Event::at(end))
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
        let from = from.into();
        let to = View::from(to.into());
        let bytes = equal_bytes::<T>(from.len(), to.len())?;
        let accesses = [from.access(Mode::Read), to.access(Mode::Write)];
        if accesses[0].clashes_with(&accesses[1]) {
            return Err(Error::Conflict("the two sides of a copy overlap".into()));
        }
        let mut state = self.timeline.lock()?;
        // SAFETY: the two sides are the accesses, and are disjoint.
        unsafe {
            self.enqueue_copy(&mut state, &accesses, accesses.each_ref().map(Access::endpoint), bytes)
        }?;
        Ok(Event::at(self.timeline.end(&state)))
    }

    /// Copies from ordinary memory. This blocks until the stream has done so.
    #[track_caller]
    pub fn upload<'a, T: Data>(&self, values: &[T], to: impl Into<ViewMut<'a, T>>) -> Result<Event> {
        let to = View::from(to.into());
        let bytes = equal_bytes::<T>(values.len(), to.len())?;
        // A stuck device may read its side of the copy at any later time.
        let spare = self.device().may_time_out.then(|| values.to_vec());
        let address = spare.as_deref().unwrap_or(values).as_ptr().expose_provenance();
        let accesses = [to.access(Mode::Write)];
        let sides = [Endpoint { address, on_host: true }, accesses[0].endpoint()];
        let mut state = self.timeline.lock()?;
        // SAFETY: the source outlives the wait, or is leaked.
        let queued = unsafe { self.enqueue_copy(&mut state, &accesses, sides, bytes) };
        let finished = queued.and_then(|()| self.timeline.finish(state));
        finished.map(Event::at).inspect_err(|error| leak_if_stuck(error, spare))
    }

    /// Fills a view with large values that no kernel should compute with, or with zeros where the type has
    /// invalid bits, so that a read of what nothing has written shows. This blocks.
    #[track_caller]
    pub fn poison<'a, T: Data>(&self, to: impl Into<ViewMut<'a, T>>) -> Result<Event> {
        let to = to.into();
        let mut values = Vec::<T>::new();
        values.try_reserve_exact(to.len()).map_err(|_| Error::out_of_memory(to.len() * size_of::<T>()))?;
        let byte = if T::__type().takes_any_bits() { POISON } else { 0 };
        // SAFETY: there is room for this many. Zeros are valid for all `Data`, and the other bytes go only into a type
        // that takes any.
        unsafe {
            values.as_mut_ptr().write_bytes(byte, to.len());
            values.set_len(to.len());
        }
        self.upload(&values, to)
    }

    /// Waits for the stream, and gives a view's elements or what [`wait`](Self::wait) would report.
    #[track_caller]
    pub fn download<'a, T: Data>(&self, from: impl Into<View<'a, T>>) -> Result<Vec<T>> {
        let from = from.into();
        let mut values = Vec::<T>::new();
        values
            .try_reserve_exact(from.len())
            .map_err(|_| Error::out_of_memory(from.len() * size_of::<T>()))?;
        // SAFETY: `values` has the room, and outlives the call or is leaked.
        let fetched = unsafe { self.fetch(from, values.as_mut_ptr()) };
        fetched.inspect_err(|error| leak_if_stuck(error, std::mem::take(&mut values)))?;
        // SAFETY: the copy has filled this many elements from a buffer, which holds only valid ones.
        unsafe { values.set_len(from.len()) };
        Ok(values)
    }

    /// The same into a slice of equal length. After an `Err`, its values are unspecified.
    #[track_caller]
    pub fn download_into<'a, T: Data>(&self, from: impl Into<View<'a, T>>, to: &mut [T]) -> Result<()> {
        let from = from.into();
        equal_bytes::<T>(from.len(), to.len())?;
        // A stuck device may write its side of the copy at any later time.
        if self.device().may_time_out {
            return self.download(from).map(|values| to.copy_from_slice(&values));
        }
        // SAFETY: the slice has the room, and the device cannot be stuck.
        unsafe { self.fetch(from, to.as_mut_ptr()) }
    }

    /// Copies a view to ordinary memory, and waits for the stream.
    ///
    /// # Safety
    ///
    /// There is room for the view, which nothing else uses during the call, or ever again if the device is stuck.
    #[track_caller]
    unsafe fn fetch<T: Data>(&self, from: View<T>, to: *mut T) -> Result<()> {
        let accesses = [from.access(Mode::Read)];
        let sides = [accesses[0].endpoint(), Endpoint { address: to.expose_provenance(), on_host: true }];
        let mut state = self.timeline.lock()?;
        // SAFETY: the caller's promise.
        unsafe { self.enqueue_copy(&mut state, &accesses, sides, from.len() * size_of::<T>()) }?;
        // The lock is held throughout, so no other thread's wait clears a failure before the copy.
        self.timeline.wait(state)
    }

    /// The point after all work queued so far, with the time at which it is reached.
    pub fn record(&self) -> Result<Event> {
        let mut state = self.timeline.lock()?;
        let marker = state.queue().record()?;
        Ok(Event::recorded(self.timeline.end(&state), marker))
    }

    /// Makes later work wait for an event, without blocking the host.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        let Some(point) = event.point.as_ref().filter(|point| !Arc::ptr_eq(&point.timeline, &self.timeline))
        else {
            return Ok(());
        };
        if point.timeline.context != self.timeline.context {
            return Err(Error::Invalid(
                "the event belongs to another device; wait for it on the host".into(),
            ));
        }
        let marker = event.pending_marker()?;
        let mut state = self.timeline.lock()?;
        if let Some(marker) = marker {
            state.queue().wait_for(marker)?;
        }
        state.past.follow(point, &self.timeline);
        Ok(())
    }

    /// Blocks until all its work has run. Reports the failure of a kernel on it, of one that it waited for, or of one
    /// whose output it has used; the stream can then be used again.
    pub fn wait(&self) -> Result<()> {
        self.timeline.wait(self.timeline.lock()?)
    }

    /// Whether one of its kernels is known by now to have failed, which [`wait`](Self::wait) then reports. This does not
    /// wait for any.
    pub fn has_failed(&self) -> Result<bool> {
        Ok(self.timeline.lock()?.queue().failure().is_some())
    }
}

/// The error for a refusal, with the threads behind a conflict if the queue can name them.
#[cold]
fn explain(refusal: Refusal, queue: &mut dyn Queue, job: Option<&Job>) -> Error {
    match refusal {
        Refusal::Plain(error) => error,
        Refusal::Unordered(why, conflict) => {
            let threads =
                queue.explain(job.copied(), &conflict).map(|failure| format!("\n  {}", failure.details()));
            Error::Conflict(why + &threads.unwrap_or_default())
        }
    }
}

/// Runs a job with a new transcript, which it leaves in `printed` even if the launch fails.
///
/// # Safety
///
/// As for [`Queue::launch`].
#[cold]
unsafe fn launch_printing(
    queue: &mut dyn Queue,
    job: Job,
    printed: &mut Option<Arc<Transcript>>,
) -> Result<()> {
    let mut arguments = job.arguments.detached();
    arguments.transcript = Some(printed.insert(Arc::default()).clone());
    // SAFETY: the caller's promise.
    unsafe { queue.launch(Job { arguments: &arguments, joins_graph: false, ..job }) }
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

impl std::fmt::Debug for Stream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream").field("device", self.device()).finish_non_exhaustive()
    }
}
