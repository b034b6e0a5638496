//! The sweep over tiles that reductions, scans and compaction share.

use isokern::prelude::*;
use isokern::{Arg, Result};

use super::stage::{DEEP, Tiling, stage_in, stage_out};
use super::tree::{Siblings, Tree, nodes_for};
use crate::block::{Prefixes, SLOTS, is_alone, with_tile};
use crate::call::{Call, require};
use crate::{Combine, Scratch};

/// Larger elements would not fit a tile in shared memory.
const MOST_ELEMENT_BYTES: usize = 64;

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
    /// One tile, so that global memory is accessed in order although each thread works along a run. Its length
    /// is that of the tiles.
    stage: &'a [Cell<T>],
}

pub(crate) fn require_small<T>() -> Result<()> {
    require(size_of::<T>() <= MOST_ELEMENT_BYTES, || {
        let (name, size) = (std::any::type_name::<T>(), size_of::<T>());
        format!("`{name}` takes {size} bytes, but scans and reductions allow {MOST_ELEMENT_BYTES}")
    })
}

/// Readies the scratch memory for a sweep over at most `len` items.
pub(crate) fn prepare_sweep<'a, T: Data, C: Combine<T>>(
    call: &'a Call,
    scratch: &'a mut Scratch,
    len: usize,
) -> Result<(Grid, impl Arg<Sweep<'static, T>>)> {
    require_small::<T>()?;
    let is_deep = C::IGNORES_ORDER && Tiling::<T>::FITS_DEEP && len > call.most_blocks() * Tiling::<T>::LAYER;
    let tile_len = Tiling::<T>::LAYER * if is_deep { DEEP } else { 1 };
    let tiles = len.div_ceil(tile_len);
    let limit = call.limit(&mut scratch.absent)?;
    // As if no tile were deep, so that a shorter input never needs more.
    let nodes = scratch.values.take(call.stream, nodes_for(len.div_ceil(Tiling::<T>::LAYER)))?;
    let mut counters = scratch.counters.take(call.stream, 1 + nodes.len())?;
    if tiles > 1 {
        call.clear(counters.view_mut(), limit)?;
    }
    let sweep = SweepArgs { limit, counters, nodes, stage: shared(tile_len) };
    Ok((call.sized(Grid::blocks(tiles.max(1))), sweep))
}

#[device]
impl<T: Data> Sweep<'_, T> {
    /// Scans `convert(input[i])`. Calls `store(i, prefix)` once for each item, and `finish(total)` once.
    pub(crate) fn run<I: Data, C: Combine<T>>(
        &self,
        t: Thread<Workspace<T>>,
        (op, wanted): (C, Wanted),
        input: &[I],
        convert: impl Fn(I) -> T,
        store: impl Fn(usize, T),
        finish: impl Fn(T),
    ) {
        let is_deep = self.stage.len() > Tiling::<T>::LAYER;
        let (depth, layers) = (if is_deep { DEEP } else { 1 }, input.len().div_ceil(Tiling::<T>::LAYER));
        let tiles = (if is_deep { layers.div_ceil(DEEP) } else { layers }).max(1);
        let tree = Tree { ready: &self.counters[1..], nodes: self.nodes, tiles };
        with_tile(t, &self.counters[0], tiles, |tile| {
            let start = tile * self.stage.len();
            let items = &input[start..input.len().min(start + self.stage.len())];
            let place = Place { tree: &tree, tile, depth };
            let total = if is_alone(t) {
                let write = |i, _: &I, prefix| store(start + i, prefix);
                scan_tile::<T, I, C>(t, op, place, wanted, items, |item| convert(*item), write)
            } else {
                let stage = &self.stage[..items.len()];
                stage_in::<Workspace<T>, T, I, C>(t, items, stage, &convert);
                t.sync();
                let write = |_, cell: &Cell<T>, prefix| cell.set(prefix);
                let total = scan_tile::<T, Cell<T>, C>(t, op, place, wanted, stage, |cell| cell.get(), write);
                if !matches!(wanted, Wanted::Total) {
                    t.sync();
                    stage_out(t, stage, |i, prefix| store(start + i, prefix));
                }
                total
            };
            if tile == tiles - 1 && t.thread_index() == 0 {
                finish(total);
            }
        });
    }
}

/// Which tile a block works on, and how many runs each of its slots has.
#[device]
struct Place<'a, T: Data> {
    tree: &'a Tree<'a, T>,
    tile: usize,
    depth: usize,
}

/// Writes the prefixes of one tile's items. For the last tile, returns the total of all tiles.
#[device]
fn scan_tile<T: Data, I: Value, C: Combine<T>>(
    t: Thread<Workspace<T>>,
    op: C,
    place: Place<T>,
    wanted: Wanted,
    items: &[I],
    read: impl Fn(&I) -> T,
    write: impl Fn(usize, &I, T),
) -> T {
    let (Workspace { runs, siblings }, Place { tree, tile, depth }) = (t.shared(), place);
    // Where the grouping is free, a lone thread is fastest with two plain loops.
    let is_plain = C::IGNORES_ORDER && is_alone(t);
    let mut total = op.identity();
    if is_plain {
        for item in items {
            total = op.combine(total, read(item));
        }
    } else {
        for slot in t.block_stride(SLOTS) {
            let add = |sum, _, item: &I| op.combine(sum, read(item));
            runs.put(slot, fold_slot::<T, I>(items, slot, depth, op.identity(), add));
        }
        total = runs.accumulate(t, op);
    }

    let level = tree.publish(t, op, siblings, tile, total);
    if matches!(wanted, Wanted::Total) && tile + 1 < tree.tiles {
        return total;
    }
    let before = tree.before(t, op, siblings, tile, level);
    let step = |sum, i, item: &I| {
        let next = op.combine(sum, read(item));
        write(i, item, if matches!(wanted, Wanted::Inclusive) { next } else { sum });
        next
    };
    match wanted {
        Wanted::Total => {}
        _ if is_plain => {
            let mut sum = before;
            for i in 0..items.len() {
                sum = step(sum, i, &items[i]);
            }
        }
        _ => {
            for slot in t.block_stride(SLOTS) {
                fold_slot::<T, I>(items, slot, depth, op.combine(before, runs.before(op, slot)), &step);
            }
        }
    }
    op.combine(before, total)
}

/// Folds `step(sum, index, item)` over a slot's runs, which may be short or empty at the end of the input.
#[device]
fn fold_slot<T: Data, I: Value>(
    items: &[I],
    slot: usize,
    depth: usize,
    mut sum: T,
    step: impl Fn(T, usize, &I) -> T,
) -> T {
    let mut first = slot * depth * Tiling::<T>::RUN;
    let end = items.len().min(first + depth * Tiling::<T>::RUN);
    while first + Tiling::<T>::RUN <= end {
        // A constant length unrolls, with one bounds check.
        let run = &items[first..][..Tiling::<T>::RUN];
        for k in 0..Tiling::<T>::RUN {
            sum = step(sum, first + k, &run[k]);
        }
        first += Tiling::<T>::RUN;
    }
    for i in first..end {
        sum = step(sum, i, &items[i]);
    }
    sum
}
