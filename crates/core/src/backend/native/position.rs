//! Where a thread is on the CPU, and how it meets the others of its warp or block.

use std::cell::Cell;
use std::panic::Location;

use super::Worker;
use crate::Data;

/// The threads that meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Those of a warp.
    Warp,
    /// Those of a block.
    Block,
}

/// A thread's arrival at a barrier or collective.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// Whom it waits for.
    pub group: Group,
    /// Whether it counts towards the result.
    pub condition: bool,
    /// Where it waits.
    pub location: &'static Location<'static>,
}

/// Suspends a thread until its group has arrived. A block gets the number of threads whose condition held, and a
/// warp a bit for each. The threads then go on one at a time, from the first, each as far as its next meeting.
pub type Barrier<'a> = &'a dyn Fn(Arrival) -> u64;

/// Where a thread is. The optimiser drops the fields that a kernel does not read.
#[derive(Clone, Copy)]
pub(crate) struct Position<'a> {
    pub global: usize,
    pub block: usize,
    pub thread: usize,
    pub thread_xyz: [usize; 3],
    pub block_dims: [usize; 3],
    pub grid_dims: [usize; 3],
    pub warp_size: usize,
    /// Whether each thread takes a contiguous run of the work, which suits caches and vector code.
    pub in_runs: bool,
    pub worker: &'a Worker<'a>,
    /// Absent where no thread has another to wait for.
    pub barrier: Option<Barrier<'a>>,
}

/// Names a thread as the one that failed if it is dropped, which only unwinding does.
pub(crate) struct Blame<'a>(&'a Worker<'a>, usize);

impl Blame<'_> {
    #[inline(always)]
    pub fn clear(self) {
        std::mem::forget(self);
    }
}

impl Drop for Blame<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.blamed.set(self.0.blamed.get().or(Some(self.1)));
    }
}

impl<'a> Position<'a> {
    #[inline(always)]
    pub fn blame(self) -> Blame<'a> {
        Blame(self.worker, self.global)
    }

    #[inline(always)]
    #[track_caller]
    fn meet(self, group: Group, condition: bool) -> u64 {
        let arrival = Arrival { group, condition, location: Location::caller() };
        self.barrier.map_or(condition.into(), |barrier| barrier(arrival))
    }

    /// Waits for the block, and says for how many of its threads the condition holds.
    #[inline(always)]
    #[track_caller]
    pub fn barrier(self, condition: bool) -> usize {
        self.meet(Group::Block, condition) as usize
    }

    /// Waits for the warp, and gives a bit for each lane whose condition holds.
    #[inline(always)]
    #[track_caller]
    pub fn meet_warp(self, condition: bool) -> u64 {
        if self.warp_size == 1 { condition.into() } else { self.meet(Group::Warp, condition) }
    }

    /// A barrier, at which the block's first thread turns the values of all into their results.
    #[inline(always)]
    #[track_caller]
    pub fn gather<T: Data>(self, value: T, work_out: impl FnOnce(&[Cell<T>])) -> T {
        let cells = self.worker.scratch::<T>(Group::Block);
        cells[self.thread].set(value);
        self.barrier(false);
        // Before their next barrier, the threads that have gone on write only their own cells, or the first.
        if self.thread == 0 {
            work_out(cells);
        }
        cells[self.thread].get()
    }

    /// The value of a lane that exists.
    #[inline(always)]
    #[track_caller]
    pub fn shuffle<T: Data>(self, value: T, lane: usize) -> T {
        if self.warp_size == 1 {
            return value;
        }
        let cells = self.worker.scratch::<T>(Group::Warp);
        cells[self.thread].set(value);
        self.meet_warp(false);
        let first_of_warp = self.thread - self.thread % self.warp_size;
        let other = cells[first_of_warp + lane].get();
        // No lane may offer its next value before all have read this one.
        self.meet_warp(false);
        other
    }
}

#[inline(always)]
pub(crate) fn unflatten(index: usize, [width, height, _]: [usize; 3]) -> [usize; 3] {
    let (width, height) = (width.max(1), height.max(1));
    if index < width {
        [index, 0, 0]
    } else {
        [index % width, index / width % height, index / width / height]
    }
}
