//! Spreads a launch's blocks over the workers.

use std::sync::OnceLock;

use isokern_core::backend::Job;
use isokern_core::{KernelFailure, Result};

use crate::blocks::{Blocks, Need};
use crate::failure::Failed;
use crate::hook;
use crate::shares::Shares;

/// Enough pieces that uneven work evens out, and few enough that each is a long contiguous run.
const PIECES_PER_WORKER: usize = 32;

/// A worker notices a failure only between two pieces.
const MOST_PIECE_THREADS: usize = 1 << 20;

/// Runs a job to its end in the current pool, and gives the failure of a thread if there is one.
///
/// Workers take pieces from the shares and run each block to its end. They never steal other work in the
/// middle of one, so a block may wait for any that has started.
///
/// # Safety
///
/// The promises of `Queue::launch` hold.
pub unsafe fn run(job: Job<'_>) -> Result<Option<KernelFailure>> {
    hook::ensure();
    let workers = rayon::current_num_threads();
    let pieces = if workers == 1 { 1 } else { workers * PIECES_PER_WORKER };
    let blocks = Blocks::new(job, job.shape.blocks.unwrap_or([pieces, 1, 1]))?;
    let piece = blocks.count().div_ceil(pieces).min(MOST_PIECE_THREADS / blocks.size());
    let shares = Shares::new(blocks.count(), workers, piece);

    let outcome = OnceLock::new();
    let work = |need: Need| {
        let mine = shares.take(rayon::current_thread_index().unwrap_or_default());
        // SAFETY: the caller's promise, and the shares give each block to one worker.
        let ended = unsafe { blocks.run(mine.take_while(|_| !blocks.is_cancelled()), need) };
        if let Some(bad) = ended.transpose() {
            // A worker that cannot start leaves its blocks to the first.
            if (bad.is_ok() || need == Need::Required) && blocks.cancel() {
                let _ = outcome.set(bad);
            }
        }
    };
    rayon::scope(|scope| {
        for _ in 1..workers.min(blocks.count()) {
            scope.spawn(|_| work(Need::Optional));
        }
        work(Need::Required);
    });

    let Some(mut failed) = outcome.into_inner().transpose()? else { return Ok(None) };
    let thread = failed.thread.unwrap_or_default();
    if failed.location.is_none() {
        // SAFETY: the caller's promise, and all workers have ended.
        failed.location = unsafe { locate(&blocks, thread / blocks.size(), &failed) };
    }
    let mut failure = KernelFailure::default();
    failure.kernel = job.kernel.name();
    failure.message = failed.message;
    (failure.file, failure.line) = failed.location.unwrap_or(("an unknown file".into(), 0));
    failure.block = thread / blocks.size();
    failure.thread = thread % blocks.size();
    Ok(Some(failure))
}

/// Finds the line of a panic that went to another hook, as the user has taken ours and kept it. This puts ours back, and
/// has the block fail once more. What a failed launch leaves in its outputs is unspecified anyway.
///
/// # Safety
///
/// As for [`Blocks::run`].
#[cold]
unsafe fn locate(blocks: &Blocks, block: usize, failed: &Failed) -> Option<(String, u32)> {
    hook::install();
    // SAFETY: the caller's promise.
    let again = unsafe { blocks.run_again(block) }?;
    // A count may have moved on.
    let wording = |failed: &Failed| failed.message.replace(|c: char| c.is_ascii_digit(), "");
    if wording(&again) == wording(failed) { again.location } else { None }
}
