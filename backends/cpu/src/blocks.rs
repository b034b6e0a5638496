//! Runs blocks of one launch on the calling thread.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use isokern_core::Result;
use isokern_core::backend::native::{Barrier, Cancellation, Worker};
use isokern_core::backend::{ALIGNMENT, HostMemory, Job, Transcript};

use crate::executor::{CheckedOffsets, Services};
use crate::failure::{self, Failed};
use crate::runs::Runs;
use crate::stacks::{self, Stacks};
use crate::{barrier, pool};

/// Unoptimised Rust makes a few copies of a value for each that the IR has.
const COPIES_ON_THE_STACK: usize = 4;

/// No stack is larger than this. The optimiser needs nowhere near as much for a kernel that is within the limit.
const MOST_STACK_BYTES: usize = 1 << 30;

/// Whether a launch can do without a worker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Required,
    Optional,
}

/// What the workers of a launch have in common.
pub struct Blocks<'a> {
    job: Job<'a>,
    grid_dims: [usize; 3],
    /// Whether threads wait for each other, and so must be coroutines.
    suspends: bool,
    /// What large values may take of a thread's stack.
    local_bytes: usize,
    runs: Runs,
    checked: CheckedOffsets,
    cancellation: Arc<Cancellation>,
}

impl<'a> Blocks<'a> {
    pub fn new(job: Job<'a>, grid_dims: [usize; 3]) -> Result<Self> {
        let program = job.kernel.program()?;
        let warps_meet = program.effects.has_warp_collectives && job.shape.warp_size > 1;
        Ok(Self {
            job,
            grid_dims,
            suspends: (program.effects.has_barriers || warps_meet) && job.shape.block != [1; 3],
            local_bytes: program
                .footprint
                .unoptimised
                .saturating_mul(COPIES_ON_THE_STACK)
                .min(MOST_STACK_BYTES),
            runs: Runs::new(&job, grid_dims[0]),
            checked: CheckedOffsets::default(),
            cancellation: Arc::default(),
        })
    }

    pub fn count(&self) -> usize {
        self.grid_dims.iter().product()
    }

    /// The threads of a block.
    pub fn size(&self) -> usize {
        self.job.shape.block.iter().product()
    }

    /// Makes threads that wait on atomics give up. True for the first caller.
    pub fn cancel(&self) -> bool {
        self.cancellation.cancel()
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// The number and size of the stacks that a worker needs besides its own.
    fn stacks(&self) -> Option<(usize, usize)> {
        let large = stacks::USUAL_BYTES + self.local_bytes;
        match self.suspends {
            true if self.local_bytes <= stacks::USUAL_BYTES / 2 => Some((self.size(), stacks::USUAL_BYTES)),
            true => Some((self.size(), large)),
            false => (self.local_bytes > pool::STACK_BYTES / 2).then_some((1, large + pool::STACK_BYTES)),
        }
    }

    /// Runs ranges of blocks until a thread fails. A worker that is optional may run none.
    ///
    /// # Safety
    ///
    /// The promises of `Queue::launch` hold, and no other worker is running any of these blocks.
    pub unsafe fn run(
        &self,
        ranges: impl Iterator<Item = Range<usize>>,
        need: Need,
    ) -> Result<Option<Failed>> {
        // SAFETY: the caller's promise.
        unsafe { self.run_with(ranges, need, self.job.arguments.transcript()) }
    }

    /// Runs a block of a cancelled launch once more, and drops what it prints.
    ///
    /// # Safety
    ///
    /// As for [`run`](Self::run).
    pub unsafe fn run_again(&self, block: usize) -> Option<Failed> {
        let unread = Arc::default();
        // SAFETY: the caller's promise.
        unsafe { self.run_with(std::iter::once(block..block + 1), Need::Required, Some(&unread)) }.ok()?
    }

    unsafe fn run_with(
        &self,
        mut ranges: impl Iterator<Item = Range<usize>>,
        need: Need,
        transcript: Option<&Arc<Transcript>>,
    ) -> Result<Option<Failed>> {
        let mut stacks = match (self.stacks(), need) {
            (None, _) => None,
            (Some((count, bytes)), Need::Required) => Some(Stacks::take(count, bytes)?),
            // A block's large stacks can take gigabytes.
            (Some((2.., bytes)), Need::Optional) if bytes > stacks::USUAL_BYTES => return Ok(None),
            (Some((count, bytes)), Need::Optional) => match Stacks::try_take(count, bytes)? {
                None => return Ok(None),
                taken => taken,
            },
        };
        let Job { kernel, shape, arguments, .. } = self.job;
        let fixed_bytes = kernel.shared_layout().size().next_multiple_of(ALIGNMENT);
        let shared = HostMemory::zeroed(fixed_bytes + arguments.shared_bytes())?;
        let worker = Worker {
            number: rayon::current_thread_index().unwrap_or_default(),
            arguments,
            grid_dims: self.grid_dims,
            block_dims: shape.block,
            in_runs: shape.block == [1; 3] && shape.blocks.is_none() && shape.block_was_chosen,
            shared: shared.start(),
            sized_at_launch: shared.start().wrapping_add(fixed_bytes),
            blamed: Cell::new(None),
            executor: &Services::new(&self.runs, &self.checked),
        };
        let run_threads = |threads: Range<usize>, barrier: Option<Barrier>| match transcript {
            // SAFETY: the caller's promise, and the worker was made for this job.
            None => unsafe { worker.run(kernel, threads, barrier) },
            // SAFETY: as above.
            Some(transcript) => printing(transcript, threads.start, barrier, |barrier| unsafe {
                worker.run(kernel, threads, barrier)
            }),
        };

        let size = self.size();
        let _watching = self.cancellation.watch();
        let failed = failure::catch(|| {
            ranges.try_for_each(|mut blocks| {
                let threads = blocks.start * size..blocks.end * size;
                match &mut stacks {
                    Some(stacks) if self.suspends => blocks.try_for_each(|block| {
                        barrier::run_block(stacks.all(), &run_threads, block * size..(block + 1) * size)
                    })?,
                    Some(stacks) => corosensei::on_stack(&mut stacks.all()[0], || run_threads(threads, None)),
                    None => run_threads(threads, None),
                }
                Ok(())
            })
        });
        Ok(failed.map(|failed| Failed { thread: failed.thread.or(worker.blamed.get()), ..failed }))
    }
}

/// Runs threads from `first` on with their prints going to a transcript.
#[cold]
fn printing(
    transcript: &Arc<Transcript>,
    first: usize,
    barrier: Option<Barrier>,
    run: impl FnOnce(Option<Barrier>),
) {
    let receiving = Cell::new(Some(transcript.receive(first)));
    // The block's other threads run on this worker during a barrier.
    let resuming = barrier.map(|barrier| {
        let receiving = &receiving;
        move |arrival| {
            drop(receiving.take());
            let answer = barrier(arrival);
            receiving.set(Some(transcript.receive(first)));
            answer
        }
    });
    run(resuming.as_ref().map(|barrier| barrier as Barrier));
}
