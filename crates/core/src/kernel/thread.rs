//! A thread's place in the grid, and its share of the work.

use isokern_ir::Type;

use super::Value;
use crate::__private::{Kind, record, variant};
use crate::backend::native::{Position, Share, Worker};
use crate::device;
use crate::library::intrinsics::{barrier, block_extent, block_position, grid_extent, thread_position};
use crate::library::shares;

/// One thread of a launch. `S` is the kernel's shared memory.
pub struct Thread<'a, S = ()> {
    pub(crate) shared: &'a S,
    /// Only the CPU has this; a GPU asks its hardware.
    pub(crate) at: Position<'a>,
}

impl<S> Clone for Thread<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Thread<'_, S> {}

impl<S: Value> Value for Thread<'_, S> {
    fn __type() -> Type {
        let fields = vec![("shared", S::__type().pointer())];
        record::<Self>("Thread", Kind::Struct, vec![variant("", 0, fields)], |_| Vec::new())
    }
}

/// A share of a range of indices.
#[device(crate = crate)]
#[derive(Clone, Debug)]
pub struct Stride {
    pub(crate) next: usize,
    pub(crate) end: usize,
    pub(crate) step: usize,
}

#[device(crate = crate)]
impl Iterator for Stride {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.next >= self.end {
            return None;
        }
        self.next += self.step;
        Some(self.next - self.step)
    }
}

impl<'a, S> Thread<'a, S> {
    #[inline(always)]
    pub(crate) fn worker(self) -> &'a Worker<'a> {
        self.at.worker
    }

    /// Share number `index` of `count`: interleaved, or in runs of `run` where the CPU may choose. The last run has
    /// all that the others leave.
    #[inline(always)]
    fn share(self, len: usize, index: usize, count: usize, run: impl FnOnce() -> usize) -> Stride {
        // No loop gets this far. These bounds show the compiler that the index cannot wrap or stand still, so that it
        // makes vector code for a step of 1. With `clamp` it does not.
        const FAR: usize = usize::MAX >> 1;
        let (next, bound, step) = if self.at.in_runs {
            let run = run();
            (index * run, if index + 1 == count { FAR } else { (index + 1) * run }, 1)
        } else {
            (index, FAR, (count & FAR).max(1))
        };
        // With `len` outside the branches, the compiler sees that an index needs no check against it.
        Stride { next, end: len.min(bound.min(FAR)), step }
    }

    /// The share of a view that is owned. Its runs are the same in all threads, even if they disagree on `len`.
    #[inline(always)]
    pub(crate) fn owned(self, len: usize) -> Stride {
        self.share(len, self.global_index(), self.global_size(), || {
            self.worker().executor.run_len(Share::Owned, len)
        })
    }
}

#[device(crate = crate)]
impl<'a, S> Thread<'a, S> {
    /// The memory that the block shares.
    pub fn shared(self) -> &'a S {
        self.shared
    }

    /// This thread's position in its block.
    #[on_gpu([thread_position(0) as usize, thread_position(1) as usize, thread_position(2) as usize])]
    pub fn thread_xyz(self) -> [usize; 3] {
        self.at.thread_xyz
    }

    /// The threads of a block along each axis.
    #[on_gpu([block_extent(0) as usize, block_extent(1) as usize, block_extent(2) as usize])]
    pub fn block_dims(self) -> [usize; 3] {
        self.at.block_dims
    }

    /// This block's position in the grid.
    #[on_gpu([block_position(0) as usize, block_position(1) as usize, block_position(2) as usize])]
    pub fn block_xyz(self) -> [usize; 3] {
        crate::backend::native::unflatten(self.at.block, self.at.grid_dims)
    }

    /// The blocks of the grid along each axis.
    #[on_gpu([grid_extent(0) as usize, grid_extent(1) as usize, grid_extent(2) as usize])]
    pub fn grid_dims(self) -> [usize; 3] {
        self.at.grid_dims
    }

    /// This thread's position among all threads.
    pub fn global_xyz(self) -> [usize; 3] {
        let (block, dims, thread) = (self.block_xyz(), self.block_dims(), self.thread_xyz());
        [block[0] * dims[0] + thread[0], block[1] * dims[1] + thread[1], block[2] * dims[2] + thread[2]]
    }

    /// This thread's number in its block, with x fastest.
    #[on_gpu(shares::thread_number())]
    pub fn thread_index(self) -> usize {
        self.at.thread
    }

    /// The number of threads in a block.
    #[on_gpu(shares::threads_in_block())]
    pub fn block_size(self) -> usize {
        self.at.block_dims[0] * self.at.block_dims[1] * self.at.block_dims[2]
    }

    /// This block's number, with x fastest.
    #[on_gpu(shares::block_number())]
    pub fn block_index(self) -> usize {
        self.at.block
    }

    /// The number of blocks.
    pub fn block_count(self) -> usize {
        let [x, y, z] = self.grid_dims();
        x * y * z
    }

    /// This thread's number among all: the threads of earlier blocks come first.
    #[on_gpu(self.block_index() * self.block_size() + self.thread_index())]
    pub fn global_index(self) -> usize {
        self.at.global
    }

    /// The number of threads in the grid.
    pub fn global_size(self) -> usize {
        self.block_count() * self.block_size()
    }

    /// This thread's share of `0..len`, which the whole grid covers once. An index goes to the same thread in
    /// each `stride` and [`own`](Self::own) of a launch.
    #[on_gpu(shares::among_threads(len))]
    pub fn stride(self, len: usize) -> Stride {
        self.share(len, self.global_index(), self.global_size(), || {
            self.worker().executor.run_len(Share::Items, len)
        })
    }

    /// Like [`stride`](Self::stride), for long items that branch in different ways.
    ///
    /// On a GPU, those that share a warp wait for each other. So with fewer items than threads, all blocks get about
    /// as many, in their first threads. The CPU's runs are multiples of four times [`lanes()`](crate::lanes), so that
    /// a kernel can keep its lanes filled.
    #[on_gpu(shares::among_some_threads(len))]
    pub fn thin_stride(self, len: usize) -> Stride {
        if !self.at.in_runs {
            return shares::thin_share(
                len,
                self.block_index(),
                self.block_count(),
                self.thread_index(),
                self.block_size(),
            );
        }
        let group = 4 * crate::lanes();
        let start = |thread: usize| len.min(len.div_ceil(group) * thread / self.global_size() * group);
        Stride { next: start(self.global_index()), end: start(self.global_index() + 1), step: 1 }
    }

    /// This thread's share of `0..len`, which its block covers once.
    #[on_gpu(shares::within_block(len))]
    pub fn block_stride(self, len: usize) -> Stride {
        Stride { next: self.thread_index(), end: len, step: self.block_size() }
    }

    /// This block's share of `0..len`, which the grid's blocks cover once.
    #[on_gpu(shares::among_blocks(len))]
    pub fn block_items(self, len: usize) -> Stride {
        self.share(len, self.block_index(), self.block_count(), || {
            self.worker().executor.run_len(Share::BlockItems, len)
        })
    }

    /// Waits until every thread of the block is here; their earlier writes can then be read.
    #[track_caller]
    #[on_gpu(barrier())]
    pub fn sync(self) {
        self.at.barrier(false);
    }
}
