//! `Lanes` and `Mask` give what scalar Rust gives, whatever the number of lanes.

use isokern::prelude::*;

#[test]
fn a_prefetch_changes_nothing_and_takes_any_index() {
    struct Fetch;

    #[kernel]
    impl Kernel for Fetch {
        fn thread(t: Thread, places: &[usize], copies: Out<usize>) {
            for (i, copy) in t.own(copies) {
                prefetch(places, places[i]);
                *copy = places[i];
            }
        }
    }

    let (device, places) = (crate::device(), [0, 3, 4, 1 << 40, usize::MAX]);
    let (stream, mut copies) = (device.stream().unwrap(), device.zeros(places.len()).unwrap());
    launch!(stream, Fetch, Grid::auto(), (&device.upload(&places).unwrap(), &mut copies)).unwrap();
    assert_eq!(stream.download(&copies).unwrap(), places);
}

#[test]
fn columns_keep_each_lanes_struct_apart() {
    #[derive(Clone, Copy, Debug, PartialEq, Data)]
    struct Mixed {
        flag: bool,
        wide: u64,
        value: f32,
    }

    #[device]
    fn changed(it: Mixed) -> Mixed {
        if it.flag {
            Mixed { wide: it.wide << 33, ..it }
        } else {
            Mixed { flag: true, value: -it.value, ..it }
        }
    }

    struct Change;

    #[kernel]
    impl Kernel for Change {
        fn thread(t: Thread, items: &[Scatter<Mixed>]) {
            for group in t.stride(items.len().div_ceil(lanes())) {
                let own = &items[group * lanes()..items.len().min((group + 1) * lanes())];
                let (mut columns, mut bumps) = (Columns::splat(own[0].get()), Lanes::splat(0u64));
                for (lane, item) in own.iter().enumerate() {
                    columns.set(lane, item.get());
                    *bumps.get_mut(lane) += 1 + 7 * lane as u64;
                }
                for lane in 0..lanes() {
                    columns.set(lane, changed(columns.get(lane)));
                }
                columns.update(|lane, old| Mixed { wide: old.wide + bumps.get(lane), ..old });
                for (lane, item) in own.iter().enumerate() {
                    item.set(Mixed { wide: columns.get(lane).wide - 7 * lane as u64, ..columns.get(lane) });
                }
            }
        }
    }

    let items = Vec::from_iter((0..LEN).map(|i| Mixed { flag: i % 3 == 0, wide: i as u64, value: i as f32 }));
    let (stream, mut on_device) =
        (crate::device().stream().unwrap(), crate::device().upload(&items).unwrap());
    launch!(stream, Change, Grid::auto(), (&mut on_device)).unwrap();
    let expected = items.into_iter().map(changed).map(|it| Mixed { wide: it.wide + 1, ..it });
    assert!(stream.download(&on_device).unwrap().into_iter().eq(expected));
}

/// Not a multiple of any number of lanes.
const LEN: usize = 203;

/// Runs `$vector` on lanes of the inputs, and compares each result's bits with `$scalar`.
macro_rules! lanewise {
    ($test:ident, $ty:ident, $inputs:expr, |$a:ident, $b:ident| $($vector:expr => $scalar:expr,)*) => {
        #[test]
        fn $test() {
            struct Apply;

            #[kernel]
            impl Kernel for Apply {
                fn thread(t: Thread, left: &[$ty], right: &[$ty], results: &[Scatter<$ty>]) {
                    for group in t.stride(LEN.div_ceil(lanes())) {
                        let start = group * lanes();
                        let ($a, $b) = (Lanes::load(left, start, 1 as $ty), Lanes::load(right, start, 1 as $ty));
                        for (row, result) in [$($vector),*].iter().enumerate() {
                            result.store(&results[row * LEN..(row + 1) * LEN], start);
                        }
                    }
                }
            }

            let values = $inputs;
            let left: Vec<$ty> = (0..LEN).map(|i| values[i % values.len()]).collect();
            let right: Vec<$ty> = (0..LEN).map(|i| values[i / values.len() % values.len()]).collect();
            let names = [$(stringify!($vector)),*];
            let (device, stream) = (crate::device(), crate::device().stream().unwrap());
            let inputs = (device.upload(&left).unwrap(), device.upload(&right).unwrap());
            let mut results = device.zeros::<$ty>(names.len() * LEN).unwrap();
            launch!(stream, Apply, Grid::auto(), (&inputs.0, &inputs.1, &mut results)).unwrap();
            let results = stream.download(&results).unwrap();
            for (i, ($a, $b)) in left.into_iter().zip(right).enumerate() {
                for (row, expected) in [$($scalar),*].into_iter().enumerate() {
                    // The text tells -0.0 from 0.0, and is the same for all NaNs.
                    let found = results[row * LEN + i];
                    assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{} of {}, {}", names[row], $a, $b);
                }
            }
        }
    };
}

macro_rules! floats {
    ($test:ident, $ty:ident) => {
        lanewise! {
            $test, $ty, [0.0, -0.0, 0.1, -7.3, 1e-40, 3e38, 2.5, $ty::INFINITY, $ty::NAN], |a, b|
            (a + b) * a - b / a => (a + b) * a - b / a,
            (2.0 - a) * 0.3 + 1.0 / b => (2.0 - a) * 0.3 + 1.0 / b,
            { let mut c = a; c += b; c *= 3.0; c -= a; c /= b; c } => ((a + b) * 3.0 - a) / b,
            a.mul_add(b, -(a * b)) => a.mul_add(b, -(a * b)),
            a.abs().sqrt() + b.floor() => a.abs().sqrt() + b.floor(),
            a.copysign(b) => a.copysign(if b.is_nan() { 1.0 } else { b }),
            a.min(b) => if b < a || a.is_nan() { b } else { a },
            a.max(b) => if b > a || a.is_nan() { b } else { a },
            a.lt(b).select(a, b) => if a < b { a } else { b },
            (a.le(b) ^ a.ge(b)).select(a, -b) => if (a <= b) ^ (a >= b) { a } else { -b },
            (a.gt(b) | a.eq(b)).select(a, -b) => if a >= b { a } else { -b },
            (a.ne(b) & !a.lt(b)).select(a, -b) => if a.partial_cmp(&b).is_none_or(|order| order.is_gt()) { a } else { -b },
            a.map(|x| x as i32).zip_map(b, |n, y| n as $ty * y) => a as i32 as $ty * b,
        }
    };
}

floats!(single_precision_lanes_equal_scalars, f32);
floats!(double_precision_lanes_equal_scalars, f64);

lanewise! {
    integer_lanes_wrap_like_scalars, i32, [0, 1, -1, 7, 33, -1000, i32::MAX, i32::MIN], |a, b|
    (a + b) * a - b => a.wrapping_add(b).wrapping_mul(a).wrapping_sub(b),
    a / ((b & 255) + 1) => a / ((b & 255) + 1),
    (a << b) ^ (a >> 3) => a.wrapping_shl(b as u32) ^ (a >> 3),
    !a | -b => !a | b.wrapping_neg(),
    a.abs().max(b).min(Lanes::splat(100) + Lanes::default()) => a.wrapping_abs().max(b).min(100),
    a.lt(b).select(a, b) => a.min(b),
}

/// Counts the steps of the Collatz map to reach 1, which differ from lane to lane.
struct Collatz;

#[kernel]
impl Kernel for Collatz {
    fn thread(t: Thread, steps: &[Scatter<u32>]) {
        for group in t.stride(steps.len().div_ceil(lanes())) {
            let one = Lanes::splat(1u32);
            let mut n = Lanes::from_fn(|lane| (group * lanes() + lane + 1) as u32);
            let (mut taken, mut active) = (Lanes::splat(0u32), n.ne(one));
            while active.any() {
                n = (n & 1).eq(one).select(n * 3 + 1, n >> 1);
                taken = active.select(taken + 1, taken);
                active &= n.ne(one);
            }
            assert!((!active).all());
            taken.store(steps, group * lanes());
        }
    }
}

#[test]
fn a_masked_loop_runs_until_every_lane_is_done() {
    let (stream, mut steps) = (crate::device().stream().unwrap(), crate::device().zeros::<u32>(LEN).unwrap());
    launch!(stream, Collatz, Grid::auto(), (&mut steps)).unwrap();
    let next = |&n: &usize| (n != 1).then_some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
    let expected: Vec<u32> =
        (1..=LEN).map(|n| std::iter::successors(Some(n), next).count() as u32 - 1).collect();
    assert_eq!(stream.download(&steps).unwrap(), expected);
}

/// Looks up each index, and negates every third result through single lanes.
struct Gather;

#[kernel]
impl Kernel for Gather {
    fn thread(t: Thread, table: &[f32], indices: &[u32], results: &[Scatter<f32>]) {
        for group in t.stride(indices.len().div_ceil(lanes())) {
            let start = group * lanes();
            let mut found = Lanes::gather(table, Lanes::load(indices, start, 0));
            let mut third = Mask::splat(false);
            for lane in 0..lanes() {
                third.set(lane, (start + lane).is_multiple_of(3));
                if third.get(lane) {
                    found.set(lane, -found.get(lane));
                }
            }
            found.store(results, start);
        }
    }
}

fn gather(table: &[f32], indices: &[u32]) -> isokern::Result<Vec<f32>> {
    let (device, stream) = (crate::device(), crate::device().stream()?);
    let mut results = device.zeros::<f32>(indices.len())?;
    launch!(stream, Gather, Grid::auto(), (&device.upload(table)?, &device.upload(indices)?, &mut results))?;
    stream.download(&results)
}

#[test]
fn gathers_and_single_lanes_reach_the_right_items() {
    let table: Vec<f32> = (0..50).map(|i| i as f32 + 0.5).collect();
    let indices: Vec<u32> = (0..LEN as u32).map(|i| i * 7 % 50).collect();
    let expected =
        indices.iter().enumerate().map(|(i, &at)| table[at as usize] * if i % 3 == 0 { -1.0 } else { 1.0 });
    assert_eq!(gather(&table, &indices).unwrap(), expected.collect::<Vec<_>>());
}

#[test]
fn a_gather_out_of_range_is_an_error_at_its_caller() {
    let message = gather(&[1.0; 5], &[0, 1, 77, 2]).unwrap_err().to_string();
    assert!(message.contains("77") && message.contains("conformance"), "{message}");
}
