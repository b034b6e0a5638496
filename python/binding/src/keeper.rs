//! Keeps arrays alive until a GPU has done with them, with no call waiting for that.
//!
//! Calls add their arrays to a batch. A thread takes the batch, waits for the stream's work so far, and drops it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use isokern::Stream;
use isokern::backend::{end_marker, lock};
use pyo3::prelude::*;
use smallvec::SmallVec;

use crate::array::Owner;

/// Each batch costs an event and a turn with the GIL, so the thread lets this much time go into one.
const PAUSE: Duration = Duration::from_millis(4);
/// The thread ends after this many pauses with no call.
const MOST_IDLE_PAUSES: usize = 50;
/// A library could give a freed array's memory to the next at once. So a loop that is far ahead of the GPU waits, once
/// this many of its calls have put this much into a batch.
const MOST_BYTES: usize = 1 << 30;
const LEAST_CALLS: usize = 3;

#[derive(Default)]
struct Batch {
    /// By address. While an array is held, any other at its address is in the same allocation.
    owners: HashMap<usize, Owner>,
    bytes: usize,
    /// Those that have added an array.
    calls: usize,
}

#[derive(Default)]
struct State {
    batch: Batch,
    has_thread: bool,
    /// Whether a call waits for the thread, which then does not pause.
    is_awaited: bool,
    /// How many batches have been taken, and how many of those dropped.
    taken: u64,
    dropped: u64,
}

pub struct Keeper {
    stream: Stream,
    /// No thread asks for the GIL while it has this locked.
    state: Mutex<State>,
    changed: Condvar,
}

impl Keeper {
    pub fn new(stream: Stream) -> Arc<Self> {
        Arc::new(Self { stream, state: Mutex::default(), changed: Condvar::new() })
    }

    pub fn keep(self: &Arc<Self>, py: Python, arrays: impl Iterator<Item = (Range<usize>, Owner)>) {
        // Dropping these may run Python, so it comes after the lock.
        let mut repeated = SmallVec::<[Owner; 6]>::new();
        let mut state = lock(&self.state);
        let batch = &mut state.batch;
        let before = batch.owners.len();
        for (bytes, owner) in arrays {
            match batch.owners.entry(bytes.start) {
                Entry::Occupied(_) => repeated.push(owner),
                Entry::Vacant(vacant) => {
                    vacant.insert(owner);
                    batch.bytes += bytes.len();
                }
            }
        }
        batch.calls += usize::from(batch.owners.len() > before);
        let is_full = batch.bytes > MOST_BYTES && batch.calls >= LEAST_CALLS;
        if !state.has_thread {
            let this = self.clone();
            // Without a thread, the arrays stay until a later call starts one.
            state.has_thread =
                std::thread::Builder::new().name("isokern-keeper".into()).spawn(move || this.run()).is_ok();
        }
        let taken = state.taken;
        drop(state);
        if is_full {
            py.detach(|| self.wait_while(|state| state.taken == taken));
        }
    }

    /// Waits until all arrays so far have been dropped. This is called without the GIL.
    pub fn wait(&self) {
        let state = lock(&self.state);
        let last = state.taken + u64::from(!state.batch.owners.is_empty());
        drop(state);
        self.wait_while(|state| state.dropped < last);
    }

    fn wait_while(&self, test: impl Fn(&State) -> bool) {
        let mut state = lock(&self.state);
        if test(&state) {
            state.is_awaited = true;
            self.changed.notify_all();
        }
        let waited = self.changed.wait_while(state, |state| state.has_thread && test(state));
        drop(waited.unwrap_or_else(PoisonError::into_inner));
    }

    fn run(&self) {
        let mut idle_pauses = 0;
        loop {
            let paused = self.changed.wait_timeout_while(lock(&self.state), PAUSE, |state| !state.is_awaited);
            let (mut state, _) = paused.unwrap_or_else(PoisonError::into_inner);
            state.is_awaited = false;
            if state.batch.owners.is_empty() {
                idle_pauses += 1;
                if idle_pauses < MOST_IDLE_PAUSES {
                    continue;
                }
                state.has_thread = false;
                return;
            }
            idle_pauses = 0;
            let batch = std::mem::take(&mut state.batch);
            state.taken += 1;
            drop(state);
            self.changed.notify_all();

            // A device that has failed has stopped using the memory, and the next call reports that.
            let _ = end_marker(&self.stream).and_then(|marker| marker.wait());
            let mut batch = std::mem::ManuallyDrop::new(batch);
            Python::try_attach(|_| drop(std::mem::take(&mut *batch)));
            lock(&self.state).dropped += 1;
            self.changed.notify_all();
        }
    }
}
