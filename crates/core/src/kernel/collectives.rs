//! What the threads of a warp or block work out together.

use std::cell::Cell;

use super::{Data, Thread};
use crate::device;
use crate::library::intrinsics::{
    barrier_count, warp_ballot, warp_scratch, warp_shuffle, warp_size, warp_sync,
};

#[device(crate = crate)]
impl<'a, S> Thread<'a, S> {
    /// The threads of a full warp: 1 on the CPU, and 32 or 64 on a GPU. A block's last warp may be short.
    #[on_gpu(warp_size() as usize)]
    pub fn warp_size(self) -> usize {
        1
    }

    /// This thread's number in its warp.
    pub fn lane(self) -> usize {
        self.thread_index() % self.warp_size()
    }

    /// The threads of this warp.
    fn warp_len(self) -> usize {
        self.warp_size().min(self.block_size() - (self.thread_index() - self.lane()))
    }

    /// Waits until every thread of the warp is here; their earlier writes can then be read.
    #[track_caller]
    #[on_gpu(warp_sync())]
    pub fn warp_sync(self) {}

    /// A bit for each lane whose condition holds.
    #[track_caller]
    #[on_gpu(warp_ballot(condition))]
    pub fn warp_ballot(self, condition: bool) -> u64 {
        u64::from(condition)
    }

    /// Whether the condition holds in any lane.
    #[track_caller]
    pub fn warp_any(self, condition: bool) -> bool {
        self.warp_ballot(condition) != 0
    }

    /// Whether the condition holds in every lane.
    #[track_caller]
    pub fn warp_all(self, condition: bool) -> bool {
        !self.warp_any(!condition)
    }

    /// The value of another lane, or this thread's own if the warp has no such lane.
    #[track_caller]
    #[on_gpu(warp_shuffle(value, (if lane < self.warp_len() { lane } else { self.lane() }) as u32))]
    pub fn warp_shuffle<T: Data>(self, value: T, lane: usize) -> T {
        let _ = lane;
        value
    }

    /// For how many threads of the block the condition holds. Also a barrier.
    #[track_caller]
    #[on_gpu(barrier_count(condition) as usize)]
    pub fn block_count_if(self, condition: bool) -> usize {
        self.at.barrier(condition)
    }

    /// Whether the condition holds in any thread of the block. Also a barrier.
    #[track_caller]
    pub fn block_any(self, condition: bool) -> bool {
        self.block_count_if(condition) != 0
    }

    /// Whether the condition holds in every thread of the block. Also a barrier.
    #[track_caller]
    pub fn block_all(self, condition: bool) -> bool {
        !self.block_any(!condition)
    }

    /// Shared memory with a cell for each warp: the same cells wherever a kernel asks with this `T`.
    #[on_gpu(warp_scratch::<Cell<T>>())]
    fn scratch<T: Data>(self) -> &'a [Cell<T>] {
        self.worker().scratch()
    }

    /// The value of the numbered thread of the block. Also a barrier.
    #[track_caller]
    pub fn block_broadcast<T: Data>(self, value: T, thread: usize) -> T {
        assert!(thread < self.block_size(), "the block has no such thread");
        if self.block_size() == 1 {
            return value;
        }
        let cell = &self.scratch::<T>()[0];
        if self.thread_index() == thread {
            cell.set(value);
        }
        self.sync();
        let value = cell.get();
        self.sync();
        value
    }
}
