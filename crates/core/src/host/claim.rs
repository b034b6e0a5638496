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
#[derive(Default)]
struct Locked<'a>(SmallVec<[(*const Allocation, MutexGuard<'a, Usage>); 8]>);

impl<'a> Locked<'a> {
    /// Locks them by rising address. With one order for all threads, none waits for another that waits for it.
    #[inline]
    fn lock(&mut self, accesses: &'a [Access]) {
        let mut last = std::ptr::null();
        let allocations = || accesses.iter().map(|access| &access.allocation);
        while let Some(next) =
            allocations().filter(|it| Arc::as_ptr(it) > last).min_by_key(|it| Arc::as_ptr(it))
        {
            last = Arc::as_ptr(next);
            self.0.push((last, next.usage()));
        }
    }

    #[inline]
    fn of(&mut self, access: &Access) -> &mut Usage {
        let own = self.0.iter_mut().find(|(allocation, _)| *allocation == Arc::as_ptr(&access.allocation));
        &mut own.expect("each access's allocation is locked").1
    }
}

/// Notes all accesses or none, and adds the taints of the memory that the operation reads to `inherited`.
#[inline]
pub(super) fn claim(
    operation: &Operation,
    accesses: &[Access],
    inherited: &mut Taints,
) -> Result<(), Box<Refusal>> {
    let mut locked = Locked::default();
    locked.lock(accesses);
    // A kernel may read what it writes, or leave some of it as it was.
    let replaces =
        |access: &Access| access.mode == Mode::Write && matches!(operation.origin.work, Work::Copy);
    for access in accesses {
        let usage = locked.of(access);
        check(operation, access, usage)?;
        // After the check, so that the failures of all uses which it found to have finished are seen.
        usage.uses.refresh();
        if usage.uses.is_tainted() && !replaces(access) {
            inherited.extend(usage.uses.taints(&access.bytes));
        }
    }

    let is_clean =
        inherited.is_empty() && operation.past.is_empty() && operation.timeline.failures.is_empty();
    let taints = if is_clean { Taints::default() } else { taints_of_results(operation, inherited) };
    for access in accesses {
        let usage = locked.of(access);
        usage.changes += u64::from(access.mode != Mode::Read);
        if replaces(access) {
            usage.uses.clean(&access.bytes);
        }
        usage.uses.add(access, operation, &taints);
    }
    Ok(())
}

/// Those of the operation's inputs, of what its stream has waited for, and of the stream itself.
#[inline(never)]
fn taints_of_results(operation: &Operation, inherited: &Taints) -> Taints {
    let own = operation.timeline.failures.at(operation.number);
    own.iter().for_each(|taint| taint.owe(this_thread()));
    let mut taints = inherited.clone();
    taints.extend(operation.past.taints().chain(own).filter(Taint::is_outstanding));
    taints
}

#[inline]
fn check(operation: &Operation, access: &Access, usage: &Usage) -> Result<(), Box<Refusal>> {
    let Operation { timeline, past, origin, .. } = operation;
    let invalid = |why: &str| Err(Refusal::Plain(Error::Invalid(format!("{origin} {why}"))).into());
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
        return Err(Refusal::Plain(Error::Conflict(why)).into());
    }
    let rivals = usage.uses.pending().iter().filter(|other| other.mode.excludes(access.mode));
    let mut unordered = rivals.filter(|other| !other.precede(timeline, past) && !access.bytes.is_empty());
    unordered
        .find_map(|other| conflict(operation, access, other))
        .map_or(Ok(()), |refusal| Err(refusal.into()))
}

/// The refusal, if another stream uses the same bytes in work that does not come first.
#[inline(never)]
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
