//! A pass of the radix sort for blocks with a thread for each digit, at any warp width.
//!
//! Each warp holds a contiguous share of the tile in registers, and ranks it. The tile goes to shared memory in the order
//! of its ranks, so that neighbouring threads write to neighbouring places.
//!
//! A long input has deep tiles, which go through shared memory in two rounds. There are half as many to look back
//! over, and they write runs of twice the length.

use std::marker::PhantomData;

use isokern::prelude::*;

use super::Key;
use super::pass::{DIGITS, LOOK_BACK, Moving, Pass};
use super::ranking::{Ranking, THREADS, sum_before, warp};
use crate::block::with_tile;
use crate::call::limited;

/// The most keys that a thread stages in one round. With more, a deep tile would not fit in its registers.
const MOST_STAGED: usize = 16;
/// The rounds of a deep tile.
pub(super) const DEEP: usize = 2;
const MOST_HELD: usize = DEEP * MOST_STAGED;
/// The items that a thread writes after one check. With a check for each, it would wait for shared memory each time.
const BATCH: usize = 8;
/// The shared memory that is left for keys and values.
const STAGE_BYTES: usize = 38 << 10;
/// Larger values fill whole sectors of memory by themselves, and go straight to their places.
const MOST_STAGED_BYTES: usize = 16;

pub(super) struct Tiling<K, V, const VALUES: bool>(PhantomData<(K, V)>);

impl<K, V, const VALUES: bool> Tiling<K, V, VALUES> {
    const STAGES_VALUES: bool = VALUES && size_of::<V>() <= MOST_STAGED_BYTES;
    const ITEM_BYTES: usize = size_of::<K>() + if Self::STAGES_VALUES { size_of::<V>() } else { 0 };
    const STAGED: usize = if Self::ITEM_BYTES * MOST_STAGED * THREADS <= STAGE_BYTES {
        MOST_STAGED
    } else {
        STAGE_BYTES / THREADS / Self::ITEM_BYTES
    };
    /// Those of one round.
    pub(super) const KEYS: usize = Self::STAGED * THREADS;
    pub(super) const STAGED_VALUES: usize = if Self::STAGES_VALUES { Self::KEYS } else { 0 };
}

pub(crate) struct RadixSortTogether<K, V, const VALUES: bool>(PhantomData<(K, V)>);

#[kernel]
impl<K: Key, V: Data, const VALUES: bool> Kernel for RadixSortTogether<K, V, VALUES> {
    type Shared = Ranking;
    const BLOCK: BlockSize = BlockSize::exactly(THREADS).any_warp_size().at_most_registers(128);

    fn thread(
        t: Thread<Self::Shared>,
        moving: Moving<K, V>,
        limit: &[u32],
        pass: Pass,
        is_deep: bool,
        staged_keys: &[Cell<K>],
        staged_values: &[Cell<V>],
    ) {
        // Saying so spares rustc from optimising the rest.
        assert!(lanes() == 1, "the CPU sorts with lone threads");
        let stage = Stage {
            keys: &staged_keys[..Tiling::<K, V, VALUES>::KEYS],
            values: &staged_values[..Tiling::<K, V, VALUES>::STAGED_VALUES],
        };
        let all = limited(moving.keys.len(), limit);
        let tiles = all.div_ceil(Tiling::<K, V, VALUES>::KEYS);
        t.shared().clear(t);
        with_tile(t, &pass.tickets[0], if is_deep { tiles.div_ceil(DEEP) } else { tiles }, |tile| {
            if is_deep {
                move_tile::<K, V, VALUES, DEEP>(t, &moving, &pass, &stage, tile, all);
            } else {
                move_tile::<K, V, VALUES, 1>(t, &moving, &pass, &stage, tile, all);
            }
        });
    }
}

/// The shared memory for one round.
#[device]
struct Stage<'a, K: Key, V: Data> {
    keys: &'a [Cell<K>],
    values: &'a [Cell<V>],
}

/// Takes a tile of the first `all` items to their places.
#[device]
fn move_tile<K: Key, V: Data, const VALUES: bool, const ROUNDS: usize>(
    t: Thread<Ranking>,
    moving: &Moving<K, V>,
    pass: &Pass,
    stage: &Stage<K, V>,
    tile: usize,
    all: usize,
) {
    let (round_len, staged) = (Tiling::<K, V, VALUES>::KEYS, Tiling::<K, V, VALUES>::STAGED);
    let (held, stages_values) = (ROUNDS * staged, Tiling::<K, V, VALUES>::STAGES_VALUES);
    let values_out = &moving.values_out[..if VALUES { moving.keys_out.len() } else { 0 }];
    let (ranking, own_digit, lanes) = (t.shared(), t.thread_index() % THREADS, t.warp_size());

    // The thread's items are those at `first`, `first + lanes` and so on.
    let (start, first) = (tile * ROUNDS * round_len, warp(t) * held * lanes + t.lane());
    let len = (all - start).min(ROUNDS * round_len);
    let is_present = |k: usize| ((k * lanes) as i32) < len as i32 - first as i32;
    let keys = hold(&moving.keys[start..all], first, lanes, held);
    // What pads the last tile ranks behind its keys.
    let digit = |k: usize| if is_present(k) { pass.digit_of(keys[k]) } else { DIGITS - 1 };

    #[unroll]
    for k in 0..held {
        ranking.count(t, digit(k));
    }
    t.sync();
    let (first_rank, count) = ranking.accumulate(t, |count| pass.publish_count(tile, own_digit, count));
    let mut ranks = [0u32; MOST_HELD];
    #[unroll]
    for k in 0..held {
        ranks[k] = ranking.take(t, digit(k));
    }

    // The values are on their way during the look back.
    let values = stages_values.then(|| hold(&moving.values[start..all], first, lanes, held));
    let first_place = if tile == 0 { sum_before(t, pass.totals[own_digit] as u32) } else { 0 };
    let place = pass.find_place::<LOOK_BACK>(first_place, tile, own_digit, count);
    ranking.shifts[own_digit].set(place - first_rank);
    let place_of = |key: K, rank: u32| (ranking.shifts[pass.digit_of(key)].get() + rank) as usize;

    let take_round = |round: usize| {
        let before = round * round_len;
        #[unroll]
        for k in 0..held {
            let slot = (ranks[k] - before as u32) as usize;
            if slot < round_len {
                stage.keys[slot].set(keys[k]);
                if let Some(values) = &values {
                    stage.values[slot].set(values[k]);
                }
            }
        }
        t.sync();
        let read = |slot: usize| {
            let key = stage.keys[slot].get();
            (place_of(key, (before + slot) as u32), key, stages_values.then(|| stage.values[slot].get()))
        };
        let write = |(place, key, value): (usize, K, Option<V>)| {
            moving.keys_out[place].set(key);
            if let Some(value) = value {
                values_out[place].set(value);
            }
        };
        if len >= before + round_len {
            #[unroll]
            for batch in 0..staged.div_ceil(BATCH) {
                let slot = |k: usize| (batch * BATCH + k).min(staged - 1) * THREADS + own_digit;
                let items: [_; BATCH] = core::array::from_fn(|k| read(slot(k)));
                let mut fit = true;
                for k in 0..BATCH {
                    fit &= items[k].0 < moving.keys_out.len();
                }
                assert!(fit, "a key's place is beyond the output");
                #[unroll]
                for k in 0..BATCH.min(staged - batch * BATCH) {
                    write(items[k]);
                }
            }
        } else {
            for slot in t.block_stride(len.saturating_sub(before)) {
                write(read(slot));
            }
        }
    };
    take_round(0);
    if ROUNDS == DEEP {
        t.sync();
        take_round(1);
    }
    #[unroll]
    for k in 0..if VALUES && !stages_values { held } else { 0 } {
        if is_present(k) {
            values_out[place_of(keys[k], ranks[k])].set(moving.values[start + first + k * lanes]);
        }
    }
}

/// `held` items from `first` on, `step` apart. Any item stands in for those beyond the end.
#[device]
fn hold<T: Data>(items: &[T], first: usize, step: usize, held: usize) -> [T; MOST_HELD] {
    let span = (held - 1) * step + 1;
    if first + span <= items.len() {
        // A constant length leaves no index to check.
        let own = &items[first..][..span];
        return core::array::from_fn(|k| own[k.min(held - 1) * step]);
    }
    let last = (items.len() - 1) as u32;
    core::array::from_fn(|k| items[((first + k.min(held - 1) * step) as u32).min(last) as usize])
}
