//! Ways for a block to work through a tile that suit both hundreds of threads and a single one.

use isokern::prelude::*;

use crate::Combine;

/// Loads that each thread has in flight at once. A GPU needs several to use its memory bandwidth.
const BATCH: usize = 8;

/// Whether the block is one thread, which gains nothing from staging data or from atomics in shared memory.
#[device]
pub(crate) fn is_alone<S>(t: Thread<S>) -> bool {
    t.block_size() == 1
}

/// Adds one to a counter in shared memory.
#[device]
pub(crate) fn tally<S>(t: Thread<S>, counter: &Atomic<u32>) {
    if is_alone(t) {
        counter.set(counter.get() + 1);
    } else {
        counter.add(1);
    }
}

/// Calls `consume(i, load(i))` for each `i` below `len`, spread over the block.
#[device]
pub(crate) fn for_each_loaded<S, T: Value + Copy>(
    t: Thread<S>,
    len: usize,
    load: impl Fn(usize) -> T,
    consume: impl Fn(usize, T),
) {
    if is_alone(t) {
        for i in 0..len {
            consume(i, load(i));
        }
        return;
    }
    let step = t.block_size();
    let mut first = t.thread_index();
    while first < len {
        let batch: [T; BATCH] = core::array::from_fn(|k| load((first + k * step).min(len - 1)));
        for k in 0..BATCH {
            if first + k * step < len {
                consume(first + k * step, batch[k]);
            }
        }
        first += BATCH * step;
    }
}

/// Calls `work` on this block's tile, if it gets one, in a grid with at least a block for each. Blocks draw them from
/// `tickets`, a counter that starts at zero and is not touched if there is only one tile. Every lower tile has then
/// been started, so `work` may wait for it. A barrier comes before `work`.
#[device]
pub(crate) fn with_tile<S>(t: Thread<S>, tickets: &Atomic<u64>, tiles: usize, work: impl Fn(usize)) {
    if t.block_index() < tiles {
        let ticket = if t.thread_index() == 0 && tiles > 1 { tickets.add(1) as u32 } else { 0 };
        work(t.block_broadcast(ticket, 0) as usize);
    }
}

/// The number of values in a [`Prefixes`].
pub(crate) const SLOTS: usize = GROUP * GROUP;
const GROUP: usize = 16;

/// An exclusive scan of [`SLOTS`] values in shared memory: left to right within groups, then over the
/// groups' totals.
#[derive(Shared)]
pub(crate) struct Prefixes<T: Data> {
    /// The spare cell of each group spreads the groups over memory banks.
    slots: [[Cell<T>; GROUP + 1]; GROUP],
    groups: [Cell<T>; GROUP],
    total: Cell<T>,
}

#[device]
impl<T: Data> Prefixes<T> {
    pub(crate) fn put(&self, slot: usize, value: T) {
        self.slots[slot / GROUP][slot % GROUP].set(value);
    }

    /// Scans what was put, between barriers, and returns the total.
    pub(crate) fn accumulate<S, C: Combine<T>>(&self, t: Thread<S>, op: C) -> T {
        t.sync();
        for group in t.block_stride(GROUP) {
            self.groups[group].set(scan_cells::<T, C>(op, &self.slots[group]));
        }
        t.sync();
        if t.thread_index() == 0 {
            self.total.set(scan_cells::<T, C>(op, &self.groups));
        }
        t.sync();
        self.total.get()
    }

    /// The combination of the values before `slot`.
    pub(crate) fn before<C: Combine<T>>(&self, op: C, slot: usize) -> T {
        op.combine(self.groups[slot / GROUP].get(), self.slots[slot / GROUP][slot % GROUP].get())
    }
}

/// Scans the first [`GROUP`] cells.
#[device]
fn scan_cells<T: Data, C: Combine<T>>(op: C, cells: &[Cell<T>]) -> T {
    let mut sum = op.identity();
    for k in 0..GROUP {
        let value = cells[k].get();
        cells[k].set(sum);
        sum = op.combine(sum, value);
    }
    sum
}
