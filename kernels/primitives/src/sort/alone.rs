//! A pass of the radix sort for blocks of one thread: a plain counting sort of each tile.

use std::marker::PhantomData;

use isokern::prelude::*;

use super::Key;
use super::pass::{DIGITS, Moving, Pass};
use crate::block::with_tile;
use crate::call::limited;

/// Neighbouring tiles write next to each other for every digit, so short tiles would have cores fight over most
/// cache lines.
pub(super) const TILE: usize = 32768;

pub(crate) struct RadixSortAlone<K, V>(PhantomData<(K, V)>);

#[kernel]
impl<K: Key, V: Data> Kernel for RadixSortAlone<K, V> {
    const BLOCK: BlockSize = BlockSize::exactly(1);

    fn thread(t: Thread, moving: Moving<K, V>, limit: &[u32], pass: Pass) {
        let len = limited(moving.keys.len(), limit);
        with_tile(t, &pass.tickets[0], len.div_ceil(TILE), |tile| {
            let keys = &moving.keys[tile * TILE..len.min((tile + 1) * TILE)];
            let (mut counts, mut places) = ([0u32; DIGITS], [0u32; DIGITS]);
            for &key in keys {
                counts[pass.digit_of(key)] += 1;
            }
            for digit in 0..DIGITS {
                pass.publish_count(tile, digit, counts[digit]);
            }
            let mut first_place = 0;
            for digit in 0..DIGITS {
                places[digit] = pass.find_place::<1>(first_place, tile, digit, counts[digit]);
                first_place += pass.totals[digit] as u32;
            }
            for (i, &key) in keys.iter().enumerate() {
                let place = &mut places[pass.digit_of(key)];
                moving.put(*place as usize, key, moving.value(tile * TILE + i));
                *place += 1;
            }
        });
    }
}
