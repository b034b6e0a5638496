//! A merge sort of each segment, by one warp or, if the segment is long, by one block.
//!
//! Short runs are sorted by counting the keys that precede each key. In each round of merges after that,
//! every thread produces one contiguous part of the output, and finds its inputs by bisection. With one
//! thread this is the ordinary bottom-up merge sort.

use std::marker::PhantomData;

use isokern::Result;
use isokern::prelude::*;

use super::Key;
use super::key::BitField;
use crate::Scratch;
use crate::call::{Call, limited};

const FIRST_RUN: usize = 16;
const LONGEST_FOR_A_WARP: usize = 256;

pub(super) fn sort<K: Key, V: Data>(
    call: &Call,
    scratch: &mut Scratch,
    keys: ViewMut<K>,
    values: ViewMut<V>,
    offsets: View<u32>,
) -> Result<()> {
    let field = BitField::chosen::<K>(&call.key_bits)?;
    let limit = call.limit(&mut scratch.absent)?;
    if offsets.len() < 2 {
        return Ok(());
    }
    let spare = PairsArgs {
        keys: scratch.keys.take(call.stream, keys.len())?,
        values: scratch.values.take(call.stream, keys.len())?,
    };
    let pairs = PairsArgs { keys, values };
    launch!(call.stream, SegmentedSort::<K, V>, call.auto_grid(), (pairs, spare, offsets, limit, field))
        .map(drop)
}

#[derive(Args)]
pub(crate) struct Pairs<'a, K: Key, V: Data> {
    keys: &'a [Scatter<K>],
    values: &'a [Scatter<V>],
}

#[device]
impl<'a, K: Key, V: Data> Pairs<'a, K, V> {
    fn part(&self, start: usize, end: usize) -> Pairs<'a, K, V> {
        Pairs { keys: &self.keys[start..end], values: &self.values[start..end] }
    }

    fn copy(&self, place: usize, from: &Pairs<K, V>, i: usize) {
        self.keys[place].set(from.keys[i].get());
        self.values[place].set(from.values[i].get());
    }
}

/// The threads that sort one segment.
#[device]
#[derive(Clone, Copy)]
struct Team {
    member: usize,
    size: usize,
    is_block: bool,
}

pub(crate) struct SegmentedSort<K, V>(PhantomData<(K, V)>);

#[kernel]
impl<K: Key, V: Data> Kernel for SegmentedSort<K, V> {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(
        t: Thread,
        pairs: Pairs<K, V>,
        spare: Pairs<K, V>,
        offsets: &[u32],
        limit: &[u32],
        field: BitField,
    ) {
        let segments = limited(offsets.len() - 1, limit);
        let sort_if = |segment: usize, team: Team| {
            let (start, end) = (offsets[segment] as usize, offsets[segment + 1] as usize);
            assert!(start <= end, "the offsets of segments must not descend");
            assert!(end <= pairs.keys.len(), "a segment passes the end of the keys");
            if end - start > 1 && (end - start > LONGEST_FOR_A_WARP) == team.is_block {
                sort_segment(t, team, field, &pairs.part(start, end), &spare.part(start, end));
            }
        };

        let (warp, warps) = (t.thread_index() / t.warp_size(), t.block_size().div_ceil(t.warp_size()));
        let lanes = t.warp_size().min(t.block_size() - warp * t.warp_size());
        for batch in t.block_items(segments.div_ceil(warps)) {
            if batch * warps + warp < segments {
                sort_if(batch * warps + warp, Team { member: t.lane(), size: lanes, is_block: false });
            }
        }
        for segment in t.block_items(segments) {
            sort_if(segment, Team { member: t.thread_index(), size: t.block_size(), is_block: true });
        }
    }
}

#[device]
fn sort_segment<K: Key, V: Data>(
    t: Thread,
    team: Team,
    field: BitField,
    pairs: &Pairs<K, V>,
    spare: &Pairs<K, V>,
) {
    let len = pairs.keys.len();
    let mut i = team.member;
    while i < len {
        spare.copy(place_in_run(field, pairs.keys, i), pairs, i);
        i += team.size;
    }
    let share = len.div_ceil(team.size);
    let (start, end) = (team.member * share, len.min((team.member + 1) * share));
    let (mut run, mut in_spare) = (FIRST_RUN, true);
    // Merging a run that is already the whole segment copies it back.
    while run < len || in_spare {
        if team.is_block {
            t.sync()
        } else {
            t.warp_sync()
        }
        let (from, to) = if in_spare { (spare, pairs) } else { (pairs, spare) };
        let mut place = start;
        while place < end {
            place = merge(field, from, to, run, place, end);
        }
        (run, in_spare) = (2 * run, !in_spare);
    }
}

/// Where key `i` goes when its first run is sorted.
#[device]
fn place_in_run<K: Key>(field: BitField, keys: &[Scatter<K>], i: usize) -> usize {
    let (first, own) = (i - i % FIRST_RUN, field.of(keys[i].get()));
    let mut place = first;
    for (k, other) in keys[first..keys.len().min(first + FIRST_RUN)].iter().enumerate() {
        let other = field.of(other.get());
        place += ((other < own) | ((other == own) & (first + k < i))) as usize;
    }
    place
}

/// Fills `to` from `start` on by merging the pair of runs there. Returns where it stopped: at the end of
/// the pair, or at `end`.
#[device]
fn merge<K: Key, V: Data>(
    field: BitField,
    from: &Pairs<K, V>,
    to: &Pairs<K, V>,
    run: usize,
    start: usize,
    end: usize,
) -> usize {
    let key = |i: usize| field.of(from.keys[i].get());
    let first = start & !(2 * run - 1);
    let middle = from.keys.len().min(first + run);
    let last = from.keys.len().min(first + 2 * run);

    // The places before `start` took keys up to `left` from one run and the rest from the other.
    let (mut left, mut bound) = (first.max(start.saturating_sub(last - middle)), middle.min(start));
    while left < bound {
        let probe = (left + bound) / 2;
        if key(probe) <= key(middle + (start - probe) - 1) { left = probe + 1 } else { bound = probe }
    }
    let mut right = middle + (start - left);

    let stop = end.min(last);
    let mut place = start;
    while place < stop && left < middle && right < last {
        let from_left = key(left) <= key(right);
        to.copy(place, from, if from_left { left } else { right });
        left += from_left as usize;
        right += !from_left as usize;
        place += 1;
    }
    let rest = if left < middle { left } else { right };
    for k in 0..stop - place {
        to.copy(place + k, from, rest + k);
    }
    stop
}
