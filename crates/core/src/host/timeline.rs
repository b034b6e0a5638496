//! A stream's queue, and what is known to come before each point on it.
//!
//! Each operation has a number on its stream. A stream remembers how far it has waited for every other
//! one, and the host how far each has finished; together these say whether two operations are ordered.

use std::collections::hash_map::Entry::Occupied;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use super::shared_memory::FixedShared;
use super::{Context, lock};
use crate::backend::{ByKernel, Queue, Shape};
use crate::{Entry, Error, Grid, Result};

/// Other streams, each with the number of its last operation that is known to come earlier.
pub(super) type Clock = Vec<(Weak<Timeline>, u64)>;

pub(super) struct Timeline {
    state: Mutex<State>,
    /// The last operation that the host knows to have run.
    finished: AtomicU64,
    pub queue_id: usize,
    pub context: Context,
}

pub(super) struct State {
    pub queue: Box<dyn Queue>,
    /// The last operation that was queued.
    pub queued: u64,
    pub after: Clock,
    /// The last failure that was reported, and the operations that it spoiled.
    reported: Option<(RangeInclusive<u64>, Error)>,
    /// The latest of each kernel.
    plans: ByKernel<Plan>,
}

/// What is the same for each launch of one kernel over one grid.
pub(super) struct Plan {
    grid: Grid,
    pub shape: Shape,
    pub is_empty: bool,
    pub prints: bool,
    pub shared: FixedShared,
}

impl Plan {
    #[cold]
    fn new(context: &Context, kernel: &Entry, grid: Grid) -> Result<Self> {
        let shape = grid.resolve(kernel, context.info(), &context.tuning)?;
        let is_empty = shape.blocks.is_some_and(|blocks| blocks.contains(&0));
        let shared = FixedShared::of(kernel, &shape, &context.tuning)?;
        Ok(Self { grid, shape, is_empty, shared, prints: !is_empty && !kernel.program()?.prints.is_empty() })
    }
}

impl State {
    /// `context` is the stream's own.
    #[inline]
    pub fn plan(&mut self, context: &Context, kernel: &Entry, grid: &Grid) -> Result<&Plan> {
        Ok(match self.plans.entry(kernel.id()) {
            Occupied(last) if last.get().grid == *grid => last.into_mut(),
            other => other.insert_entry(Plan::new(context, kernel, *grid)?).into_mut(),
        })
    }

    /// The last operation of another stream that is known to come before this one's next.
    pub fn follows(&self, other: &Arc<Timeline>) -> u64 {
        let waited = self.after.iter().find(|(stream, _)| stream.as_ptr() == Arc::as_ptr(other));
        waited.map_or(0, |(_, last)| *last).max(other.finished.load(Ordering::Acquire))
    }

    pub fn follow(&mut self, other: &Weak<Timeline>, number: u64) {
        self.after.retain(|(stream, _)| stream.strong_count() > 0);
        match self.after.iter_mut().find(|(stream, _)| stream.ptr_eq(other)) {
            Some((_, last)) => *last = number.max(*last),
            None => self.after.push((other.clone(), number)),
        }
    }
}

impl Timeline {
    pub fn new(context: &Context, queue: Box<dyn Queue>) -> Arc<Self> {
        let state = State { queue, queued: 0, after: Vec::new(), reported: None, plans: ByKernel::default() };
        let (queue_id, finished) = (state.queue.id(), AtomicU64::new(0));
        Arc::new(Self { state: Mutex::new(state), finished, queue_id, context: context.clone() })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub fn has_finished(&self, number: u64) -> bool {
        self.finished.load(Ordering::Acquire) >= number
    }

    /// Notes that an operation has run, and with it all that it came after.
    pub fn passed(&self, number: u64, after: &Clock) {
        self.finished.fetch_max(number, Ordering::AcqRel);
        for (stream, number) in after.iter().filter_map(|(stream, number)| Some((stream.upgrade()?, *number)))
        {
            stream.finished.fetch_max(number, Ordering::AcqRel);
        }
    }

    /// Blocks until everything queued has run, and leaves any failure to be reported later.
    pub fn drain(&self, state: &mut State) -> Result<()> {
        state.queue.finish()?;
        self.passed(state.queued, &state.after);
        Ok(())
    }

    /// Blocks until everything queued has run, and reports a failure here or in work that it waited for.
    pub fn wait(&self) -> Result<()> {
        let mut state = self.lock();
        self.drain(&mut state)?;
        let after = std::mem::take(&mut state.after);
        let own = state.queue.failure();
        if let Some((number, error)) = &own {
            state.reported = Some((*number..=state.queued, error.clone()));
            state.queue.clear_failure()?;
        }
        drop(state);
        inherited_failure(&after).or(own.map(|(_, error)| error)).map_or(Ok(()), Err)
    }

    /// Reports a failure at or before an operation that has run.
    pub fn report(&self, number: u64) -> Result<()> {
        let unreported = self.lock().queue.failure().is_some_and(|(failed, _)| failed <= number);
        if unreported { self.wait() } else { Ok(()) }
    }

    /// The failure that spoiled an operation which has run, whether or not it has been reported.
    pub fn failure_at(&self, number: u64) -> Option<Error> {
        let state = self.lock();
        let unreported =
            state.queue.failure().filter(|(failed, _)| *failed <= number).map(|(_, error)| error);
        unreported.or_else(|| {
            state.reported.clone().filter(|(spoiled, _)| spoiled.contains(&number)).map(|(_, e)| e)
        })
    }
}

/// A failure in finished work of other streams.
pub(super) fn inherited_failure(after: &Clock) -> Option<Error> {
    after.iter().find_map(|(stream, number)| stream.upgrade()?.failure_at(*number))
}
