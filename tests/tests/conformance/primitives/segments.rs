use isokern::prelude::*;
use isokern_primitives::{Operator, Sum};
use proptest::prelude::*;

use super::{BLOCK_SIZES, Bench, Case, assert_refused, assert_same, cases, config, mix};

/// Composes the maps x ↦ ax + b, which do not commute.
struct Compose;

#[device]
impl Operator<(u32, u32)> for Compose {
    fn identity() -> (u32, u32) {
        (1, 0)
    }

    fn combine(earlier: (u32, u32), later: (u32, u32)) -> (u32, u32) {
        (later.0 * earlier.0, later.0 * earlier.1 + later.1)
    }
}

/// Checks segments, or rows if the offsets are `columns` apart. `case.count` counts those.
fn check(case: Case, offsets: &[u32], columns: Option<usize>) {
    let mut bench = Bench::new(case);
    let items = case.items(|random| (random as u32 | 1, (random >> 32) as u32));
    let (mut scan, mut totals) = (items.clone(), vec![(7, 7); offsets.len() - 1]);
    let (input, mut found_scan, mut found_totals) =
        (bench.upload(&items), bench.upload(&scan), bench.upload(&totals));
    let used = case.count.map_or(usize::MAX, |count| count as usize);
    for (ends, total) in offsets.windows(2).zip(&mut totals).take(used) {
        *total = Compose::identity();
        for item in &mut scan[ends[0] as usize..ends[1] as usize] {
            *total = Compose::combine(*total, *item);
            *item = *total;
        }
    }
    if let Some(columns) = columns {
        bench.call().scan_rows(Compose, &input, columns, &mut found_scan).unwrap();
        bench.call().reduce_rows(Compose, &input, columns, &mut found_totals).unwrap();
    } else {
        let offsets = bench.upload(offsets);
        bench.call().scan_segments(Compose, &input, &offsets, &mut found_scan).unwrap();
        bench.call().reduce_segments(Compose, &input, &offsets, &mut found_totals).unwrap();
    }
    assert_same(&bench.download(&found_scan), &scan);
    assert_same(&bench.download(&found_totals), &totals);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn each_segment_is_folded_in_order(case in cases(), cuts in 1..30u64) {
        let mut offsets = Vec::from_iter((0..cuts).map(|cut| (mix(case.seed ^ cut) % (case.len as u64 + 1)) as u32));
        offsets.sort();
        check(Case { count: case.count.map(|count| count % 32), ..case }, &offsets, None);
    }
}

#[test]
fn each_row_is_folded_in_order() {
    for (columns, block_size) in [1, 256, 257, 3840, 3841, 9000, 5, 700].into_iter().zip(BLOCK_SIZES) {
        check(
            Case::whole(3 * columns, block_size),
            &[0, 1, 2, 3].map(|row| row * columns as u32),
            Some(columns),
        );
    }
    check(Case::whole(0, None), &[0], Some(4));
}

#[test]
fn a_rows_float_sum_has_the_order_of_the_manual() {
    let folded =
        |terms: &[f32], each: usize| Vec::from_iter(terms.chunks(each).map(|it| it.iter().sum::<f32>()));
    for (columns, run) in [(256, 256), (700, 3), (9000, 15)] {
        let items = Case::whole(columns, None).items(|random| (random >> 40) as f32 / 1e3);
        let expected = folded(&folded(&folded(&folded(&items, run), 16), 16), columns);
        for block_size in BLOCK_SIZES {
            let mut bench = Bench::new(Case::whole(columns, block_size));
            let (input, mut total) = (bench.upload(&items), bench.upload(&[0.0]));
            bench.call().reduce_rows(Sum, &input, columns, &mut total).unwrap();
            assert_eq!(bench.download(&total), expected);
        }
    }
}

#[test]
fn cuts_that_do_not_fit_are_errors() {
    let mut bench = Bench::plain();
    let (input, mut one) = (bench.upload(&[1u32; 6]), bench.upload(&[0]));
    assert_refused(bench.call().reduce_rows(Sum, &input, 4, &mut one), "6 items do not make rows of 4");
    assert_refused(bench.call().reduce_rows(Sum, &input, 0, &mut one), "rows of 0");
    assert_refused(bench.call().scan_rows(Sum, &input, 6, &mut one), "must have length 6");
    for (offsets, words) in [([3, 2], "must not descend"), ([3, 7], "passes the end")] {
        let offsets = bench.upload(&offsets);
        bench.call().reduce_segments(Sum, &input, &offsets, &mut one).unwrap();
        assert_refused(bench.stream.wait(), words);
    }
}

#[test]
fn an_operator_carries_what_its_closure_captures() {
    let case = Case::whole(9000, None);
    let mut bench = Bench::new(case);
    let items = case.items(|random| random % 1000 + 1);
    let input = bench.upload(&items);
    for prime in [1009u64, 65_537] {
        let product = isokern_primitives::operator(1, isokern::closure!(|a: u64, b: u64| a * b % prime));
        let scan = |items: &[u64]| {
            let step = |product: &mut u64, item: &u64| {
                *product = *product * item % prime;
                Some(*product)
            };
            Vec::from_iter(items.iter().scan(1, step))
        };
        let (mut whole, mut by_row, mut total) =
            (bench.upload(&items), bench.upload(&items), bench.upload(&[0]));
        bench.call().inclusive_scan(product, &input, &mut whole).unwrap();
        bench.call().scan_rows(product, &input, 3000, &mut by_row).unwrap();
        bench.call().reduce(product, &input, &mut total).unwrap();
        assert_eq!(bench.download(&whole), scan(&items));
        assert_eq!(bench.download(&by_row), Vec::from_iter(items.chunks(3000).flat_map(scan)));
        assert_eq!(bench.download(&total), scan(&items)[8999..]);
    }
}
