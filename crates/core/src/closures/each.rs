//! A closure for each index of some columns.

use super::columns::Kind;
use super::{Columns, Function, Items};
use crate::kernel::owned::Owned;
use crate::{Buffer, Data, Event, Grid, Out, Result, Stream, Thread, kernel, launch};

pub(super) type ItemsOf<'a, K> = <<K as Kind>::Param<'a> as Owned>::Item;

#[kernel(crate = crate)]
fn for_each_item<K: Kind, F>(t: Thread, f: F, columns: K::Param<'_>)
where
    F: for<'a> Function<ItemsOf<'a, K>>,
{
    for index in t.stride(columns.region().0) {
        f.call(columns.item(index));
    }
}

#[kernel(crate = crate)]
fn map_items<K: Kind, F, R: Data>(t: Thread, f: F, columns: K::Param<'_>, results: Out<R>)
where
    F: for<'a> Function<ItemsOf<'a, K>, Output = R>,
{
    for (_, (items, result)) in t.own((columns, results)) {
        *result = f.call(items);
    }
}

/// What [`for_each!`](crate::for_each) calls, for a closure that has been made before.
#[track_caller]
pub fn for_each<C: Columns, F>(stream: &Stream, f: F, columns: C) -> Result<Event>
where
    F: for<'a> Function<Items<'a, C>, Output = ()>,
{
    launch!(stream, for_each_item<C::Kind, F>, Grid::auto(), (f, columns.__argument()?.0))
}

/// What [`map!`](crate::map) calls, for a closure that has been made before.
#[track_caller]
pub fn map<C: Columns, F, R: Data>(stream: &Stream, f: F, columns: C) -> Result<Buffer<R>>
where
    F: for<'a> Function<Items<'a, C>, Output = R>,
{
    let (columns, len) = columns.__argument()?;
    let mut results = stream.device().alloc(len)?;
    launch!(stream, map_items<C::Kind, F, R>, Grid::auto(), (f, columns, &mut results))?;
    Ok(results)
}

/// Queues a [`closure!`](crate::closure) for each index of some [columns](crate::closures::Columns):
/// `for_each!(stream, |y: &mut f32, x: f32| *y += a * x, (&mut y, &x))`.
#[macro_export]
macro_rules! for_each {
    ($stream:expr, $closure:expr, ($($column:expr),+ $(,)?) $(,)?) => {
        $crate::closures::for_each(&$stream, $crate::closure!($closure), ($($column,)+))
    };
}

/// The same with a new buffer of the closure's results: `map!(stream, |a: f32, b: f32| a * b, (&a, &b))`.
#[macro_export]
macro_rules! map {
    ($stream:expr, $closure:expr, ($($column:expr),+ $(,)?) $(,)?) => {
        $crate::closures::map(&$stream, $crate::closure!($closure), ($($column,)+))
    };
}
