//! Memory, which outlives the work that uses it.

use std::sync::{Arc, Mutex, MutexGuard};

use super::access::Mode;
use super::failure::Taints;
use super::timeline::Timeline;
use super::uses::{StreamUses, Uses};
use super::{Context, lock};
use crate::backend::{Memory, Placement};
use crate::{Error, Result};

const EVERY_BYTE: std::ops::Range<usize> = 0..usize::MAX;

pub(super) struct Allocation {
    /// Only taken when the allocation is dropped.
    memory: Option<Box<dyn Memory>>,
    address: usize,
    /// Whether the host can reach it, and so any device's copies can.
    pub on_host: bool,
    usage: Mutex<Usage>,
    pub context: Context,
}

/// Who uses an allocation. A thread that locks it as well as a stream locks the stream first.
#[derive(Default)]
pub(super) struct Usage {
    pub uses: Uses,
    /// How the host holds pinned memory, once for each guard.
    pub host: Vec<Mode>,
    /// How many queued operations have changed the memory.
    pub changes: u64,
    pub tenure: Tenure,
}

/// What may be done with memory, which matters if it is borrowed from other code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Tenure {
    #[default]
    Full,
    ReadOnly,
    Ended,
}

impl Allocation {
    pub fn new(context: &Context, memory: Box<dyn Memory>, placement: Placement) -> Arc<Self> {
        Arc::new(Self {
            address: memory.address(),
            memory: Some(memory),
            on_host: placement == Placement::Pinned || context.backend.shares_host_memory(),
            usage: Mutex::default(),
            context: context.clone(),
        })
    }

    #[inline]
    pub fn address(&self) -> usize {
        self.address
    }

    #[inline]
    pub fn usage(&self) -> MutexGuard<'_, Usage> {
        lock(&self.usage)
    }

    /// The streams with such uses, each with the number of its last.
    fn users(&self, wanted: impl Fn(&StreamUses) -> bool) -> Vec<(Arc<Timeline>, u64)> {
        let usage = self.usage();
        let pending = usage.uses.pending().iter().filter(|uses| wanted(uses));
        pending.map(|uses| (uses.timeline.clone(), uses.last())).collect()
    }

    /// If all uses so far come before a stream's next operation, notes that the contents are no longer needed.
    pub fn recycle(&self, timeline: &Arc<Timeline>) -> bool {
        let Ok(state) = timeline.lock() else { return false };
        let is_free = self.usage().uses.pending().iter().all(|other| other.precede(timeline, &state.past));
        if is_free {
            self.memory.iter().for_each(|memory| memory.recycle());
        }
        is_free
    }

    /// Refuses all further uses, and makes those so far come before a stream's next operation, or else waits for them all.
    pub fn give_back(&self, to: Option<&Arc<Timeline>>) {
        // The usual case needs no list of the streams.
        if let Some((to, Ok(_queued))) = to.map(|to| (to, to.lock())) {
            let mut usage = self.usage();
            if usage.uses.pending().iter().all(|uses| Arc::ptr_eq(&uses.timeline, to)) {
                usage.tenure = Tenure::Ended;
                usage.uses = Uses::default();
                return;
            }
        }
        self.usage().tenure = Tenure::Ended;
        let mut is_stuck = false;
        for (timeline, number) in self.users(|_| true) {
            // A thread that has claimed the memory holds this lock until it has queued its work.
            let Ok(mut state) = timeline.lock() else { continue };
            if to.is_none_or(|to| !Arc::ptr_eq(&timeline, to)) && timeline.finished() < number {
                // A device that has failed has stopped using the memory.
                is_stuck |= matches!(state.drain(), Err(Error::Stuck { .. }));
            }
        }
        // Otherwise the drop must know not to free it.
        if !is_stuck {
            self.usage().uses = Uses::default();
        }
    }

    /// Waits for the uses that `mode` excludes, and keeps further ones away until [`Self::release`].
    pub fn hold(&self, mode: Mode) -> Result<()> {
        self.usage().host.push(mode);
        self.wait(mode).inspect_err(|_| self.release(mode))
    }

    fn wait(&self, mode: Mode) -> Result<()> {
        for (timeline, number) in self.users(|uses| uses.mode.excludes(mode)) {
            let state = timeline.lock()?;
            let has_failed = state.queue.is_some() && timeline.failures.lasting_at(number).is_some();
            if timeline.finished() < number || has_failed {
                timeline.wait(state)?;
            }
        }
        let uses = &mut self.usage().uses;
        uses.refresh();
        let mut taints = Taints::default();
        taints.extend(uses.taints(&EVERY_BYTE));
        taints.due().report()
    }

    pub fn release(&self, mode: Mode) {
        let host = &mut self.usage().host;
        if let Some(index) = host.iter().position(|held| *held == mode) {
            host.swap_remove(index);
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        for uses in lock(&self.usage).uses.pending().iter().filter(|uses| !uses.has_finished()) {
            // The queue alone is drained, so that dropping a buffer never orders two streams. A device that has
            // failed has stopped using the memory, but a stuck one has not.
            if let Err(Error::Stuck { .. }) = uses.timeline.lock().and_then(|mut state| state.drain()) {
                std::mem::forget(self.memory.take());
            }
        }
    }
}
