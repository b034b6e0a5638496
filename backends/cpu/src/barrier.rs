//! Barriers, by running each thread of a block as a coroutine.

use std::cell::RefCell;
use std::ops::Range;
use std::panic::Location;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use isokern_core::backend::DIVERGENT_BARRIER;
use isokern_core::backend::native::{Arrival, Worker};
use isokern_core::{Error, KernelFailure, Result};

use crate::failure::Failed;

/// Only the pages that a kernel touches are ever backed by memory.
const STACK_BYTES: usize = 1 << 20;

/// Stacks beyond this many are freed after a launch: each takes two of a process's limited mappings.
const KEPT_STACKS: usize = 256;

thread_local! {
    static SPARE: RefCell<Vec<DefaultStack>> = const { RefCell::new(Vec::new()) };
}

/// A stack for each thread of a block.
#[derive(Default)]
pub struct Stacks(Vec<DefaultStack>);

impl Stacks {
    pub fn take(threads: usize) -> Result<Self> {
        let mut stacks = SPARE.take();
        while stacks.len() < threads {
            stacks.push(
                DefaultStack::new(STACK_BYTES).map_err(|_| Error::out_of_memory(threads * STACK_BYTES))?,
            );
        }
        Ok(Self(stacks))
    }

    /// Runs each thread up to a barrier, and again, until all have ended.
    ///
    /// # Safety
    ///
    /// As for `Worker::run`; `threads` is one block.
    pub unsafe fn run_block(&mut self, worker: &Worker, threads: Range<usize>) -> Result<(), Failed> {
        let start = |(thread, stack): (usize, _)| {
            // SAFETY: the coroutines are dropped before this function returns, so the borrows outlive
            // them; the rest is the caller's promise.
            unsafe {
                Coroutine::with_stack_unchecked(stack, move |yielder, _: usize| {
                    worker.run(thread..thread + 1, Some(&|arrival| yielder.suspend(arrival)));
                })
            }
        };
        let mut coroutines: Vec<Coroutine<usize, Arrival, (), &mut DefaultStack>> =
            threads.clone().zip(&mut self.0).map(start).collect();
        let mut count = 0;
        loop {
            let (mut waiting, mut ended, mut holds) = (None, false, 0);
            for (thread, coroutine) in threads.clone().zip(&mut coroutines) {
                match coroutine.resume(count) {
                    CoroutineResult::Yield(arrival) => {
                        waiting = waiting.or(Some((thread, arrival.location)));
                        holds += usize::from(arrival.condition);
                    }
                    CoroutineResult::Return(()) => ended = true,
                }
            }
            match waiting {
                None => return Ok(()),
                Some((thread, location)) if ended => return Err((divergence(location), Some(thread))),
                Some(_) => count = holds,
            }
        }
    }
}

fn divergence(location: &Location) -> KernelFailure {
    let mut failure = KernelFailure::default();
    (failure.message, failure.file, failure.line) =
        (DIVERGENT_BARRIER.into(), location.file().into(), location.line());
    failure
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            self.0.truncate(KEPT_STACKS);
            SPARE.set(std::mem::take(&mut self.0));
        }
    }
}
