use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use isokern::prelude::*;
use isokern_primitives::Key;
use proptest::prelude::*;

use super::{BLOCK_SIZES, Bench, Case, assert_refused, assert_same, cases, config, mix};

/// Sorts by row, and then by falling charge.
#[derive(Clone, Copy, Data)]
struct Peak {
    row: u8,
    charge: u16,
}

#[device]
impl Key for Peak {
    const KEY_BITS: u32 = 24;

    fn ordered_bits(self) -> u64 {
        ((self.row as u64) << 16) | !self.charge as u64
    }
}

/// Checks where each key came from, which shows stability, and that the keys moved likewise.
fn check_moves<K: Key>(keys: &[K], found: &[K], sources: &[u32], expected: &[u32]) {
    assert_same(sources, expected);
    let moved: Vec<u64> = expected.iter().map(|&i| keys[i as usize].ordered_bits()).collect();
    assert_same(&found.iter().map(|key| key.ordered_bits()).collect::<Vec<_>>(), &moved);
}

fn check_sort<K: Key>(case: Case, keys: &[K], bits: Range<u32>, compare: impl Fn(&K, &K) -> Ordering) {
    let mut bench = Bench::new(case);
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();
    let (mut sorted, mut sources, mut alone) = (bench.upload(keys), bench.upload(&order), bench.upload(keys));
    bench.call().key_bits(bits.clone()).sort_by_key(&mut sorted, &mut sources).unwrap();
    bench.call().key_bits(bits).sort(&mut alone).unwrap();
    order[..case.used()].sort_by(|&a, &b| compare(&keys[a as usize], &keys[b as usize]));
    check_moves(keys, &bench.download(&sorted), &bench.download(&sources), &order);
    check_moves(keys, &bench.download(&alone), &order, &order);
}

/// `case` describes the segments, which start after three items and leave two over.
fn check_segmented<K: Key>(
    case: Case,
    lengths: &[u32],
    key: impl Fn(u64) -> K,
    bits: Range<u32>,
    compare: impl Fn(&K, &K) -> Ordering,
) {
    let mut offsets = vec![3];
    lengths.iter().for_each(|length| offsets.push(offsets.last().unwrap() + length));
    let keys = Case { len: offsets[lengths.len()] as usize + 2, ..case }.items(key);
    let mut order: Vec<u32> = (0..keys.len() as u32).collect();

    let mut bench = Bench::new(case);
    let (mut sorted, mut sources, bounds) =
        (bench.upload(&keys), bench.upload(&order), bench.upload(&offsets));
    bench.call().key_bits(bits).segmented_sort_by_key(&mut sorted, &mut sources, &bounds).unwrap();
    for ends in offsets.windows(2).take(case.used()) {
        let segment = &mut order[ends[0] as usize..ends[1] as usize];
        segment.sort_by(|&a, &b| compare(&keys[a as usize], &keys[b as usize]));
    }
    check_moves(&keys, &bench.download(&sorted), &bench.download(&sources), &order);
}

fn awkward_float(random: u64) -> f32 {
    let special =
        [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN, f32::from_bits(0xff80_0001)];
    special.get(random as usize % 32).copied().unwrap_or(f32::from_bits((random >> 32) as u32))
}

fn nan_last(a: f64, b: f64) -> Ordering {
    if a.is_nan() || b.is_nan() { a.is_nan().cmp(&b.is_nan()) } else { a.total_cmp(&b) }
}

fn segment_lengths() -> impl Strategy<Value = Vec<u32>> {
    let length = prop_oneof![4 => 0..4u32, 6 => 0..70u32, 2 => 254..259u32, 1 => 0..3000u32];
    proptest::collection::vec(length, 0..40)
}

/// The same options for `len` segments.
fn for_segments(case: Case, len: usize) -> Case {
    Case { len, count: case.count.map(|count| count % (len as u32 + 3)), ..case }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn unsigned_keys_sort_stably(case in cases(), mask in prop_oneof![Just(0), Just(0x0101), any::<u32>()]) {
        check_sort(case, &case.items(|random| random as u32 & mask), 0..32, u32::cmp);
    }

    #[test]
    fn signed_keys_sort_stably(case in cases()) {
        check_sort(case, &case.items(|random| random as i8), 0..8, i8::cmp);
        check_sort(case, &case.items(|random| random as i64 >> (random % 64)), 0..64, i64::cmp);
    }

    #[test]
    fn float_keys_put_nan_last(case in cases()) {
        check_sort(case, &case.items(awkward_float), 0..32, |&a, &b| nan_last(a.into(), b.into()));
    }

    #[test]
    fn only_the_chosen_bits_count(case in cases(), start in 0..40u32, width in 0..=24u32) {
        let field = |key: &u64| (key >> start) % (1 << width);
        check_sort(case, &case.items(|random| random), start..start + width, |a, b| field(a).cmp(&field(b)));
    }

    #[test]
    fn users_define_keys(case in cases()) {
        let peaks = case.items(|random| Peak { row: random as u8 % 5, charge: (random >> 32) as u16 });
        let rank = |peak: &Peak| (peak.row, Reverse(peak.charge));
        check_sort(case, &peaks, 0..24, |a, b| rank(a).cmp(&rank(b)));
    }

    #[test]
    fn segments_sort_stably(case in cases(), lengths in segment_lengths(), start in 0..32u32) {
        let case = for_segments(case, lengths.len());
        check_segmented(case, &lengths, |random| random as u32, start..32, |a, b| (a >> start).cmp(&(b >> start)));
    }

    #[test]
    fn segments_of_floats_put_nan_last(case in cases(), lengths in segment_lengths()) {
        let case = for_segments(case, lengths.len());
        check_segmented(case, &lengths, |random| f64::from(awkward_float(random)), 0..64, |&a, &b| nan_last(a, b));
    }
}

#[test]
fn many_tiles_sort_at_every_block_size() {
    for block_size in BLOCK_SIZES {
        let case = Case::whole(140_000, block_size);
        check_sort(case, &case.items(|random| random as u16), 0..16, u16::cmp);
    }
}

/// With more than four tiles for each processor, a tile takes two rounds. The last ends in either, or between them.
#[test]
fn deep_tiles_sort_wherever_the_input_ends() {
    const ROUND: usize = 4096;
    let whole = 4 * crate::device().info().processors * ROUND;
    for rest in [1, ROUND, ROUND + 1, 2 * ROUND] {
        let case = Case { count: Some((whole + rest) as u32), ..Case::whole(whole + 2 * ROUND, None) };
        check_sort(case, &case.items(|random| random as u32), 3..11, |a, b| {
            ((a >> 3) as u8).cmp(&((b >> 3) as u8))
        });
    }
    let case = Case::whole(whole + 77, None);
    check_sort(case, &case.items(|random| random % 700), 0..16, u64::cmp);

    let (mut bench, keys) = (Bench::new(case), case.items(|random| random as u8));
    let mut wide =
        Vec::from_iter(keys.iter().zip(0..).map(|(&key, index)| [u32::from(key), index, 0, 0, !index]));
    let (mut sorted, mut values) = (bench.upload(&keys), bench.upload(&wide));
    bench.call().sort_by_key(&mut sorted, &mut values).unwrap();
    wide.sort_unstable();
    assert_same(&bench.download(&values), &wide);
}

#[test]
fn many_short_segments_sort() {
    let lengths: Vec<u32> = (0..20_000).map(|i| mix(i) as u32 % 6).collect();
    check_segmented(Case::whole(lengths.len(), None), &lengths, |random| random as u32, 0..32, u32::cmp);
}

#[test]
fn all_bits_count_by_default_and_nans_keep_theirs() {
    let mut bench = Bench::plain();
    let bits = [0xfff8_0000_0000_0007, 1 << 62, 0x7ff8_0000_0000_0001, 1, 1 << 63, 0];
    let mut keys = bench.upload(&bits.map(f64::from_bits));
    bench.call().sort(&mut keys).unwrap();
    let sorted: Vec<u64> = bench.download(&keys).into_iter().map(f64::to_bits).collect();
    assert_eq!(sorted, [4, 5, 3, 1, 0, 2].map(|i| bits[i]));
}

#[test]
fn wrong_lengths_and_bits_are_refused() {
    let mut bench = Bench::plain();
    let (mut keys, mut values) = (bench.upload(&[1u16; 3]), bench.upload(&[0u32; 2]));
    assert_refused(bench.call().sort_by_key(&mut keys, &mut values), "values has length 2");
    assert_refused(bench.call().key_bits(4..17).sort(&mut keys), "4..17 are not within the 0..16 of `u16`");
}

#[test]
fn bad_offsets_are_an_error() {
    for (offsets, words) in [([0u32, 3, 2], "must not descend"), ([0, 2, 5], "passes the end")] {
        let mut bench = Bench::plain();
        let (mut keys, mut values) = (bench.upload(&[1u32; 4]), bench.upload(&[0u32; 4]));
        let offsets = bench.upload(&offsets);
        let queued = bench.call().segmented_sort_by_key(&mut keys, &mut values, &offsets);
        assert_refused(queued.and_then(|()| bench.stream.wait()), words);
    }
}
