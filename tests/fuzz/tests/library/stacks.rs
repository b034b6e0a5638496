//! Random stacks of adaptors, which `build/stacks.rs` writes. Each is driven by random steps, also past its end.

use crate::log::{Digest, Log, note};

on_both_sides! {
    /// Has a `None` after every few items, and ends for good after a few of those.
    pub struct Flicker(pub u64);

    impl Iterator for Flicker {
        type Item = u64;

        fn next(&mut self) -> Option<u64> {
            if self.0 % 16 == 14 {
                return None;
            }
            self.0 += 1;
            if self.0 % 5 == 0 { None } else { Some(self.0) }
        }
    }

    /// Takes one step, and says whether it found an item.
    pub fn from_the_front<I: Iterator<Item: Digest + Copy>>(it: &mut I, kind: u8, count: usize, log: &Log) -> bool {
        let item = if kind % 2 == 0 { it.next() } else { it.nth(count) };
        note(log, item);
        item.is_some()
    }

    pub fn from_both_ends<I: DoubleEndedIterator<Item: Digest + Copy>>(it: &mut I, kind: u8, count: usize, log: &Log) -> bool {
        let item = match kind {
            0..6 => return from_the_front(it, kind, count, log),
            6..9 => it.next_back(),
            _ => it.nth_back(count),
        };
        note(log, item);
        item.is_some()
    }

    pub fn with_its_length<I>(it: &mut I, kind: u8, count: usize, log: &Log) -> bool
    where
        I: DoubleEndedIterator<Item: Digest + Copy> + ExactSizeIterator,
    {
        let found = from_both_ends(it, kind, count, log);
        note(log, it.len());
        found
    }
}

include!(concat!(env!("OUT_DIR"), "/stacks.rs"));
