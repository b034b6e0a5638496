//! The stacks of coroutines, of which a process can only have so many.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use crossbeam_queue::SegQueue;
use isokern_core::{Error, Result};

/// The size of the stacks that are used again. Only the pages that a kernel touches are ever backed by memory.
pub const USUAL_BYTES: usize = 1 << 20;

/// Each stack takes two of a process's mappings, of which Linux allows 65,530 by default.
const MOST_STACKS: usize = 16_384;

/// How long a worker that must have stacks sleeps before it looks again.
const PATIENCE: Duration = Duration::from_micros(200);

const PAGE_BYTES: usize = 4096;
/// An odd number of cache lines.
const STAGGER_BYTES: usize = 7 * 64;

static LIVE: AtomicUsize = AtomicUsize::new(0);
static SPARE: SegQueue<Vec<DefaultStack>> = SegQueue::new();

/// A stack that starts a little below its top.
///
/// Every top is the end of a page, so the frames of a block's threads would all fall into the same few sets of the cache.
pub struct Staggered<'a> {
    stack: &'a mut DefaultStack,
    skipped_bytes: usize,
}

impl<'a> Staggered<'a> {
    pub fn new(stack: &'a mut DefaultStack, thread: usize) -> Self {
        // Windows is told where a stack starts, and has not been tried with another place.
        let skipped_bytes = if cfg!(windows) { 0 } else { thread * STAGGER_BYTES % PAGE_BYTES };
        Self { stack, skipped_bytes }
    }
}

// SAFETY: it is the rest of a far larger stack, with that one's guard page, and its start is still aligned.
unsafe impl Stack for Staggered<'_> {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.stack.base().get() - self.skipped_bytes).expect("it is above the limit")
    }

    fn limit(&self) -> StackPointer {
        self.stack.limit()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        self.stack.teb_fields()
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, stack_limit: usize, guaranteed_stack_bytes: usize) {
        self.stack.update_teb_fields(stack_limit, guaranteed_stack_bytes);
    }
}

/// A stack for each thread of a block.
pub struct Stacks {
    stacks: Vec<DefaultStack>,
    bytes: usize,
}

impl Stacks {
    /// This many stacks of this size, unless the process has too many.
    pub fn try_take(count: usize, bytes: usize) -> Result<Option<Self>> {
        let mut taken = Self { stacks: Vec::new(), bytes };
        if bytes == USUAL_BYTES {
            taken.stacks = SPARE.pop().unwrap_or_default();
        }
        while taken.stacks.len() < count {
            if bytes == USUAL_BYTES
                && let Some(more) = SPARE.pop()
            {
                taken.stacks.extend(more);
            } else if !taken.grow()? && SPARE.pop().map(free).is_none() {
                return Ok(None);
            }
        }
        if taken.stacks.len() >= 2 * count {
            SPARE.push(taken.stacks.split_off(count));
        }
        Ok(Some(taken))
    }

    /// The same, once others have given enough back. They need nothing more to finish.
    pub fn take(count: usize, bytes: usize) -> Result<Self> {
        loop {
            if let Some(taken) = Self::try_take(count, bytes)? {
                return Ok(taken);
            }
            std::thread::sleep(PATIENCE);
        }
    }

    /// Adds a new stack, if the process may have another.
    fn grow(&mut self) -> Result<bool> {
        let one_more = |live| (live < MOST_STACKS).then_some(live + 1);
        if LIVE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).is_err() {
            return Ok(false);
        }
        let Ok(stack) = DefaultStack::new(self.bytes) else {
            LIVE.fetch_sub(1, Ordering::Relaxed);
            return Err(Error::out_of_memory(self.bytes));
        };
        self.stacks.push(stack);
        Ok(true)
    }

    pub fn all(&mut self) -> &mut [DefaultStack] {
        &mut self.stacks
    }
}

fn free(stacks: Vec<DefaultStack>) {
    let count = stacks.len();
    drop(stacks);
    LIVE.fetch_sub(count, Ordering::Relaxed);
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let stacks = std::mem::take(&mut self.stacks);
        if self.bytes == USUAL_BYTES && !stacks.is_empty() { SPARE.push(stacks) } else { free(stacks) }
    }
}
