//! A radix sort from the least significant digit, which reads the keys once per digit.
//!
//! One launch counts every digit of every key. Then each pass is one launch, in which a tile counts its
//! own digits, publishes the counts, and adds up those of earlier tiles to learn where its keys go.

use std::marker::PhantomData;

use isokern::prelude::*;
use isokern::{Arg, Result};

use super::Key;
use super::alone::{self, RadixSortAlone};
use super::key::BitField;
use super::pass::{DIGIT_BITS, DIGITS, LOOK_BACK, Moving, MovingArgs, PassArgs};
use super::together::{DEEP, RadixSortTogether, Tiling};
use crate::Scratch;
use crate::block::{SLOTS, for_each_loaded, is_alone, tally};
use crate::call::{Call, limited, require_countable};

const MOST_PASSES: usize = 64 / DIGIT_BITS;
/// The keys that a block counts at a time.
const COUNTED_TILE: usize = 4096;

/// `values` is empty unless there are `VALUES`.
pub(super) fn sort<K: Key, V: Data, const VALUES: bool>(
    call: &Call,
    scratch: &mut Scratch,
    mut keys: ViewMut<K>,
    mut values: ViewMut<V>,
) -> Result<()> {
    require_countable("the view of keys", keys.len())?;
    let field = BitField::chosen::<K>(&call.key_bits)?;
    let limit = call.limit(&mut scratch.absent)?;
    let (stream, passes) = (call.stream, field.width().div_ceil(DIGIT_BITS));
    if keys.len() < 2 || passes == 0 {
        return Ok(());
    }
    // Keys can be too large for shared memory.
    let are_alone = call.prefers_lone_threads() || Tiling::<K, V, VALUES>::KEYS == 0;
    let most_tiles = keys.len().div_ceil(if are_alone { alone::TILE } else { Tiling::<K, V, VALUES>::KEYS });
    let is_deep = !are_alone && most_tiles > call.most_blocks() / 2;
    let tiles = if is_deep { most_tiles.div_ceil(DEEP) } else { most_tiles };
    let (grid, count_grid) = (Grid::blocks(tiles), call.tile_grid(keys.len().div_ceil(COUNTED_TILE)));
    let counters_for = |tiles: usize| passes + (passes + LOOK_BACK + tiles) * DIGITS;
    // As if no tile were deep, so that a shorter input never needs more.
    let counters = scratch.counters.take::<u64>(stream, counters_for(most_tiles))?;
    let mut counters = counters.slice_mut(..counters_for(tiles))?;
    call.clear(counters.view_mut(), limit)?;
    let (tickets, counters) = counters.split_at_mut(passes)?;
    let (mut totals, progress) = counters.split_at_mut(passes * DIGITS)?;

    let mut spare_keys = scratch.keys.take::<K>(stream, keys.len())?;
    let mut spare_values = scratch.values.take::<V>(stream, values.len())?;
    let mut from = (keys.view_mut(), values.view_mut());
    let mut to = (spare_keys.view_mut(), spare_values.view_mut());
    // An odd number of passes starts from a copy, so that it ends in the caller's memory.
    let copy = passes % 2 == 1;
    let moving = moving(&from, &mut to);
    launch!(stream, RadixSortCount::<K, V>, count_grid, (moving, limit, field, copy, totals.view_mut()))?;
    if copy {
        std::mem::swap(&mut from, &mut to);
    }
    for number in 0..passes {
        let shift = (number * DIGIT_BITS) as u32;
        let pass = PassArgs {
            number: number as u32,
            digit: BitField { start: field.start + shift, mask: (field.mask >> shift) % DIGITS as u64 },
            tickets: tickets.slice(number..=number)?,
            totals: totals.slice(number * DIGITS..(number + 1) * DIGITS)?,
            progress: progress.view(),
        };
        let moving = self::moving(&from, &mut to);
        if are_alone {
            launch!(stream, RadixSortAlone::<K, V>, grid, (moving, limit, pass))?;
        } else {
            let (keys, values) =
                (shared(Tiling::<K, V, VALUES>::KEYS), shared(Tiling::<K, V, VALUES>::STAGED_VALUES));
            launch!(
                stream,
                RadixSortTogether::<K, V, VALUES>,
                grid,
                (moving, limit, pass, is_deep, keys, values)
            )?;
        }
        std::mem::swap(&mut from, &mut to);
    }
    Ok(())
}

type Pairs<'a, K, V> = (ViewMut<'a, K>, ViewMut<'a, V>);

fn moving<'a, K: Key, V: Data>(
    from: &'a Pairs<K, V>,
    to: &'a mut Pairs<K, V>,
) -> impl Arg<Moving<'static, K, V>> {
    MovingArgs {
        keys: from.0.view(),
        values: from.1.view(),
        keys_out: to.0.view_mut(),
        values_out: to.1.view_mut(),
    }
}

pub(crate) struct RadixSortCount<K, V>(PhantomData<(K, V)>);

#[kernel]
impl<K: Key, V: Data> Kernel for RadixSortCount<K, V> {
    type Shared = [Atomic<u32>; MOST_PASSES * DIGITS];
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(
        t: Thread<Self::Shared>,
        moving: Moving<K, V>,
        limit: &[u32],
        field: BitField,
        copy: bool,
        totals: &[Atomic<u64>],
    ) {
        let (counts, passes) = (t.shared(), totals.len() / DIGITS);
        for slot in t.block_stride(totals.len()) {
            counts[slot].set(0);
        }
        t.sync();
        let len = limited(moving.keys.len(), limit);
        for tile in t.block_items(len.div_ceil(COUNTED_TILE)) {
            let start = tile * COUNTED_TILE;
            let keys = &moving.keys[start..len.min(start + COUNTED_TILE)];
            let count = |pass: usize, bits: u64| {
                tally(t, &counts[pass * DIGITS + (bits >> (pass * DIGIT_BITS)) as usize % DIGITS]);
            };
            if keys.len() == COUNTED_TILE && !is_alone(t) {
                for slot in t.block_stride(SLOTS) {
                    let held: [u64; COUNTED_TILE / SLOTS] =
                        core::array::from_fn(|k| field.of(keys[slot + k * SLOTS]));
                    for_each_pass::<K>(passes, |pass| {
                        for k in 0..COUNTED_TILE / SLOTS {
                            count(pass, held[k]);
                        }
                    });
                }
            } else {
                for_each_loaded(
                    t,
                    keys.len(),
                    |i| field.of(keys[i]),
                    |_, bits| for_each_pass::<K>(passes, |pass| count(pass, bits)),
                );
            }
            if copy {
                let load = |i: usize| (keys[i], moving.value(start + i));
                for_each_loaded(t, keys.len(), load, |i, (key, value)| moving.put(start + i, key, value));
            }
        }
        t.sync();
        for slot in t.block_stride(totals.len()) {
            if counts[slot].get() != 0 {
                totals[slot].add(counts[slot].get() as u64);
            }
        }
    }
}

/// A loop of constant length, so that each digit's shift is a constant.
#[device]
fn for_each_pass<K: Key>(passes: usize, work: impl Fn(usize)) {
    #[unroll]
    for pass in 0..(K::KEY_BITS as usize).div_ceil(DIGIT_BITS).min(MOST_PASSES) {
        if pass < passes {
            work(pass);
        }
    }
}
