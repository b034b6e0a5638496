//! Checks that an operation may use its memory, and notes that it does.

use std::sync::{Arc, MutexGuard};

use smallvec::SmallVec;

use super::access::{Access, Mode, Work};
use super::allocation::{Allocation, Tenure, Usage};
use super::failure::{Taint, Taints, this_thread};
use super::uses::{Operation, StreamUses};
use crate::Error;
use crate::backend::Conflict;

/// Why an operation cannot be queued.
pub(super) enum Refusal {
    Plain(Error),
    Unordered(String, Conflict),
}

/// The allocations of one operation, all locked, so that it sees and changes them at one moment.
struct Locked<'a>(SmallVec<[(*const Allocation, MutexGuard<'a, Usage>); 8]>);

impl<'a> Locked<'a> {
    #[inline]
    fn new(accesses: &'a [Access]) -> Self {
        let mut allocations: SmallVec<[&Arc<Allocation>; 8]> =
            accesses.iter().map(|it| &it.allocation).collect();
        // With one order for all threads, none waits for another that waits for it.
        allocations.sort_unstable_by_key(|allocation| Arc::as_ptr(allocation));
        allocations.dedup_by_key(|allocation| Arc::as_ptr(allocation));
        Self(
            allocations.into_iter().map(|allocation| (Arc::as_ptr(allocation), allocation.usage())).collect(),
        )
    }

    #[inline]
    fn of(&mut self, access: &Access) -> &mut Usage {
        let own = self.0.iter_mut().find(|(allocation, _)| *allocation == Arc::as_ptr(&access.allocation));
        &mut own.expect("each access's allocation is locked").1
    }
}

/// Notes all accesses or none, and gives the taints of the memory that the operation reads.
#[inline]
pub(super) fn claim(operation: &Operation, accesses: &[Access]) -> Result<Taints, Refusal> {
    let mut locked = Locked::new(accesses);
    // A kernel may read what it writes, or leave some of it as it was.
    let replaces =
        |access: &Access| access.mode == Mode::Write && matches!(operation.origin.work, Work::Copy);
    let mut inherited = Taints::default();
    for access in accesses {
        let usage = locked.of(access);
        check(operation, access, usage)?;
        // After the check, so that the failures of all uses which it found to have finished are seen.
        usage.uses.refresh();
        if !replaces(access) {
            inherited.extend(usage.uses.taints(&access.bytes));
        }
    }

    let mut taints = inherited.clone();
    let own = operation.timeline.failures.at(operation.number);
    own.iter().for_each(|taint| taint.owe(this_thread()));
    taints.extend(operation.past.taints().chain(own).filter(Taint::is_outstanding));
    for access in accesses {
        let usage = locked.of(access);
        usage.changes += u64::from(access.mode != Mode::Read);
        if replaces(access) {
            usage.uses.clean(&access.bytes);
        }
        usage.uses.add(access, operation, &taints);
    }
    Ok(inherited)
}

#[inline]
fn check(operation: &Operation, access: &Access, usage: &Usage) -> Result<(), Refusal> {
    let Operation { timeline, past, origin, .. } = operation;
    let invalid = |why: &str| Err(Refusal::Plain(Error::Invalid(format!("{origin} {why}"))));
    let is_host_copy = matches!(origin.work, Work::Copy) && access.allocation.on_host;
    if access.allocation.context != timeline.context && !is_host_copy {
        return invalid("uses a buffer that belongs to another device");
    }
    let verb = access.mode.verb();
    match usage.tenure {
        Tenure::Ended => return invalid(&format!("{verb} borrowed memory that has been given back")),
        Tenure::ReadOnly if access.mode != Mode::Read => {
            return invalid(&format!("{verb} borrowed memory that is only to be read"));
        }
        _ => {}
    }
    if usage.host.iter().any(|mode| mode.excludes(access.mode)) {
        let why = format!("{origin} {verb} pinned memory that the host still holds; drop its guard first");
        return Err(Refusal::Plain(Error::Conflict(why)));
    }
    let rivals = usage.uses.pending().iter().filter(|other| other.mode.excludes(access.mode));
    let mut unordered = rivals.filter(|other| !other.precede(timeline, past) && !access.bytes.is_empty());
    unordered.find_map(|other| conflict(operation, access, other)).map_or(Ok(()), Err)
}

/// The refusal, if another stream uses the same bytes in work that does not come first.
fn conflict(operation: &Operation, access: &Access, other: &StreamUses) -> Option<Refusal> {
    let Access { allocation, bytes, mode } = access;
    let ordered_until = operation.past.follows(&other.timeline);
    let (theirs, rival) = other.after(ordered_until, bytes)?;
    let clash = format!(
        "{} {} bytes {bytes:?} of a buffer while {} on another stream {} bytes {theirs:?}",
        operation.origin,
        mode.verb(),
        rival.origin,
        other.mode.verb(),
    );
    if other.timeline.context != operation.timeline.context {
        let why = format!("{clash}; that is another device's, so wait for it first");
        return Some(Refusal::Plain(Error::Conflict(why)));
    }
    let start = allocation.address();
    let conflict = Conflict {
        queue: other.timeline.queue_id,
        ordered_until,
        addresses: start + bytes.start.max(theirs.start)..start + bytes.end.min(theirs.end),
        writes: *mode != Mode::Read,
    };
    Some(Refusal::Unordered(format!("{clash}; order the two with an event"), conflict))
}
