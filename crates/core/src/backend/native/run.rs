//! The loop over threads, which is compiled with each kernel.

use std::ops::Range;

use super::{Barrier, Position, Worker, unflatten};
use crate::kernel::param::Cursor;
use crate::{Block, Entry, Kernel, Param, Thread};

pub(crate) type Runner = unsafe fn(&Worker, Range<usize>, Option<Barrier>);

impl Worker<'_> {
    /// Runs the threads with these global indices. They are whole blocks unless there is a barrier.
    ///
    /// # Safety
    ///
    /// The promises of [`Queue::launch`](crate::backend::Queue::launch) hold for this kernel and the worker's arguments.
    /// Both parts of the shared memory are large enough and aligned, started as zeros, and only this worker's runs of
    /// this kernel use them. No thread runs twice at once.
    pub unsafe fn run(&self, kernel: &Entry, threads: Range<usize>, barrier: Option<Barrier>) {
        // SAFETY: the caller's promise.
        unsafe { (kernel.native)(self, threads, barrier) }
    }
}

/// Runs threads with the best [instructions](super::instructions) that are safe here.
///
/// # Safety
///
/// As for [`Worker::run`], with entry point `I` of `K`.
pub(crate) unsafe fn run<K: Kernel<I>, const I: u32>(
    worker: &Worker,
    threads: Range<usize>,
    barrier: Option<Barrier>,
) {
    #[cfg(target_arch = "x86_64")]
    if super::has_avx() {
        // SAFETY: the caller's promise, and the processor has these features.
        return unsafe { run_with_avx::<K, I>(worker, threads, barrier) };
    }
    // SAFETY: the caller's promise.
    unsafe { run_inlined::<K, I>(worker, threads, barrier) }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx,fma,bmi1,bmi2,lzcnt,popcnt")]
unsafe fn run_with_avx<K: Kernel<I>, const I: u32>(
    worker: &Worker,
    threads: Range<usize>,
    barrier: Option<Barrier>,
) {
    // SAFETY: the caller's promise.
    unsafe { run_inlined::<K, I>(worker, threads, barrier) }
}

#[inline(always)]
unsafe fn run_inlined<K: Kernel<I>, const I: u32>(
    worker: &Worker,
    threads: Range<usize>,
    barrier: Option<Barrier>,
) {
    let Worker { grid_dims, in_runs, .. } = *worker;
    let block_dims = K::BLOCK.exact_dims().unwrap_or(worker.block_dims);
    let size = block_dims[0] * block_dims[1] * block_dims[2];
    let warp_size = if K::BLOCK.allows_any_warp() { 1 } else { crate::WARP_SIZE };
    // The first test folds away for a kernel with one block size.
    let in_runs = size == 1 && in_runs;
    // SAFETY: the memory started as zeros, which are valid for `Shared`, and only this kernel has used it.
    let shared = unsafe { &*worker.shared.cast::<K::Shared>() };
    // SAFETY: the arguments were pushed for these parameters.
    let args =
        unsafe { K::Args::__bind(&mut Cursor::new(worker.arguments, worker.sized_at_launch, worker.number)) };
    let mut global = threads.start;
    let mut block = global / size;
    let mut thread = global % size;
    while global < threads.end {
        let thread_xyz = unflatten(thread, block_dims);
        let at = Position {
            global,
            block,
            thread,
            thread_xyz,
            block_dims,
            grid_dims,
            warp_size,
            in_runs,
            worker,
            barrier,
        };
        // SAFETY: parameters need no drop, and each is meant to be held by every thread at once.
        let args = unsafe { std::ptr::read(&args) };
        let blame = at.blame();
        if K::__BLOCK_FORM {
            K::block(Block { first: Thread { shared, at } }, args);
            global += size;
            block += 1;
        } else {
            K::thread(Thread { shared, at }, args);
            global += 1;
            thread += 1;
            if thread == size {
                block += 1;
                thread = 0;
            }
        }
        blame.clear();
    }
}
