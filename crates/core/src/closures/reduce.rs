//! A closure's results for each index, combined in one pass and in a fixed order.
//!
//! The indices are cut into tiles of [`ROWS`] rows of [`WIDTH`]. Each column of a tile is combined from its first row on,
//! and then the columns' halves with each other. The host combines the tiles in the same way, by halves.

#![allow(clippy::needless_range_loop, reason = "GPUs unroll loops over ranges, but not all others")]

use std::cell::Cell;

use super::columns::Kind;
use super::each::ItemsOf;
use super::{Columns, Function, Items};
use crate::kernel::owned::Owned;
use crate::{BlockSize, Data, Grid, Result, Scatter, Stream, Thread, kernel, launch};

const WIDTH: usize = 256;
const ROWS: usize = 32;
const TILE: usize = WIDTH * ROWS;

#[kernel(crate = crate, block = BlockSize::preferred(WIDTH))]
fn reduce_tiles<K: Kind, F, Op, R: Data>(
    t: Thread<[Cell<R>; WIDTH]>,
    f: F,
    columns: K::Param<'_>,
    identity: R,
    op: Op,
    totals: &[Scatter<R>],
) where
    F: for<'a> Function<ItemsOf<'a, K>, Output = R>,
    Op: Function<(R, R), Output = R>,
{
    let len = columns.region().0;
    let parts = t.shared();
    for tile in t.block_items(totals.len()) {
        let start = tile * TILE;
        let count = TILE.min(len - start);
        let combine = |part: R, at: usize| op.call((part, f.call(columns.item(start + at))));
        if t.block_size() == 1 {
            // A row at a time, which is vector code.
            let mut row = [identity; WIDTH];
            for first in (0..count).step_by(WIDTH) {
                for column in 0..WIDTH.min(count - first) {
                    row[column] = combine(row[column], first + column);
                }
            }
            for column in 0..WIDTH {
                parts[column].set(row[column]);
            }
        } else {
            for column in t.block_stride(WIDTH) {
                let mut part = identity;
                #[unroll(8)]
                for row in 0..(count + WIDTH - 1 - column) / WIDTH {
                    part = combine(part, row * WIDTH + column);
                }
                parts[column].set(part);
            }
        }
        for step in 1..WIDTH.ilog2() + 1 {
            t.sync();
            let half = WIDTH >> step;
            for column in t.block_stride(half) {
                parts[column].set(op.call((parts[column].get(), parts[column + half].get())));
            }
        }
        if t.thread_index() == 0 {
            totals[tile].set(parts[0].get());
        }
        t.sync();
    }
}

/// What [`reduce!`](crate::reduce) calls, for closures that have been made before.
#[track_caller]
pub fn reduce<C: Columns, F, Op, R: Data>(stream: &Stream, identity: R, op: Op, f: F, columns: C) -> Result<R>
where
    F: for<'a> Function<Items<'a, C>, Output = R>,
    Op: Function<(R, R), Output = R>,
{
    let (columns, len) = columns.__argument()?;
    let mut totals = stream.device().alloc(len.div_ceil(TILE))?;
    launch!(stream, reduce_tiles<C::Kind, F, Op, R>, Grid::auto(), (f, columns, identity, op, &mut totals))?;
    let mut totals = stream.download(&totals)?;
    while totals.len() > 1 {
        let upper = totals.split_off(totals.len().div_ceil(2));
        totals.iter_mut().zip(upper).for_each(|(lower, upper)| *lower = op.call((*lower, upper)));
    }
    Ok(totals.pop().unwrap_or(identity))
}

/// Combines what a [`closure!`](crate::closure) gives for each index of some [columns](crate::closures::Columns), and
/// waits for the result: `reduce!(stream, 0.0, |a: f32, b: f32| a.max(b), |x: f32| x.abs(), (&x))`.
///
/// The order is fixed, so every backend gives the same bits. It is not that of the indices.
#[macro_export]
macro_rules! reduce {
    ($stream:expr, $identity:expr, $op:expr, $closure:expr, ($($column:expr),+ $(,)?) $(,)?) => {
        $crate::closures::reduce(&$stream, $identity, $crate::closure!($op), $crate::closure!($closure), ($($column,)+))
    };
}

/// The same for a sum: `sum!(stream, |a: f64, b: f64| a * b, (&a, &b))`.
#[macro_export]
macro_rules! sum {
    ($stream:expr, $closure:expr, ($($column:expr),+ $(,)?) $(,)?) => {
        $crate::closures::sum(&$stream, $crate::closure!($closure), ($($column,)+))
    };
}

/// What [`sum!`](crate::sum) calls, for a closure that has been made before.
#[track_caller]
pub fn sum<C: Columns, F, R>(stream: &Stream, f: F, columns: C) -> Result<R>
where
    F: for<'a> Function<Items<'a, C>, Output = R>,
    R: Data + Default + std::ops::Add<Output = R>,
{
    reduce(stream, R::default(), crate::closure!(|a: R, b: R| a + b), f, columns)
}
