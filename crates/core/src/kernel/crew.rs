//! One body for items that are sometimes worth a block, and sometimes only a thread.

use std::ops::Range;

use super::{Data, Stride, Thread};
use crate::device;

/// The threads that work on one item together: a whole block, or one thread alone. [`Thread::crew`] makes it.
#[device(crate = crate)]
pub struct Crew<'a, S = ()> {
    thread: Thread<'a, S>,
    is_alone: bool,
}

impl<S> Clone for Crew<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Crew<'_, S> {}

#[device(crate = crate)]
impl<'a, S> Thread<'a, S> {
    /// This thread alone, or its block. All threads of a launch must give the same answer.
    pub fn crew(self, is_alone: bool) -> Crew<'a, S> {
        Crew { thread: self, is_alone }
    }
}

#[device(crate = crate)]
impl<S> Crew<'_, S> {
    /// This thread's number in its crew.
    pub fn index(self) -> usize {
        if self.is_alone { 0 } else { self.thread.thread_index() }
    }

    /// The number of its threads.
    pub fn size(self) -> usize {
        if self.is_alone { 1 } else { self.thread.block_size() }
    }

    /// This crew's share of `0..len`.
    pub fn items(self, len: usize) -> Stride {
        if self.is_alone { self.thread.stride(len) } else { self.thread.block_items(len) }
    }

    /// This thread's share of `0..len`, within its crew.
    pub fn stride(self, len: usize) -> Stride {
        Stride { next: self.index(), end: len, step: self.size() }
    }

    /// This thread's part of `0..len`, if that is cut into one run for each thread of the crew, in order.
    pub fn run(self, len: usize) -> Range<usize> {
        let each = len.div_ceil(self.size());
        let start = (self.index() * each).min(len);
        start..start + each.min(len - start)
    }

    /// [`Thread::sync`] for the crew.
    #[track_caller]
    pub fn sync(self) {
        if !self.is_alone {
            self.thread.sync();
        }
    }

    /// [`Thread::block_any`] for the crew.
    #[track_caller]
    pub fn any(self, condition: bool) -> bool {
        if self.is_alone { condition } else { self.thread.block_any(condition) }
    }

    /// [`Thread::block_reduce`] for the crew.
    #[track_caller]
    pub fn reduce<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        if self.is_alone { value } else { self.thread.block_reduce(value, combine) }
    }

    /// [`Thread::block_scan`] for the crew.
    #[track_caller]
    pub fn scan<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        if self.is_alone { value } else { self.thread.block_scan(value, combine) }
    }
}
