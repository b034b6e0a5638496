//! Spreads a launch's blocks over the workers.

use std::sync::OnceLock;

use isokern_core::backend::Job;
use isokern_core::backend::native::{Run, Worker};
use isokern_core::{KernelFailure, Result};
use rayon::ThreadPool;

use crate::shares::Shares;
use crate::stacks::Stacks;
use crate::{barrier, failure};

/// Enough pieces that uneven work evens out, and few enough that each is a long contiguous run.
const PIECES_PER_WORKER: usize = 32;

/// Runs a job to its end, and gives the failure of a thread if there is one.
///
/// Workers take pieces from the shares and run each block to its end. They never steal other work in the
/// middle of one, so a block may wait for any that has started.
///
/// # Safety
///
/// The promises of `Queue::launch` hold.
pub unsafe fn run(pool: &ThreadPool, job: Job<'_>) -> Result<Option<KernelFailure>> {
    let size: usize = job.shape.block.iter().product();
    let effects = &job.kernel.program()?.effects;
    let warps_meet = effects.has_warp_collectives && job.shape.warp_size > 1;
    let suspends = (effects.has_barriers || warps_meet) && size > 1;
    let workers = pool.current_num_threads();
    let pieces = if workers == 1 { 1 } else { workers * PIECES_PER_WORKER };
    let grid = job.shape.blocks.unwrap_or([pieces, 1, 1]);
    let blocks: usize = grid.iter().product();
    let shares = Shares::new(blocks, workers, blocks.div_ceil(pieces));
    let (run, outcome) = (Run::new(job, grid), OnceLock::new());

    let work = |is_needed: bool| -> Result<Option<KernelFailure>> {
        let lent = if suspends { Stacks::take(size, is_needed)? } else { Some(Stacks::default()) };
        let Some(mut lent) = lent else { return Ok(None) };
        let worker = Worker::new(&run)?;
        let failed = failure::catch(|| {
            for mine in shares.take(pool.current_thread_index().unwrap_or_default()) {
                if run.has_failed() {
                    break;
                } else if suspends {
                    // SAFETY: the caller's promise, and the shares give each block to one worker.
                    mine.into_iter().try_for_each(|block| unsafe {
                        barrier::run_block(&mut lent.stacks, &worker, block * size..(block + 1) * size)
                    })?;
                } else {
                    // SAFETY: as above.
                    unsafe { worker.run(mine.start * size..mine.end * size, None) };
                }
            }
            Ok(())
        });
        Ok(failed.filter(|_| run.fail()).map(|(mut failure, thread)| {
            let thread = thread.or(worker.blamed()).unwrap_or_default();
            (failure.kernel, failure.block, failure.thread) =
                (job.kernel.name(), thread / size, thread % size);
            failure
        }))
    };
    let report = |is_needed: bool| match work(is_needed) {
        Ok(None) => {}
        bad => drop(outcome.set(bad)),
    };
    pool.scope(|scope| {
        for _ in 1..workers.min(blocks) {
            scope.spawn(|_| report(false));
        }
        report(true);
    });
    outcome.into_inner().unwrap_or(Ok(None))
}
