//! A radix sort from the least significant digit, which reads the keys once per digit.
//!
//! One launch counts every digit of every key. Then each pass is one launch, in which a tile counts its
//! own digits, publishes the counts, and adds up those of earlier tiles to learn where its keys go.

use std::marker::PhantomData;

use isokern::prelude::*;
use isokern::{Arg, Result};

use super::Key;
use super::key::BitField;
use super::ranking::{DIGIT_BITS, DIGITS, MOST_KEYS, Ranking};
use crate::block::{Prefixes, for_each_loaded, for_each_tile, is_alone, tally};
use crate::call::{Call, limited, require_countable};
use crate::{Scratch, Sum};

const MOST_PASSES: usize = 64 / DIGIT_BITS;
/// The tile of a block of one thread, which stages nothing. Neighbouring tiles write next to each other for
/// every digit, so short tiles would have cores fight over most cache lines.
const LONE_TILE: usize = 32768;

struct Tiling<K>(PhantomData<K>);

impl<K> Tiling<K> {
    /// As many keys as shared memory has room for.
    const TILE: usize = if size_of::<K>() <= 6 { MOST_KEYS } else { 6 * MOST_KEYS / size_of::<K>() };
}

/// `values` may be empty.
pub(super) fn sort<K: Key, V: Data>(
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
    let tiles = keys.len().div_ceil(Tiling::<K>::TILE);
    let grid = call.tile_grid(tiles);
    let mut counters = scratch.counters.take::<u64>(stream, passes + (passes + tiles) * DIGITS)?;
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
    launch!(stream, RadixSort::<K, V>[COUNT], grid, (moving, limit, field, copy, totals.view_mut()))?;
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
        let (moving, stage) = (self::moving(&from, &mut to), shared(Tiling::<K>::TILE));
        launch!(stream, RadixSort::<K, V>[PASS], grid, (moving, limit, pass, stage))?;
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

/// Where a launch reads and writes. Without values, both of their views are empty.
#[derive(Args)]
pub(crate) struct Moving<'a, K: Key, V: Data> {
    keys: &'a [K],
    values: &'a [V],
    keys_out: &'a [Scatter<K>],
    values_out: &'a [Scatter<V>],
}

#[device]
impl<K: Key, V: Data> Moving<'_, K, V> {
    fn value(&self, i: usize) -> Option<V> {
        if i < self.values.len() { Some(self.values[i]) } else { None }
    }

    fn put(&self, place: usize, key: K, value: Option<V>) {
        self.keys_out[place].set(key);
        if let Some(value) = value {
            self.values_out[place].set(value);
        }
    }
}

#[derive(Args)]
pub(crate) struct Pass<'a> {
    number: u32,
    digit: BitField,
    tickets: &'a [Atomic<u64>],
    /// How many keys have each digit.
    totals: &'a [u64],
    /// For each tile and digit, a stamp in the upper half and a count in the lower. Stamps rise from pass
    /// to pass, so this is cleared only once.
    progress: &'a [Atomic<u64>],
}

#[device]
impl Pass<'_> {
    /// The stamp on the number of keys in the tile itself.
    fn own_stamp(&self) -> u64 {
        (2 * self.number as u64 + 1) << 32
    }

    /// The stamp on the place where the next tile's keys go.
    fn end_stamp(&self) -> u64 {
        (2 * self.number as u64 + 2) << 32
    }

    /// Lets later tiles look past this one before it knows its own place. Tile 0 has nothing behind it.
    fn publish_count(&self, tile: usize, digit: usize, count: u32) {
        if tile > 0 {
            self.progress[tile * DIGITS + digit].set(self.own_stamp() | count as u64);
        }
    }

    /// Where the tile's `count` keys with this digit go. `starts` matters only for tile 0.
    fn find_place(&self, starts: &Prefixes<u32>, tile: usize, digit: usize, count: u32) -> u32 {
        let mut place = if tile == 0 { starts.before::<Sum>(digit) } else { 0 };
        let mut earlier = tile;
        while earlier > 0 {
            let entry = &self.progress[(earlier - 1) * DIGITS + digit];
            let mut seen = entry.get();
            while seen < self.own_stamp() {
                seen = entry.load_acquire();
            }
            place += seen as u32;
            earlier = if seen >= self.end_stamp() { 0 } else { earlier - 1 };
        }
        self.progress[tile * DIGITS + digit].set(self.end_stamp() | (place + count) as u64);
        place
    }
}

#[derive(Shared)]
pub(crate) struct PassWorkspace {
    ranking: Ranking,
    /// Where the keys with each digit start in the whole output.
    starts: Prefixes<u32>,
    counts: [Cell<u32>; DIGITS],
    places: [Cell<u32>; DIGITS],
}

pub(crate) struct RadixSort<K, V>(PhantomData<(K, V)>);
pub(crate) const COUNT: u32 = 0;
pub(crate) const PASS: u32 = 1;

#[kernel]
impl<K: Key, V: Data> Kernel<COUNT> for RadixSort<K, V> {
    type Shared = [Atomic<u32>; MOST_PASSES * DIGITS];

    fn thread(
        t: Thread<Self::Shared>,
        moving: Moving<K, V>,
        limit: &[u32],
        field: BitField,
        copy: bool,
        totals: &[Atomic<u64>],
    ) {
        let counts = t.shared();
        for slot in t.block_stride(totals.len()) {
            counts[slot].set(0);
        }
        t.sync();
        let len = limited(moving.keys.len(), limit);
        for tile in t.block_items(len.div_ceil(MOST_KEYS)) {
            let start = tile * MOST_KEYS;
            let keys = &moving.keys[start..len.min(start + MOST_KEYS)];
            let count = |_, key| {
                let bits = field.of(key);
                for pass in 0..MOST_PASSES {
                    if pass < totals.len() / DIGITS {
                        tally(t, &counts[pass * DIGITS + (bits >> (pass * DIGIT_BITS)) as usize % DIGITS]);
                    }
                }
            };
            for_each_loaded(t, keys.len(), |i| keys[i], count);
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

#[kernel]
impl<K: Key, V: Data> Kernel<PASS> for RadixSort<K, V> {
    type Shared = PassWorkspace;

    fn thread(t: Thread<Self::Shared>, moving: Moving<K, V>, limit: &[u32], pass: Pass, stage: &[Cell<K>]) {
        let len = limited(moving.keys.len(), limit);
        let tile_len = if is_alone(t) { LONE_TILE } else { Tiling::<K>::TILE };
        for_each_tile(t, &pass.tickets[0], len.div_ceil(tile_len), |tile| {
            if tile == 0 {
                for digit in t.block_stride(DIGITS) {
                    t.shared().starts.put(digit, pass.totals[digit] as u32);
                }
                t.shared().starts.accumulate::<PassWorkspace, Sum>(t);
            }
            let start = tile * tile_len;
            let keys = &moving.keys[start..len.min(start + tile_len)];
            if is_alone(t) {
                move_alone(t.shared(), &moving, &pass, tile, keys);
            } else {
                move_together(t, &moving, &pass, tile, keys, stage);
            }
        });
    }
}

/// A plain counting sort of one tile.
#[device]
fn move_alone<K: Key, V: Data>(
    work: &PassWorkspace,
    moving: &Moving<K, V>,
    pass: &Pass,
    tile: usize,
    keys: &[K],
) {
    let PassWorkspace { starts, counts, places, .. } = work;
    let field = pass.digit;
    for count in counts {
        count.set(0);
    }
    for &key in keys {
        let count = &counts[field.of(key) as usize % DIGITS];
        count.set(count.get() + 1);
    }
    for (digit, count) in counts.iter().enumerate() {
        pass.publish_count(tile, digit, count.get());
    }
    for (digit, count) in counts.iter().enumerate() {
        places[digit].set(pass.find_place(starts, tile, digit, count.get()));
    }
    for (i, &key) in keys.iter().enumerate() {
        let place = &places[field.of(key) as usize % DIGITS];
        let at = place.get();
        place.set(at + 1);
        moving.put(at as usize, key, moving.value(tile * LONE_TILE + i));
    }
}

/// Orders the tile in shared memory first, so that neighbouring threads write to neighbouring places.
#[device]
fn move_together<K: Key, V: Data>(
    t: Thread<PassWorkspace>,
    moving: &Moving<K, V>,
    pass: &Pass,
    tile: usize,
    keys: &[K],
    stage: &[Cell<K>],
) {
    let PassWorkspace { ranking, starts, counts, places } = t.shared();
    let stage = &stage[..keys.len()];
    ranking.count(t, pass.digit, keys, stage, |digit, count| {
        counts[digit].set(count);
        pass.publish_count(tile, digit, count);
    });
    ranking.order(t, pass.digit, stage);
    for digit in t.block_stride(DIGITS) {
        places[digit]
            .set(pass.find_place(starts, tile, digit, counts[digit].get()) - ranking.first_rank(digit));
    }
    t.sync();
    let load = |rank| {
        let i = ranking.source(rank);
        (stage[i].get(), moving.value(tile * Tiling::<K>::TILE + i))
    };
    for_each_loaded(t, keys.len(), load, |rank, (key, value)| {
        let place = places[pass.digit.of(key) as usize % DIGITS].get() + rank as u32;
        moving.put(place as usize, key, value);
    });
}
