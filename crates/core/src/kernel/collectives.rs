//! What the threads of a warp or block work out together.

use std::cell::Cell;

use super::{Data, Thread};
use crate::backend::native::Group;
use crate::device;
use crate::library::intrinsics::{
    barrier_count, warp_ballot, warp_scratch, warp_shuffle, warp_size, warp_sync,
};

#[device(crate = crate)]
impl<'a, S> Thread<'a, S> {
    /// The threads of a full warp: 32, or the device's own number if the kernel
    /// [allows any](crate::BlockSize::any_warp_size). A block's last warp may be short.
    #[on_gpu(warp_size() as usize)]
    pub fn warp_size(self) -> usize {
        self.at.warp_size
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
    pub fn warp_sync(self) {
        self.at.meet_warp(false);
    }

    /// A bit for each lane whose condition holds.
    #[track_caller]
    #[on_gpu(warp_ballot(condition))]
    pub fn warp_ballot(self, condition: bool) -> u64 {
        self.at.meet_warp(condition)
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
        self.shuffle_from(value, if lane < self.warp_len() { lane } else { self.lane() })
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
        self.worker().scratch(Group::Block)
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

// Reductions and scans all follow one binary tree over the thread numbers, whose nodes are the aligned
// ranges of 2, 4, 8, … threads. A warp is such a range, so its width only decides whether a node is
// worked out with shuffles or in shared memory. On the CPU, where a barrier costs more than the tree, one
// thread works it all out.
#[device(crate = crate)]
impl<'a, S> Thread<'a, S> {
    /// Combines the values of this lane and the lower ones, with an associative `combine(earlier, later)`.
    #[track_caller]
    pub fn warp_scan<T: Data>(self, mut value: T, combine: impl Fn(T, T) -> T) -> T {
        let mut half = 1;
        while half < self.warp_size() {
            let in_upper_half = self.lane() & half != 0;
            let source = if in_upper_half { (self.lane() & !(half - 1)) - 1 } else { self.lane() };
            let lower_half = self.shuffle_from(value, source);
            if in_upper_half {
                value = combine(lower_half, value);
            }
            half *= 2;
        }
        value
    }

    /// Combines the values of the warp. Every lane gets what [`warp_scan`](Self::warp_scan) gives the last.
    #[track_caller]
    pub fn warp_reduce<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        self.shuffle_from(self.warp_scan(value, combine), self.warp_len() - 1)
    }

    /// Combines the values of this thread and the lower ones of its block, with an associative
    /// `combine(earlier, later)`. Also a barrier.
    ///
    /// The grouping is the same on every backend: thread 6 gets `((0 1) (2 3)) ((4 5) 6)`.
    #[track_caller]
    pub fn block_scan<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        if self.block_size() == 1 {
            return value;
        }
        self.scan_together(value, combine)
    }

    #[track_caller]
    #[on_gpu({
        let within_warp = self.warp_scan(value, &combine);
        let nodes = self.combine_warps(within_warp, &combine);
        let result = after_warps(nodes, self.thread_index() / self.warp_size(), within_warp, combine);
        self.sync();
        result
    })]
    fn scan_together<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        self.at.gather(value, |nodes| {
            sweep_up(nodes, &combine);
            for last in (0..nodes.len()).rev() {
                nodes[last].set(after_warps(nodes, last & (last + 1), nodes[last].get(), &combine));
            }
        })
    }

    /// Combines the values of the block. Every thread gets what [`block_scan`](Self::block_scan) gives the
    /// last. Also a barrier.
    #[track_caller]
    pub fn block_reduce<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        if self.block_size() == 1 {
            return value;
        }
        self.reduce_together(value, combine)
    }

    #[track_caller]
    #[on_gpu(self.reduce_warps(value, combine))]
    fn reduce_together<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        self.at.gather(value, |nodes| {
            sweep_up(nodes, &combine);
            let last = nodes.len() - 1;
            let total = after_warps(nodes, last & (last + 1), nodes[last].get(), &combine);
            nodes.iter().for_each(|node| node.set(total));
        })
    }

    #[track_caller]
    fn reduce_warps<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let (threads, lanes) = (self.block_size(), self.warp_size());
        if threads.is_power_of_two() && lanes <= threads && threads <= lanes * lanes {
            return self.reduce_whole_warps(value, combine);
        }
        let within_warp = self.warp_scan(value, &combine);
        let nodes = self.combine_warps(within_warp, &combine);
        let warps = nodes.len();
        let result = after_warps(nodes, warps & (warps - 1), nodes[warps - 1].get(), combine);
        self.sync();
        result
    }

    /// The same where the tree is full, and one warp has a lane for each warp.
    #[track_caller]
    fn reduce_whole_warps<T: Data>(self, value: T, combine: impl Fn(T, T) -> T) -> T {
        let warps = self.block_size() / self.warp_size();
        let of_warp = self.reduce_lanes(value, self.warp_size(), &combine);
        let nodes = self.scratch::<T>();
        if self.lane() == 0 {
            nodes[self.thread_index() / self.warp_size()].set(of_warp);
        }
        self.sync();
        let node = nodes[self.lane() & (warps - 1)].get();
        self.sync();
        self.reduce_lanes(node, warps, &combine)
    }

    /// Gives each lane the total of its aligned range of so many, which is a power of two.
    #[track_caller]
    fn reduce_lanes<T: Data>(self, mut value: T, lanes: usize, combine: impl Fn(T, T) -> T) -> T {
        let mut half = 1;
        while half < lanes {
            let other = self.shuffle_from(value, self.lane() ^ half);
            let (lower, upper) = if self.lane() & half == 0 { (value, other) } else { (other, value) };
            value = combine(lower, upper);
            half *= 2;
        }
        value
    }

    /// The value of a lane that exists.
    #[track_caller]
    #[on_gpu(warp_shuffle(value, lane as u32))]
    fn shuffle_from<T: Data>(self, value: T, lane: usize) -> T {
        self.at.shuffle(value, lane)
    }

    /// For each warp, the total of the largest node that ends with it.
    #[track_caller]
    fn combine_warps<T: Data>(self, within_warp: T, combine: impl Fn(T, T) -> T) -> &'a [Cell<T>] {
        let warp = self.thread_index() / self.warp_size();
        let nodes = &self.scratch::<T>()[..self.block_size().div_ceil(self.warp_size())];
        if self.lane() == self.warp_len() - 1 {
            nodes[warp].set(within_warp);
        }
        self.sync();
        let mut half = 1;
        while warp == 0 && 2 * half <= nodes.len() {
            let mut last = (self.lane() + 1) * 2 * half - 1;
            while last < nodes.len() {
                nodes[last].set(combine(nodes[last - half].get(), nodes[last].get()));
                last += self.warp_size() * 2 * half;
            }
            self.warp_sync();
            half *= 2;
        }
        self.sync();
        nodes
    }
}

/// Replaces each value by the total of the largest node that ends with it.
#[inline(always)]
fn sweep_up<T: Data>(nodes: &[Cell<T>], combine: impl Fn(T, T) -> T) {
    let mut half = 1;
    while 2 * half <= nodes.len() {
        for node in nodes.chunks_exact(2 * half) {
            node[2 * half - 1].set(combine(node[half - 1].get(), node[2 * half - 1].get()));
        }
        half *= 2;
    }
}

/// Puts the first `warps` warps in front of `value`, from the nearest and smallest node to the largest.
#[device(crate = crate)]
fn after_warps<T: Data>(nodes: &[Cell<T>], mut warps: usize, mut value: T, combine: impl Fn(T, T) -> T) -> T {
    while warps > 0 {
        value = combine(nodes[warps - 1].get(), value);
        warps &= warps - 1;
    }
    value
}
