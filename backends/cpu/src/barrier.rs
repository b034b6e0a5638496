//! Barriers and a warp's collectives, by running each thread of a block as a coroutine.

use std::ops::Range;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use isokern_core::backend::native::{Arrival, Group, Worker};
use isokern_core::backend::{DIVERGENT_BARRIER, DIVERGENT_WARP};
use isokern_core::{KernelFailure, WARP_SIZE};

use crate::failure::Failed;

type Lane<'a> = Coroutine<u64, Arrival, (), &'a mut DefaultStack>;

/// How far some threads have come.
#[derive(Default)]
struct Meeting {
    /// The first that waits, with its global index.
    first: Option<(usize, Arrival)>,
    arrived: usize,
    /// What they are told when they go on.
    answer: u64,
}

impl Meeting {
    fn join(&mut self, thread: usize, arrival: Arrival, vote: u64) {
        self.first.get_or_insert((thread, arrival));
        self.arrived += 1;
        self.answer += vote;
    }

    /// The answer, or `None` if no thread came. It is a failure that only some did.
    fn end(self, threads: usize) -> Result<Option<u64>, Failed> {
        let Some((thread, arrival)) = self.first else { return Ok(None) };
        if self.arrived == threads {
            return Ok(Some(self.answer));
        }
        let mut failure = KernelFailure::default();
        failure.message =
            if arrival.group == Group::Block { DIVERGENT_BARRIER } else { DIVERGENT_WARP }.into();
        failure.file = arrival.location.file().into();
        failure.line = arrival.location.line();
        Err((failure, Some(thread)))
    }
}

/// Runs each warp up to a barrier, and again, until all have ended.
///
/// # Safety
///
/// As for `Worker::run`; `threads` is one block.
pub unsafe fn run_block(
    stacks: &mut [DefaultStack],
    worker: &Worker,
    threads: Range<usize>,
) -> Result<(), Failed> {
    let start = |(thread, stack): (usize, _)| {
        // SAFETY: the coroutines are dropped before this function returns, so the borrows outlive
        // them; the rest is the caller's promise.
        unsafe {
            Coroutine::with_stack_unchecked(stack, move |yielder, _: u64| {
                worker.run(thread..thread + 1, Some(&|arrival| yielder.suspend(arrival)));
            })
        }
    };
    let mut lanes: Vec<Lane> = threads.clone().zip(stacks).map(start).collect();
    let mut answer = Some(0);
    while let Some(count) = answer {
        let mut barrier = Meeting::default();
        for (first, warp) in threads.clone().step_by(WARP_SIZE).zip(lanes.chunks_mut(WARP_SIZE)) {
            run_warp(warp, first, count, &mut barrier)?;
        }
        answer = barrier.end(lanes.len())?;
    }
    Ok(())
}

/// Runs a warp through its own collectives, until each lane is at a barrier or has ended. `count` is the result of
/// the last barrier.
fn run_warp(warp: &mut [Lane], first: usize, count: u64, barrier: &mut Meeting) -> Result<(), Failed> {
    let mut answer = Some(count);
    while let Some(last) = answer {
        let mut collective = Meeting::default();
        for (lane, coroutine) in warp.iter_mut().enumerate() {
            let CoroutineResult::Yield(arrival) = coroutine.resume(last) else { continue };
            let vote = u64::from(arrival.condition);
            match arrival.group {
                Group::Block => barrier.join(first + lane, arrival, vote),
                Group::Warp => collective.join(first + lane, arrival, vote << lane),
            }
        }
        answer = collective.end(warp.len())?;
    }
    Ok(())
}
