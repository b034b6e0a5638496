//! Counts the memory that a runner holds on one device.

use std::sync::{Arc, Mutex};

use isokern::backend::{ALIGNMENT, Memory, Placement, lock};

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub device: usize,
    /// What was asked for beyond the limit.
    pub pretended: usize,
    pub peak: usize,
    pub pinned: usize,
    pub allocations: u64,
}

impl Totals {
    fn held(&mut self, placement: Placement) -> &mut usize {
        if placement == Placement::Device { &mut self.device } else { &mut self.pinned }
    }
}

pub struct Ledger {
    limit: Option<usize>,
    totals: Mutex<Totals>,
}

impl Ledger {
    pub fn new(limit: Option<usize>) -> Arc<Self> {
        Arc::new(Self { limit, totals: Mutex::default() })
    }

    pub fn totals(&self) -> Totals {
        *lock(&self.totals)
    }

    pub fn has_limit(&self) -> bool {
        self.limit.is_some()
    }

    /// Whether this many more bytes of device memory are within the limit.
    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.limit.is_none_or(|limit| self.totals().device.saturating_add(bytes) <= limit)
    }

    /// Counts memory until it is dropped.
    pub fn enter(
        self: &Arc<Self>,
        memory: Box<dyn Memory>,
        bytes: usize,
        placement: Placement,
    ) -> Box<dyn Memory> {
        let mut totals = lock(&self.totals);
        *totals.held(placement) += bytes;
        (totals.peak, totals.allocations) = (totals.peak.max(totals.device), totals.allocations + 1);
        Box::new(Counted { memory: Some(memory), bytes, placement, ledger: self.clone() })
    }

    /// Counts device memory that does not exist, and that nothing may touch.
    pub fn pretend(self: &Arc<Self>, bytes: usize) -> Box<dyn Memory> {
        // No request is taken to be larger than any device, so that sums cannot overflow.
        let bytes = bytes.min(1 << 48);
        lock(&self.totals).pretended += bytes;
        Box::new(Counted { memory: None, bytes, placement: Placement::Device, ledger: self.clone() })
    }
}

struct Counted {
    memory: Option<Box<dyn Memory>>,
    bytes: usize,
    placement: Placement,
    ledger: Arc<Ledger>,
}

impl Memory for Counted {
    fn address(&self) -> usize {
        self.memory.as_ref().map_or(ALIGNMENT, |memory| memory.address())
    }

    fn recycle(&self) {
        self.memory.iter().for_each(|memory| memory.recycle());
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        let mut totals = lock(&self.ledger.totals);
        let held = if self.memory.is_some() { totals.held(self.placement) } else { &mut totals.pretended };
        *held -= self.bytes;
    }
}
