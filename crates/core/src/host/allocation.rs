//! Memory, and the uses of it that may not have run yet.

use std::fmt;
use std::ops::Range;
use std::panic::Location;
use std::sync::{Arc, Mutex};

use super::timeline::{State, Timeline};
use super::{Context, lock};
use crate::backend::{Conflict, Endpoint, Memory, Placement};
use crate::{Entry, Error, Result};

pub(super) struct Allocation {
    /// Only taken when the allocation is dropped.
    memory: Option<Box<dyn Memory>>,
    address: usize,
    /// Whether the host can reach it, and so any device's copies can.
    on_host: bool,
    uses: Mutex<Uses>,
    pub context: Context,
}

#[derive(Default)]
struct Uses {
    queued: Vec<Use>,
    /// How the host holds pinned memory, once for each guard.
    host: Vec<Mode>,
    /// How many queued operations have changed the memory.
    changes: u64,
    tenure: Tenure,
}

/// What may be done with memory, which matters if it is borrowed from other code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tenure {
    #[default]
    Full,
    ReadOnly,
    Ended,
}

struct Use {
    bytes: Range<usize>,
    mode: Mode,
    timeline: Arc<Timeline>,
    number: u64,
    origin: Origin,
}

impl Use {
    /// Whether it comes before a stream's next operation.
    fn precedes(&self, timeline: &Arc<Timeline>, state: &State) -> bool {
        Arc::ptr_eq(&self.timeline, timeline) || self.number <= state.follows(&self.timeline)
    }
}

/// An operation, and where it was queued.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub work: Work,
    pub location: &'static Location<'static>,
}

#[derive(Clone, Copy)]
pub(super) enum Work {
    Kernel(Entry),
    Copy,
    /// Whatever other code queues on a shared stream.
    Loan,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line) = (self.location.file(), self.location.line());
        match self.work {
            Work::Kernel(kernel) => write!(f, "kernel {} (launched at {file}:{line})", kernel.name()),
            Work::Copy => write!(f, "the copy at {file}:{line}"),
            Work::Loan => write!(f, "the loan at {file}:{line}"),
        }
    }
}

/// Why an operation cannot be queued.
pub(super) enum Refusal {
    Plain(Error),
    Unordered(String, Conflict),
}

/// How memory is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Read,
    Atomic,
    Write,
}

impl Mode {
    fn excludes(self, other: Self) -> bool {
        self != other || self == Self::Write
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Atomic => "atomically changes",
            Self::Write => "writes",
        }
    }
}

/// What an operation does to a range of an allocation, which this keeps alive.
#[derive(Clone)]
pub(super) struct Access {
    pub allocation: Arc<Allocation>,
    pub bytes: Range<usize>,
    pub mode: Mode,
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

impl Access {
    pub fn endpoint(&self) -> Endpoint {
        Endpoint { address: self.allocation.address + self.bytes.start, on_host: self.allocation.on_host }
    }

    /// Whether one operation cannot do both.
    pub fn clashes_with(&self, other: &Access) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
            && overlap(&self.bytes, &other.bytes)
            && self.mode.excludes(other.mode)
    }

    /// Checks that this can be the next operation of a stream. With `number`, also notes that it is.
    pub fn claim(
        &self,
        timeline: &Arc<Timeline>,
        state: &State,
        origin: &Origin,
        number: Option<u64>,
    ) -> Result<(), Refusal> {
        let is_host_copy = matches!(origin.work, Work::Copy) && self.allocation.on_host;
        if self.allocation.context != timeline.context && !is_host_copy {
            return Err(Refusal::Plain(Error::Invalid(format!(
                "{origin} uses a buffer that belongs to another device"
            ))));
        }
        let mut uses = lock(&self.allocation.uses);
        let (verb, bytes) = (self.mode.verb(), &self.bytes);
        if uses.tenure == Tenure::Ended || (uses.tenure == Tenure::ReadOnly && self.mode != Mode::Read) {
            let why = if uses.tenure == Tenure::Ended { "has been given back" } else { "is only to be read" };
            return Err(Refusal::Plain(Error::Invalid(format!(
                "{origin} {verb} borrowed memory that {why}"
            ))));
        }
        if uses.host.iter().any(|mode| mode.excludes(self.mode)) {
            return Err(Refusal::Plain(Error::Conflict(format!(
                "{origin} {verb} pinned memory that the host still holds; drop its guard first"
            ))));
        }
        let mut rivals =
            uses.queued.iter().filter(|other| overlap(&other.bytes, bytes) && other.mode.excludes(self.mode));
        if let Some(other) = rivals.find(|other| !other.precedes(timeline, state)) {
            let why = format!(
                "{origin} {verb} bytes {bytes:?} of a buffer while {} on another stream {} bytes {:?}; order the two with an event",
                other.origin,
                other.mode.verb(),
                other.bytes
            );
            if other.timeline.context != timeline.context {
                let why = why
                    .replace("order the two with an event", "that is another device's, so wait for it first");
                return Err(Refusal::Plain(Error::Conflict(why)));
            }
            let start = self.allocation.address();
            let conflict = Conflict {
                queue: other.timeline.queue_id,
                ordered_until: state.follows(&other.timeline),
                addresses: start + bytes.start.max(other.bytes.start)..start + bytes.end.min(other.bytes.end),
                writes: self.mode != Mode::Read,
            };
            return Err(Refusal::Unordered(why, conflict));
        }
        let Some(number) = number else { return Ok(()) };
        uses.changes += u64::from(self.mode != Mode::Read);
        if let Some(last) = uses.queued.last_mut()
            && Arc::ptr_eq(&last.timeline, timeline)
            && (&last.bytes, last.mode) == (bytes, self.mode)
        {
            (last.number, last.origin) = (number, *origin);
            return Ok(());
        }
        // Whatever must follow an earlier use of this stream must also follow one that covers it.
        let is_covered = |other: &Use| {
            Arc::ptr_eq(&other.timeline, timeline)
                && (bytes.start <= other.bytes.start && other.bytes.end <= bytes.end)
                && (other.mode == self.mode || self.mode == Mode::Write)
        };
        uses.queued.retain(|other| !is_covered(other) && !other.timeline.has_finished(other.number));
        uses.queued.push(Use {
            bytes: bytes.clone(),
            mode: self.mode,
            timeline: timeline.clone(),
            number,
            origin: *origin,
        });
        Ok(())
    }
}

impl Allocation {
    pub fn new(context: &Context, memory: Box<dyn Memory>, placement: Placement) -> Arc<Self> {
        let on_host = placement == Placement::Pinned || context.backend.shares_host_memory();
        let (address, uses) = (memory.address(), Mutex::default());
        Arc::new(Self { memory: Some(memory), address, on_host, uses, context: context.clone() })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn changes(&self) -> u64 {
        lock(&self.uses).changes
    }

    /// If all uses so far come before a stream's next operation, notes that the contents are no longer needed.
    pub fn recycle(&self, timeline: &Arc<Timeline>) -> bool {
        let state = timeline.lock();
        let is_free = lock(&self.uses).queued.iter().all(|other| other.precedes(timeline, &state));
        self.memory.iter().filter(|_| is_free).for_each(|memory| memory.recycle());
        is_free
    }

    pub fn restrict(&self, tenure: Tenure) {
        lock(&self.uses).tenure = tenure;
    }

    /// Refuses all further uses, and makes those so far come before a stream's next operation.
    pub fn give_back(&self, to: &Arc<Timeline>) {
        self.restrict(Tenure::Ended);
        let pending = std::mem::take(&mut lock(&self.uses).queued);
        for Use { timeline, number, .. } in pending {
            // A thread that has claimed the memory holds this lock until it has queued its work.
            let mut state = timeline.lock();
            if !Arc::ptr_eq(&timeline, to) && !timeline.has_finished(number) {
                // A device that has failed has stopped using the memory.
                let _ = state.queue.finish();
            }
        }
    }

    /// Waits for the uses that `mode` excludes, and keeps further ones away until [`Self::release`].
    pub fn hold(&self, mode: Mode) -> Result<()> {
        let mut uses = lock(&self.uses);
        uses.host.push(mode);
        let pending = uses.queued.iter().filter(|other| other.mode.excludes(mode));
        let pending: Vec<_> = pending.map(|other| (other.timeline.clone(), other.number)).collect();
        drop(uses);
        let settled =
            pending.iter().try_for_each(|(timeline, number)| match timeline.has_finished(*number) {
                true => timeline.report(*number),
                false => timeline.wait(),
            });
        settled.inspect_err(|_| self.release(mode))
    }

    pub fn release(&self, mode: Mode) {
        let host = &mut lock(&self.uses).host;
        if let Some(index) = host.iter().position(|held| *held == mode) {
            host.swap_remove(index);
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        for Use { timeline, number, .. } in &lock(&self.uses).queued {
            // The queue alone is drained, so that dropping a buffer never orders two streams. A device that has
            // failed has stopped using the memory, but a stuck one has not.
            if !timeline.has_finished(*number)
                && let Err(Error::Stuck { .. }) = timeline.lock().queue.finish()
            {
                std::mem::forget(self.memory.take());
            }
        }
    }
}
