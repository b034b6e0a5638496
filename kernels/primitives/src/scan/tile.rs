//! The sweep over tiles that reductions, scans and compaction share.

use std::marker::PhantomData;

use isokern::prelude::*;
use isokern::{Arg, Result};

use super::tree::{Siblings, Tree, nodes_for};
use crate::block::{Prefixes, SLOTS, for_each_loaded, for_each_tile, is_alone};
use crate::call::{Call, require};
use crate::{Operator, Scratch};

/// Larger elements would not fit a tile in shared memory.
const MOST_ELEMENT_BYTES: usize = 64;

struct Tiling<T>(PhantomData<T>);

impl<T> Tiling<T> {
    /// Items in a run: odd, so that threads on neighbouring runs use different memory banks.
    const RUN: usize = if size_of::<T>() <= 8 { 15 } else { (120 / size_of::<T>()).saturating_sub(1) | 1 };
    const TILE: usize = Self::RUN * SLOTS;
}

/// What a sweep stores for each item.
#[derive(Clone, Copy, Data)]
pub(crate) enum Wanted {
    /// Nothing.
    Total,
    Inclusive,
    Exclusive,
}

#[derive(Shared)]
pub(crate) struct Workspace<T: Data> {
    runs: Prefixes<T>,
    siblings: Siblings<T>,
}

#[derive(Args)]
pub(crate) struct Sweep<'a, T: Data> {
    pub(crate) limit: &'a [u32],
    /// The ticket counter, then a flag for each node.
    counters: &'a [Atomic<u64>],
    nodes: &'a [Scatter<T>],
    /// One tile, so that global memory is accessed in order although each thread works along a run.
    stage: &'a [Cell<T>],
}

/// Readies the scratch memory for a sweep over at most `len` items.
pub(crate) fn prepare_sweep<'a, T: Data>(
    call: &'a Call,
    scratch: &'a mut Scratch,
    len: usize,
) -> Result<(Grid, impl Arg<Sweep<'static, T>>)> {
    require(size_of::<T>() <= MOST_ELEMENT_BYTES, || {
        let (name, size) = (std::any::type_name::<T>(), size_of::<T>());
        format!("`{name}` takes {size} bytes, but scans and reductions allow {MOST_ELEMENT_BYTES}")
    })?;
    let tiles = len.div_ceil(Tiling::<T>::TILE);
    let limit = call.limit(&mut scratch.absent)?;
    let nodes = scratch.values.take(call.stream, nodes_for(tiles))?;
    let mut counters = scratch.counters.take(call.stream, 1 + nodes.len())?;
    if tiles > 1 {
        call.clear(counters.view_mut(), limit)?;
    }
    let sweep = SweepArgs { limit, counters, nodes, stage: shared(Tiling::<T>::TILE) };
    Ok((call.tile_grid(tiles), sweep))
}

#[device]
impl<T: Data> Sweep<'_, T> {
    /// Scans `convert(input[i])`. Calls `store(i, prefix)` once for each item, and `finish(total)` once.
    pub(crate) fn run<I: Data, O: Operator<T>>(
        &self,
        t: Thread<Workspace<T>>,
        wanted: Wanted,
        input: &[I],
        convert: impl Fn(I) -> T,
        store: impl Fn(usize, T),
        finish: impl Fn(T),
    ) {
        let tiles = input.len().div_ceil(Tiling::<T>::TILE).max(1);
        let tree = Tree { ready: &self.counters[1..], nodes: self.nodes, tiles };
        for_each_tile(t, &self.counters[0], tiles, |tile| {
            let start = tile * Tiling::<T>::TILE;
            let items = &input[start..input.len().min(start + Tiling::<T>::TILE)];
            let total = if is_alone(t) {
                let write = |i, prefix| store(start + i, prefix);
                scan_tile::<T, I, O>(t, &tree, tile, wanted, items, |item| convert(*item), write)
            } else {
                let stage = &self.stage[..items.len()];
                for_each_loaded(t, items.len(), |i| items[i], |i, item| stage[i].set(convert(item)));
                t.sync();
                let write = |i: usize, prefix| stage[i].set(prefix);
                let total =
                    scan_tile::<T, Cell<T>, O>(t, &tree, tile, wanted, stage, |cell| cell.get(), write);
                if !matches!(wanted, Wanted::Total) {
                    t.sync();
                    for_each_loaded(t, stage.len(), |i| stage[i].get(), |i, prefix| store(start + i, prefix));
                }
                total
            };
            if tile == tiles - 1 && t.thread_index() == 0 {
                finish(total);
            }
        });
    }
}

/// Writes the prefixes of one tile's items. For the last tile, returns the total of all tiles.
#[device]
fn scan_tile<T: Data, I: Value, O: Operator<T>>(
    t: Thread<Workspace<T>>,
    tree: &Tree<T>,
    tile: usize,
    wanted: Wanted,
    items: &[I],
    read: impl Fn(&I) -> T,
    write: impl Fn(usize, T),
) -> T {
    let Workspace { runs, siblings } = t.shared();
    for run in t.block_stride(SLOTS) {
        runs.put(
            run,
            fold_run::<T, I>(items, run, O::identity(), |sum, _, item| O::combine(sum, read(item))),
        );
    }
    let total = runs.accumulate::<Workspace<T>, O>(t);

    let level = tree.publish::<Workspace<T>, O>(t, siblings, tile, total);
    if matches!(wanted, Wanted::Total) && tile + 1 < tree.tiles {
        return total;
    }
    let before = tree.before::<Workspace<T>, O>(t, siblings, tile, level);
    if !matches!(wanted, Wanted::Total) {
        for run in t.block_stride(items.len().div_ceil(Tiling::<T>::RUN)) {
            fold_run::<T, I>(items, run, O::combine(before, runs.before::<O>(run)), |sum, i, item| {
                let next = O::combine(sum, read(item));
                write(i, if matches!(wanted, Wanted::Inclusive) { next } else { sum });
                next
            });
        }
    }
    O::combine(before, total)
}

/// Folds `step(sum, index, item)` over a run, which may be short or empty at the end of the input.
#[device]
fn fold_run<T: Data, I: Value>(items: &[I], run: usize, mut sum: T, step: impl Fn(T, usize, &I) -> T) -> T {
    let first = run * Tiling::<T>::RUN;
    if first + Tiling::<T>::RUN <= items.len() {
        // A constant length unrolls, with one bounds check.
        for (k, item) in items[first..first + Tiling::<T>::RUN].iter().enumerate() {
            sum = step(sum, first + k, item);
        }
    } else {
        for (k, item) in items[first.min(items.len())..].iter().enumerate() {
            sum = step(sum, first + k, item);
        }
    }
    sum
}
