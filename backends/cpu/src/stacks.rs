//! The stacks of coroutines, which all the workers of a process take from one store.

use std::sync::Mutex;

use corosensei::stack::DefaultStack;
use isokern_core::backend::lock;
use isokern_core::{Error, Result};

/// Only the pages that a kernel touches are ever backed by memory.
const STACK_BYTES: usize = 1 << 20;

/// Each stack takes two of a process's mappings, of which Linux allows 65,530 by default.
const MOST_STACKS: usize = 16_384;

struct Store {
    spare: Vec<DefaultStack>,
    lent: usize,
}

static STORE: Mutex<Store> = Mutex::new(Store { spare: Vec::new(), lent: 0 });

/// A stack for each thread of a block.
#[derive(Default)]
pub struct Stacks {
    pub stacks: Vec<DefaultStack>,
    /// How many the store counts as lent.
    threads: usize,
}

impl Stacks {
    /// A worker that a launch can do without gets none while the process has too many.
    pub fn take(threads: usize, is_needed: bool) -> Result<Option<Self>> {
        let mut store = lock(&STORE);
        if !is_needed && store.lent + threads > MOST_STACKS {
            return Ok(None);
        }
        store.lent += threads;
        let left = store.spare.len().saturating_sub(threads);
        let mut taken = Self { stacks: store.spare.split_off(left), threads };
        drop(store);
        while taken.stacks.len() < threads {
            let stack = DefaultStack::new(STACK_BYTES);
            taken.stacks.push(stack.map_err(|_| Error::out_of_memory(threads * STACK_BYTES))?);
        }
        Ok(Some(taken))
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        if self.threads > 0 {
            let mut store = lock(&STORE);
            store.lent -= self.threads;
            store.spare.append(&mut self.stacks);
            store.spare.truncate(MOST_STACKS);
        }
    }
}
