use std::fmt::Debug;

use isokern::prelude::*;
use isokern_primitives::{Max, Min, Operator, Sum};
use proptest::prelude::*;

use super::{BLOCK_SIZES, Bench, Case, assert_refused, assert_same, cases, config, mix};

/// The map x ↦ scale · x + shift, in `N` independent copies.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Affine<const N: usize> {
    scale: [u64; N],
    shift: [u64; N],
}

/// Associative, but not commutative.
#[derive(Clone, Copy)]
struct Compose;

#[device]
impl<const N: usize> Operator<Affine<N>> for Compose {
    fn identity() -> Affine<N> {
        Affine { scale: [1; N], shift: [0; N] }
    }

    fn combine(earlier: Affine<N>, later: Affine<N>) -> Affine<N> {
        Affine {
            scale: core::array::from_fn(|k| later.scale[k] * earlier.scale[k]),
            shift: core::array::from_fn(|k| later.scale[k] * earlier.shift[k] + later.shift[k]),
        }
    }
}

/// One such map in the most bytes that a scan takes, which makes its tiles the shortest.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[repr(align(64))]
struct Wide(u32, u32);

#[device]
impl Operator<Wide> for Compose {
    fn identity() -> Wide {
        Wide(1, 0)
    }

    fn combine(earlier: Wide, later: Wide) -> Wide {
        Wide(later.0 * earlier.0, later.0 * earlier.1 + later.1)
    }
}

fn affine<const N: usize>(random: u64) -> Affine<N> {
    Affine { scale: [random | 1; N], shift: [mix(random); N] }
}

/// Checks every form of scan, and the reduction, for an operator whose grouping does not matter.
fn check_exact<T: Data + PartialEq + Debug, O: Operator<T> + Copy>(case: Case, operator: O, items: Vec<T>) {
    let mut bench = Bench::new(case);
    let (mut inclusive, mut exclusive, mut total) = (items.clone(), items.clone(), O::identity());
    for i in 0..case.used() {
        exclusive[i] = total;
        total = O::combine(total, items[i]);
        inclusive[i] = total;
    }
    let (input, mut output) = (bench.upload(&items), bench.upload(&items));
    let mut totals = bench.stream.device().zeros::<T>(2).unwrap();

    bench.call().exclusive_scan(operator, &input, &mut output).unwrap();
    assert_same(&bench.download(&output), &exclusive);
    bench.call().inclusive_scan(operator, &input, &mut output).unwrap();
    assert_same(&bench.download(&output), &inclusive);
    bench
        .call()
        .exclusive_scan_with_total(operator, &input, &mut output, totals.slice_mut(0..1).unwrap())
        .unwrap();
    assert_same(&bench.download(&output), &exclusive);
    bench.call().reduce(operator, &input, totals.slice_mut(1..2).unwrap()).unwrap();
    assert_same(&bench.download(&totals), &[total, total]);
}

fn sum(values: &[f32]) -> f32 {
    values.iter().fold(0.0, |sum, value| sum + value)
}

/// The inclusive scan and the total, in the order that `docs/primitives.md` gives.
fn documented_sums(items: &[f32]) -> (Vec<f32>, f32) {
    let totals = |values: &[f32], width| values.chunks(width).map(sum).collect::<Vec<_>>();
    let left_siblings = |values: &[f32], i: usize, width| sum(&values[i - i % width..i]);
    let runs = totals(items, 15);
    let groups = totals(&runs, 16);
    let mut levels = vec![totals(&groups, 16)];
    while levels.len() < 5 {
        levels.push(totals(levels.last().unwrap(), 32));
    }
    let before_tile = |tile: usize| {
        (0..5).fold(0.0, |below, level| left_siblings(&levels[level], tile >> (5 * level), 32) + below)
    };
    let mut scan = Vec::new();
    for (run, items) in items.chunks(15).enumerate() {
        let within_tile = left_siblings(&groups, run / 16, 16) + left_siblings(&runs, run, 16);
        let mut running = before_tile(run / 256) + within_tile;
        for item in items {
            running += item;
            scan.push(running);
        }
    }
    let total = levels[0].last().map_or(0.0, |last| before_tile(levels[0].len() - 1) + last);
    (scan, total)
}

fn check_float_order(case: Case) {
    let mut bench = Bench::new(case);
    let items = case.items(|random| (random as i32) as f32 / (1 + (random >> 50)) as f32);
    let (input, mut output, mut total) =
        (bench.upload(&items), bench.upload(&items), bench.upload(&[1.0f32]));
    bench.call().inclusive_scan(Sum, &input, &mut output).unwrap();
    bench.call().reduce(Sum, &input, &mut total).unwrap();
    let (scan, expected_total) = documented_sums(&items[..case.used()]);
    assert_same(&bench.download(&output)[..case.used()], &scan);
    assert_same(&bench.download(&total), &[expected_total]);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn integer_sums_wrap(case in cases()) {
        check_exact(case, Sum, case.items(|random| random as u32));
    }

    #[test]
    fn extremes_are_found(case in cases()) {
        check_exact(case, Min, case.items(|random| random as i16));
        check_exact(case, Max, case.items(|random| -(random as f64)));
    }

    #[test]
    fn a_users_operator_need_not_commute(case in cases()) {
        check_exact(case, Compose, case.items(affine::<1>));
    }

    #[test]
    fn float_sums_have_the_documented_order(case in cases()) {
        check_float_order(case);
    }

    #[test]
    fn offsets_bound_the_segments(case in cases()) {
        let mut bench = Bench::new(case);
        let counts = case.items(|random| random as u32 % 100);
        let mut expected = vec![u32::MAX; case.len + 1];
        let (input, mut offsets) = (bench.upload(&counts), bench.upload(&expected));
        bench.call().offsets(&input, &mut offsets).unwrap();
        expected[0] = 0;
        for i in 0..case.used() {
            expected[i + 1] = expected[i] + counts[i];
        }
        assert_same(&bench.download(&offsets), &expected);
    }
}

#[test]
fn float_sums_keep_their_order_over_many_tiles() {
    for block_size in BLOCK_SIZES {
        check_float_order(Case::whole(3840 * 67 + 5, block_size));
    }
}

#[test]
fn the_largest_elements_reach_the_third_level_of_the_tree() {
    let case = Case::whole(256 * 1059, None);
    let (mut bench, items) =
        (Bench::new(case), case.items(|random| Wide(random as u32 | 1, mix(random) as u32)));
    let (input, mut output) = (bench.upload(&items), bench.upload(&items));
    bench.call().inclusive_scan(Compose, &input, &mut output).unwrap();
    let step = |total: &mut Wide, &item| {
        *total = Compose::combine(*total, item);
        Some(*total)
    };
    assert_same(&bench.download(&output), &items.iter().scan(Compose::identity(), step).collect::<Vec<_>>());
}

#[test]
fn extremes_ignore_nan() {
    let mut bench = Bench::plain();
    let (input, mut result) = (bench.upload(&[f32::NAN, 2.0, -1.0, f32::NAN]), bench.upload(&[0.0f32]));
    bench.call().reduce(Min, &input, &mut result).unwrap();
    assert_eq!(bench.download(&result), [-1.0]);
}

#[test]
fn wrong_lengths_and_oversized_elements_are_refused() {
    let mut bench = Bench::plain();
    let (input, mut output) = (bench.upload(&[1u32; 3]), bench.upload(&[0u32; 2]));
    assert_refused(
        bench.call().inclusive_scan(Sum, &input, &mut output),
        "has length 2, but must have length 3",
    );
    assert_refused(bench.call().offsets(&input, &mut output), "must have length 4");
    assert_refused(bench.call().reduce(Sum, &input, &mut output), "must have length 1");
    let (input, mut result) = (bench.upload(&[affine::<5>(1)]), bench.upload(&[affine::<5>(1)]));
    assert_refused(bench.call().reduce(Compose, &input, &mut result), "takes 80 bytes");
}
