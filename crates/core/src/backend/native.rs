//! Runs a kernel's Rust code. This part of the CPU backend is generic over the kernel, so it lives here.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

pub use super::instructions::has_avx;
pub use super::position::{Arrival, Barrier, Group};
pub(crate) use super::position::{Position, unflatten};
use super::runs::Runs;
use super::{HostMemory, Job};
use crate::host::lock;
use crate::kernel::param::Cursor;
use crate::{Block, Data, Kernel, Param, Result, Thread};

pub(crate) type Runner = unsafe fn(&Worker, Range<usize>, Option<Barrier>);

/// How many launches of this process have failed and not ended yet.
static FAILING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The failure flag of the launch that this thread works on.
    static FAILED: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
    static ACQUIRES: Cell<u8> = const { Cell::new(0) };
}

/// What a thread unwinds with when another one has failed.
pub struct Abandoned;

/// Ends a thread that may be waiting for one that has failed.
#[inline(always)]
pub(crate) fn leave_if_failed() {
    #[cold]
    fn leave_if_own() {
        if FAILED.with_borrow(|failed| failed.as_ref().is_some_and(|failed| failed.load(Relaxed))) {
            std::panic::resume_unwind(Box::new(Abandoned));
        }
    }
    if FAILING.load(Relaxed) != 0 {
        leave_if_own();
    }
}

/// Now and then lets another thread run, which may be the one that this is waiting for.
#[inline]
pub(crate) fn give_way() {
    if ACQUIRES.replace(ACQUIRES.get().wrapping_add(1)) == u8::MAX {
        std::thread::yield_now();
    }
}

/// A launch on the CPU: what its workers have in common.
pub struct Run<'a> {
    job: Job<'a>,
    blocks: [usize; 3],
    runs: Runs,
    failed: Arc<AtomicBool>,
    /// The offsets of `Segments` that are known to be in order: their address and number, and the end.
    checked_offsets: Mutex<Vec<[usize; 3]>>,
}

impl<'a> Run<'a> {
    /// A launch with these blocks, which the job may have left open.
    pub fn new(job: Job<'a>, blocks: [usize; 3]) -> Self {
        Self {
            job,
            blocks,
            runs: Runs::new(&job, blocks[0]),
            failed: Arc::default(),
            checked_offsets: Mutex::default(),
        }
    }

    /// Makes threads that wait on atomics give up. True for the first caller.
    pub fn fail(&self) -> bool {
        let first = !self.failed.swap(true, Relaxed);
        FAILING.fetch_add(first.into(), Relaxed);
        first
    }

    /// Whether a thread has failed.
    pub fn has_failed(&self) -> bool {
        self.failed.load(Relaxed)
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        if self.has_failed() {
            FAILING.fetch_sub(1, Relaxed);
        }
    }
}

/// Runs blocks, one at a time, on the thread that made it.
pub struct Worker<'a> {
    run: &'a Run<'a>,
    /// The kernel's shared type, and then at `sized_at_launch` the rest of the shared memory.
    shared: HostMemory,
    sized_at_launch: usize,
    /// For each [`Group`].
    scratch: [RefCell<Vec<Box<dyn Any>>>; 2],
    checked_offsets: Cell<[usize; 3]>,
    pub(super) blamed: Cell<Option<usize>>,
}

impl<'a> Worker<'a> {
    /// A worker for this thread.
    pub fn new(run: &'a Run<'a>) -> Result<Self> {
        let sized_at_launch = run.job.kernel.shared.size().next_multiple_of(super::ALIGNMENT);
        let shared = HostMemory::zeroed(sized_at_launch + run.job.arguments.shared_bytes())?;
        FAILED.set(Some(run.failed.clone()));
        let (scratch, checked_offsets, blamed) = Default::default();
        Ok(Self { run, shared, sized_at_launch, scratch, checked_offsets, blamed })
    }

    /// Runs the threads with these global indices. They are whole blocks unless there is a barrier.
    ///
    /// # Safety
    ///
    /// The promises of [`Queue::launch`](super::Queue::launch) hold, and no thread is run twice.
    pub unsafe fn run(&self, threads: Range<usize>, barrier: Option<Barrier>) {
        // SAFETY: the caller's promise; the arguments were built for this kernel.
        unsafe { (self.run.job.kernel.native)(self, threads, barrier) }
    }

    pub(super) fn arguments(&self) -> &super::Arguments {
        self.run.job.arguments
    }

    /// The global index of the first thread that unwound.
    pub fn blamed(&self) -> Option<usize> {
        self.blamed.get()
    }

    #[inline(always)]
    pub(crate) fn runs(&self) -> &Runs {
        &self.run.runs
    }

    /// A cell for each thread, the same ones for each use of `T` by this kind of group.
    pub(crate) fn scratch<T: Data>(&self, group: Group) -> &[Cell<T>] {
        let mut all = self.scratch[group as usize].borrow_mut();
        if !all.iter().any(|cells| cells.is::<Vec<Cell<T>>>()) {
            // SAFETY: zeros are valid `Data`.
            let zero: T = unsafe { std::mem::zeroed() };
            all.push(Box::new(vec![Cell::new(zero); self.run.job.shape.block.iter().product()]));
        }
        let cells =
            all.iter().find_map(|cells| cells.downcast_ref::<Vec<Cell<T>>>()).map_or(&[][..], Vec::as_slice);
        // SAFETY: the cells are on the heap, and are neither moved nor freed before the worker is.
        unsafe { &*std::ptr::from_ref(cells) }
    }

    /// The first segment that descends or passes `len`. A launch looks through good offsets only once.
    pub(crate) fn first_bad_segment(&self, offsets: &[u32], len: usize) -> Option<usize> {
        let key = [offsets.as_ptr().addr(), offsets.len(), len];
        if self.checked_offsets.get() != key {
            let mut checked = lock(&self.run.checked_offsets);
            if !checked.contains(&key) {
                let bad = offsets.windows(2).position(|pair| pair[0] > pair[1] || pair[1] as usize > len);
                if bad.is_some() {
                    return bad;
                }
                checked.push(key);
            }
            self.checked_offsets.set(key);
        }
        None
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        FAILED.set(None);
    }
}

/// Runs threads with the best [instructions](super::instructions) that are safe here.
///
/// # Safety
///
/// As for [`Worker::run`], and the worker's job is entry point `I` of `K`.
pub(crate) unsafe fn run<K: Kernel<I>, const I: u32>(
    worker: &Worker,
    threads: Range<usize>,
    barrier: Option<Barrier>,
) {
    #[cfg(target_arch = "x86_64")]
    if has_avx() {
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
    let Run { job, blocks: grid_dims, .. } = *worker.run;
    let block_dims = K::BLOCK.exact_dims().unwrap_or(job.shape.block);
    let size = block_dims[0] * block_dims[1] * block_dims[2];
    let warp_size = if K::BLOCK.allows_any_warp() { 1 } else { crate::WARP_SIZE };
    let in_runs = size == 1 && job.shape.blocks.is_none() && job.shape.block_was_chosen;
    let mut cursor = Cursor::new(job.arguments, worker.shared.start().wrapping_add(worker.sized_at_launch));
    // SAFETY: the memory started as zeros, which are valid for `Shared`, and only this kernel has used it.
    // The arguments were pushed for these parameters.
    let (shared, args) =
        unsafe { (&*worker.shared.start().cast::<K::Shared>(), K::Args::__bind(&mut cursor)) };
    let (mut global, mut block, mut thread) = (threads.start, threads.start / size, threads.start % size);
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
        let (args, blame) = (unsafe { std::ptr::read(&args) }, at.blame());
        if K::__BLOCK_FORM {
            K::block(Block { first: Thread { shared, at } }, args);
            (global, block) = (global + size, block + 1);
        } else {
            K::thread(Thread { shared, at }, args);
            (global, thread) = (global + 1, thread + 1);
            (block, thread) = if thread == size { (block + 1, 0) } else { (block, thread) };
        }
        blame.clear();
    }
}
