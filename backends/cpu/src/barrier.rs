//! Barriers and a warp's collectives, by running each thread of a block as a coroutine.

use std::ops::Range;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use isokern_core::WARP_SIZE;
use isokern_core::backend::native::{Arrival, Barrier, Group};
use isokern_core::backend::{DIVERGENT_BARRIER, DIVERGENT_WARP};

use crate::failure::Failed;
use crate::stacks::Staggered;

type Thread<'a> = Coroutine<u64, Arrival, (), Staggered<'a>>;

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
        Err(Failed {
            message: if arrival.group == Group::Block { DIVERGENT_BARRIER } else { DIVERGENT_WARP }.into(),
            location: Some((arrival.location.file().into(), arrival.location.line())),
            thread: Some(thread),
        })
    }
}

/// Runs each warp up to a barrier, and again, until all have ended.
pub fn run_block(
    stacks: &mut [DefaultStack],
    run_threads: &dyn Fn(Range<usize>, Option<Barrier>),
    block: Range<usize>,
) -> Result<(), Failed> {
    let start = |(thread, stack): (usize, _)| {
        // SAFETY: the coroutines are dropped before this function returns, so the borrows outlive them.
        unsafe {
            Coroutine::with_stack_unchecked(Staggered::new(stack, thread), move |yielder, _: u64| {
                run_threads(thread..thread + 1, Some(&|arrival| yielder.suspend(arrival)));
            })
        }
    };
    let mut threads: Vec<Thread> = block.clone().zip(stacks).map(start).collect();
    let mut answer = Some(0);
    while let Some(count) = answer {
        let mut barrier = Meeting::default();
        for (first, warp) in block.clone().step_by(WARP_SIZE).zip(threads.chunks_mut(WARP_SIZE)) {
            run_warp(warp, first, count, &mut barrier)?;
        }
        answer = barrier.end(threads.len())?;
    }
    Ok(())
}

/// Runs a warp through its own collectives, until each thread is at a barrier or has ended. `count` is the result of
/// the last barrier.
fn run_warp(warp: &mut [Thread], first: usize, count: u64, barrier: &mut Meeting) -> Result<(), Failed> {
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
