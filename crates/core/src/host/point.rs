//! Points on streams, and what is known to come before them.
//!
//! Each operation has a number on its stream. A stream remembers how far it has waited for every other one, and the
//! host how far each has finished. Together these say whether two operations are ordered.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::failure::{Taint, Taints};
use super::timeline::Timeline;
use crate::Result;

/// What a stream's next operation depends on beyond that stream. Copies are cheap, and do not change with it.
#[derive(Clone, Default)]
pub(super) struct Past(Option<Arc<Dependencies>>);

#[derive(Clone, Default)]
struct Dependencies {
    /// Other streams, each with the number of its last operation that is known to come earlier, by [`key`].
    after: BTreeMap<usize, (Arc<Timeline>, u64)>,
    /// The taints of the memory that the stream has read.
    inherited: Taints,
}

fn key(timeline: &Arc<Timeline>) -> usize {
    Arc::as_ptr(timeline).addr()
}

impl Past {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn after(&self) -> impl Iterator<Item = (&Arc<Timeline>, u64)> {
        self.0.iter().flat_map(|past| past.after.values()).map(|(timeline, number)| (timeline, *number))
    }

    fn inherited(&self) -> impl Iterator<Item = &Taint> {
        self.0.iter().flat_map(|past| past.inherited.iter())
    }

    fn edit(&mut self) -> &mut Dependencies {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    /// The last operation of another stream that is known to come first.
    pub fn follows(&self, other: &Arc<Timeline>) -> u64 {
        self.waited_for(other).unwrap_or(0).max(other.finished())
    }

    fn waited_for(&self, other: &Arc<Timeline>) -> Option<u64> {
        self.0.as_ref()?.after.get(&key(other)).map(|(_, number)| *number)
    }

    /// Adds a point of another stream than `own`, with all that comes before it.
    pub fn follow(&mut self, point: &Point, own: &Arc<Timeline>) {
        let after = &mut self.edit().after;
        for (other, number) in point.operations().filter(|(other, _)| !Arc::ptr_eq(other, own)) {
            let (_, last) = after.entry(key(other)).or_insert_with(|| (other.clone(), number));
            *last = number.max(*last);
        }
        after.retain(|_, (other, number)| other.finished() < *number || other.failures.at(*number).is_some());
    }

    pub fn inherit(&mut self, taints: &Taints) {
        self.edit().inherited.extend(taints.iter().cloned());
    }

    /// Takes out an earlier past, which has finished and whose failures have been reported.
    pub fn forget(&mut self, earlier: &Past) {
        let Dependencies { after, inherited } = self.edit();
        after.retain(|_, (other, number)| earlier.waited_for(other).is_none_or(|last| last < *number));
        *inherited = std::mem::take(inherited).due();
        if after.is_empty() && inherited.is_empty() {
            self.0 = None;
        }
    }

    /// The known failures in the operations that have been waited for.
    #[inline]
    pub fn taints(&self) -> impl Iterator<Item = Taint> {
        self.after().filter_map(|(timeline, number)| timeline.failures.at(number))
    }
}

/// The point after an operation.
#[derive(Clone)]
pub(super) struct Point {
    pub timeline: Arc<Timeline>,
    pub number: u64,
    pub past: Past,
}

impl Point {
    /// The last operation of each stream that comes before it.
    fn operations(&self) -> impl Iterator<Item = (&Arc<Timeline>, u64)> {
        self.past.after().chain([(&self.timeline, self.number)])
    }

    /// Whether the host knows that all work before it has run.
    pub fn is_known_passed(&self) -> bool {
        self.operations().all(|(timeline, number)| timeline.finished() >= number)
    }

    /// Notes that all work before it has run. Any failure of its own stream has been noted, and this thread holds no
    /// stream's lock.
    ///
    /// Other threads take finished work with no noted failure for good, so all failures are noted first.
    pub fn pass(&self) -> Result<()> {
        for (other, number) in self.past.after() {
            if other.finished() < number {
                other.note_failure(&*other.lock()?);
            }
        }
        self.operations().for_each(|(timeline, number)| timeline.finish_until(number));
        Ok(())
    }

    /// What a wait for it must report from other streams: the failures that it has waited for, and those behind the
    /// memory that it has read.
    pub fn foreign_taints(&self) -> Taints {
        let mut taints = Taints::default();
        taints.extend(self.past.inherited().filter(|taint| taint.is_due()).cloned());
        taints.extend(self.past.taints());
        taints
    }
}
