//! Closures as launches, and as kernels' arguments.

use isokern::prelude::*;
use isokern::{Function, Real, Result, closure, for_each, map, reduce, sum};

use super::{assert_error, stream, upload};

#[derive(Clone, Copy, Data)]
struct Line {
    slope: f32,
    offset: f32,
}

#[test]
fn a_closure_runs_on_each_index_with_what_it_captures() -> Result<()> {
    let stream = stream();
    let (mut x, mut r) = (upload([1.0; 4]), upload([10, 20, 30, 40]));
    let p = upload([1.0, 2.0, 3.0, 4.0, 5.0]);
    for slope in [1.0, 2.0] {
        let line = Line { slope, offset: 0.5 };
        let wraps = u32::MAX;
        for_each!(
            stream,
            |x: &mut f32, r: &mut u32, p: f32, at: usize| {
                let slope = line.slope;
                *x += slope * p + line.offset;
                *r += wraps * at as u32;
            },
            (&mut x, &mut r, p.slice(1..)?, 5..9)
        )?;
    }
    assert_eq!(
        (stream.download(&x)?, stream.download(&r)?),
        (vec![8.0, 11.0, 14.0, 17.0], vec![0, 8, 16, 24])
    );
    assert_error(for_each!(stream, |_: f32, _: f32| {}, (&x, &p)), "the lengths [4, 5]");
    assert_error(sum!(stream, |r: u32| 1 / r, (&r)), "by zero");
    Ok(())
}

#[test]
fn a_macros_variable_is_captured_apart_from_its_callers() -> Result<()> {
    macro_rules! shifted {
        ($stream:expr, $values:expr, $shift:expr) => {{
            let shift = 100;
            map!($stream, |x: i32| x + shift + $shift, ($values))
        }};
    }
    let (stream, shift) = (stream(), 10);
    assert_eq!(stream.download(&shifted!(stream, &upload([1]), shift)?)?, [111]);
    Ok(())
}

fn scaled<T: Real>(stream: &Stream, values: &Buffer<T>, factor: T) -> Result<Buffer<T>> {
    map!(stream, |value: T| -> T { (factor * value).abs() }, (values))
}

#[kernel]
fn tabulate<F: Function<(f32,), Output = f32>>(t: Thread, f: F, table: Out<f32>) {
    for (at, value) in t.own(table) {
        *value = f.call((at as f32,));
    }
}

fn table_of<F: Function<(f32,), Output = f32>>(f: F) -> Result<Vec<f32>> {
    let (stream, mut table) = (stream(), upload([0.0; 3]));
    launch!(stream, tabulate<F>, Grid::auto(), (f, &mut table))?;
    stream.download(&table)
}

#[test]
fn closures_are_values_also_in_generic_code() -> Result<()> {
    let stream = stream();
    assert_eq!(stream.download(&scaled(&stream, &upload([1.0, -2.0]), -3.0f64)?)?, [3.0, 6.0]);
    let offset = 1.0f32;
    let inner = closure!(|x: f32| x + offset);
    assert_eq!(table_of(closure!(|x: f32| inner.call((x,)).powi(2)))?, [1.0, 4.0, 9.0]);
    assert_eq!(inner.call((2.0,)), 3.0);
    Ok(())
}

/// The order that the manual gives.
fn by_halves(mut terms: Vec<f32>) -> f32 {
    while terms.len() > 1 {
        let upper = terms.split_off(terms.len().div_ceil(2));
        terms.iter_mut().zip(upper).for_each(|(lower, upper)| *lower += upper);
    }
    terms.pop().unwrap_or(0.0)
}

#[test]
fn a_sum_has_one_order_with_any_block() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(2);
    for len in [0, 1, 255, 257, 8192, 20_001] {
        let terms = Vec::from_iter((0..len).map(|_| rng.f32() - 0.3));
        let column =
            |tile: &[f32], at| tile.iter().skip(at).step_by(256).fold(0.0, |sum, term| sum + 3.0 * term);
        let tiles = terms.chunks(8192).map(|tile| by_halves((0..256).map(|at| column(tile, at)).collect()));
        let expected = by_halves(tiles.collect());
        let terms = upload(terms);
        for stream in [stream(), crate::device().with_block_size(48).stream()?] {
            assert_eq!(sum!(stream, |term: f32| 3.0 * term, (&terms))?, expected, "{len}");
        }
    }
    Ok(())
}

#[test]
fn a_reduction_takes_any_operator_and_may_change_its_columns() -> Result<()> {
    let stream = stream();
    let mut values = upload((0..9000).map(|at| at * 7 % 8191));
    let modulus = 1000;
    let best = reduce!(
        stream,
        (0, 0),
        |a: (u32, usize), b: (u32, usize)| if (a.0 % modulus, a.1) < (b.0 % modulus, b.1) { b } else { a },
        |value: &mut u32, at: usize| (std::mem::take(value), at),
        (&mut values, 0..9000)
    )?;
    let expected = (0..9000).map(|at| (at as u32 * 7 % 8191, at)).max_by_key(|it| (it.0 % modulus, it.1));
    assert_eq!(Some(best), expected);
    assert_eq!(stream.download(&values)?, [0; 9000]);
    Ok(())
}
