//! Failures that have happened on a device, and whom they must still be reported to.
//!
//! A failure taints the operation that failed, all later ones of its stream until that has reported it, and all that
//! is computed from what they write. A tainted result is an `Err` until the failure has been reported. Where threads
//! share a stream, each one whose own work was skipped is owed a report too.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use super::lock;
use crate::{Error, Result};

/// A stream forgets older failures than these, which have all been reported to some thread.
const MOST_REMEMBERED: usize = 1024;

/// More taints than these on one buffer or stream are merged, so that ignored failures do not slow all later work.
pub(super) const MOST_TAINTS: usize = 32;

static NOTED: AtomicU64 = AtomicU64::new(0);

/// How many failures this process has noted. While it stays the same, nothing becomes tainted after the fact.
#[inline]
pub(super) fn noted() -> u64 {
    NOTED.load(Ordering::Acquire)
}

#[inline]
pub(super) fn this_thread() -> ThreadId {
    thread_local!(static ID: ThreadId = std::thread::current().id());
    ID.with(|id| *id)
}

struct Failure {
    error: Error,
    /// The operation that failed.
    first: u64,
    /// The last one that it tainted, or `u64::MAX` while its stream still skips launches.
    last: AtomicU64,
    reports: Mutex<Reports>,
}

struct Reports {
    /// The last tainted operation for which it has been reported.
    until: u64,
    owed: HashSet<ThreadId>,
}

/// A failure, as it bears on something that depends on its stream up to an operation.
#[derive(Clone)]
pub(super) struct Taint {
    failure: Arc<Failure>,
    number: u64,
}

impl Taint {
    /// A new one that stands for several, with the error of the first.
    pub fn merged(taints: &[Taint]) -> Self {
        let owed = taints.iter().flat_map(|taint| lock(&taint.failure.reports).owed.clone()).collect();
        let is_reported = taints.iter().all(|taint| lock(&taint.failure.reports).until >= taint.number);
        let reports = Mutex::new(Reports { until: is_reported.into(), owed });
        let failure = Failure { error: taints[0].failure.error.clone(), first: 1, last: 1.into(), reports };
        Self { failure: Arc::new(failure), number: 1 }
    }

    /// The operation that failed.
    pub fn first(&self) -> u64 {
        self.failure.first
    }

    /// Whether the failure must be reported to this thread before it gets what is tainted.
    pub fn is_due(&self) -> bool {
        let reports = lock(&self.failure.reports);
        reports.until < self.number || reports.owed.contains(&this_thread())
    }

    /// Whether it is due to any thread.
    pub fn is_outstanding(&self) -> bool {
        let reports = lock(&self.failure.reports);
        reports.until < self.number || !reports.owed.is_empty()
    }

    pub fn owe(&self, thread: ThreadId) {
        lock(&self.failure.reports).owed.insert(thread);
    }

    /// Notes that the stream runs launches again.
    pub fn end(&self) {
        self.failure.last.store(self.number, Ordering::Release);
    }

    /// Takes in another taint if that is of the same failure, and says whether it is.
    pub fn absorb(&mut self, other: &Taint) -> bool {
        let is_same = Arc::ptr_eq(&self.failure, &other.failure);
        if is_same {
            self.number = self.number.max(other.number);
        }
        is_same
    }

    fn report(&self) -> Error {
        let mut reports = lock(&self.failure.reports);
        reports.until = reports.until.max(self.number);
        reports.owed.remove(&this_thread());
        self.failure.error.clone()
    }
}

/// Taints of different failures, causes first.
#[derive(Clone, Default)]
pub(super) struct Taints(Vec<Taint>);

impl Taints {
    pub fn iter(&self) -> std::slice::Iter<'_, Taint> {
        self.0.iter()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that must be reported to this thread.
    pub fn due(mut self) -> Self {
        self.0.retain(Taint::is_due);
        self
    }

    /// All the failures as one error, which the caller must return.
    pub fn report(self) -> Result<()> {
        self.iter().map(Taint::report).reduce(Error::followed_by).map_or(Ok(()), Err)
    }
}

impl Extend<Taint> for Taints {
    #[inline]
    fn extend<I: IntoIterator<Item = Taint>>(&mut self, taints: I) {
        for taint in taints {
            if !self.0.iter_mut().any(|known| known.absorb(&taint)) {
                self.0.push(taint);
            }
            if self.0.len() > MOST_TAINTS {
                self.0 = vec![Taint::merged(&self.0)];
            }
        }
    }
}

/// The failures of one stream, in order.
#[derive(Default)]
pub(super) struct Failures {
    has_any: AtomicBool,
    all: Mutex<Vec<Arc<Failure>>>,
}

impl Failures {
    /// Notes that an operation has failed, unless the stream is known to be skipping launches already. `owed` are
    /// the threads that have queued it or a later one.
    #[cold]
    pub fn note(&self, first: u64, error: Error, owed: impl Iterator<Item = ThreadId>) {
        let mut all = lock(&self.all);
        if all.last().is_some_and(|latest| latest.last.load(Ordering::Acquire) == u64::MAX) {
            return;
        }
        all.retain(|old| {
            Taint { failure: old.clone(), number: old.last.load(Ordering::Acquire) }.is_outstanding()
        });
        if all.len() == MOST_REMEMBERED {
            all.remove(0);
        }
        let reports = Mutex::new(Reports { until: 0, owed: owed.collect() });
        all.push(Arc::new(Failure { error, first, last: u64::MAX.into(), reports }));
        self.has_any.store(true, Ordering::Release);
        NOTED.fetch_add(1, Ordering::AcqRel);
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.has_any.load(Ordering::Acquire)
    }

    /// The known failure that taints an operation, whether or not it has been reported.
    #[inline]
    pub fn at(&self, number: u64) -> Option<Taint> {
        if self.is_empty() {
            return None;
        }
        let all = lock(&self.all);
        let latest = all.iter().rfind(|failure| failure.first <= number)?;
        (number <= latest.last.load(Ordering::Acquire)).then(|| Taint { failure: latest.clone(), number })
    }

    /// The same, if the stream still skips launches because of it.
    pub fn lasting_at(&self, number: u64) -> Option<Taint> {
        self.at(number).filter(|taint| taint.failure.last.load(Ordering::Acquire) == u64::MAX)
    }
}
