//! What both kernels for a pass of the radix sort are given, and how a tile learns where its keys go.

use isokern::prelude::*;

use super::Key;
use super::key::BitField;

pub(super) const DIGIT_BITS: usize = 8;
pub(super) const DIGITS: usize = 1 << DIGIT_BITS;
/// The most earlier tiles whose entries are loaded together. Hundreds of tiles are under way at once on a GPU, so the
/// nearest that knows its place is some way back.
pub(super) const LOOK_BACK: usize = 2;

/// Where a launch reads and writes. Without values, both of their views are empty.
#[derive(Args)]
pub(crate) struct Moving<'a, K: Key, V: Data> {
    pub(super) keys: &'a [K],
    pub(super) values: &'a [V],
    pub(super) keys_out: &'a [Scatter<K>],
    pub(super) values_out: &'a [Scatter<V>],
}

#[device]
impl<K: Key, V: Data> Moving<'_, K, V> {
    pub(super) fn value(&self, i: usize) -> Option<V> {
        if i < self.values.len() { Some(self.values[i]) } else { None }
    }

    pub(super) fn put(&self, place: usize, key: K, value: Option<V>) {
        self.keys_out[place].set(key);
        if let Some(value) = value {
            self.values_out[place].set(value);
        }
    }
}

#[derive(Args)]
pub(crate) struct Pass<'a> {
    pub(super) number: u32,
    pub(super) digit: BitField,
    pub(super) tickets: &'a [Atomic<u64>],
    /// How many keys have each digit.
    pub(super) totals: &'a [u64],
    /// For each tile and digit, a stamp in the upper half and a count in the lower. Stamps rise from pass
    /// to pass, so this is cleared only once. [`LOOK_BACK`] rows that stay empty come first.
    pub(super) progress: &'a [Atomic<u64>],
}

#[device]
impl Pass<'_> {
    pub(super) fn digit_of<K: Key>(&self, key: K) -> usize {
        self.digit.of(key) as usize % DIGITS
    }

    fn entry(&self, tile: usize, digit: usize) -> &Atomic<u64> {
        &self.progress[(LOOK_BACK + tile) * DIGITS + digit]
    }

    /// The stamp on the number of keys in the tile itself.
    fn own_stamp(&self) -> u64 {
        (2 * self.number as u64 + 1) << 32
    }

    /// The stamp on the place where the next tile's keys go.
    fn end_stamp(&self) -> u64 {
        (2 * self.number as u64 + 2) << 32
    }

    /// Lets later tiles look past this one before it knows its own place. Tile 0 has nothing behind it.
    pub(super) fn publish_count(&self, tile: usize, digit: usize, count: u32) {
        if tile > 0 {
            self.entry(tile, digit).set(self.own_stamp() | count as u64);
        }
    }

    /// Where the tile's `count` keys with this digit go. `first_place` is the answer for tile 0. The entries of
    /// `AT_ONCE` earlier tiles are loaded together.
    pub(super) fn find_place<const AT_ONCE: usize>(
        &self,
        first_place: u32,
        tile: usize,
        digit: usize,
        count: u32,
    ) -> u32 {
        let (mut place, mut earlier) = (if tile == 0 { first_place } else { 0 }, tile as u32);
        while earlier > 0 {
            let window = &self.progress[(LOOK_BACK + earlier as usize - AT_ONCE) * DIGITS + digit..];
            let window = &window[..(AT_ONCE - 1) * DIGITS + 1];
            let entry = |back: usize| &window[(AT_ONCE - 1 - back) * DIGITS];
            let mut seen: [u64; AT_ONCE] = core::array::from_fn(|back| entry(back).get());
            while seen[0] < self.own_stamp() {
                seen[0] = entry(0).load_acquire();
            }
            for back in 0..AT_ONCE {
                if earlier == 0 || seen[back] < self.own_stamp() {
                    break;
                }
                place += seen[back] as u32;
                earlier = if seen[back] >= self.end_stamp() { 0 } else { earlier - 1 };
            }
        }
        self.entry(tile, digit).set(self.end_stamp() | (place + count) as u64);
        place
    }
}
