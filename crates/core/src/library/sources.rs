//! Free functions of `iter`.

use std::iter;

use super::intrinsics::any;
use super::walk::{FromFn, Repeat};
use crate::__private::Standard;
use crate::device;

#[device(crate = crate)]
#[on_gpu(Some(item).into_iter())]
pub fn once<T>(item: T) -> iter::Once<T> {
    iter::once(item)
}

#[device(crate = crate)]
#[on_gpu(None::<T>.into_iter())]
pub fn empty<T>() -> iter::Empty<T> {
    iter::empty()
}

#[device(crate = crate)]
#[on_gpu(Repeat { item: any(item) })]
pub fn repeat<T: Copy>(item: T) -> iter::Repeat<T> {
    iter::repeat(item)
}

#[device(crate = crate)]
#[on_gpu((0..count).map(move |_| item).fuse())]
pub fn repeat_n<T: Copy>(item: T, count: usize) -> iter::RepeatN<T> {
    iter::repeat_n(item, count)
}

#[device(crate = crate)]
#[on_gpu(first.into_iter().zip(second))]
pub fn zip<A: IntoIterator, B: IntoIterator>(first: A, second: B) -> iter::Zip<A::IntoIter, B::IntoIter> {
    iter::zip(first, second)
}

#[device(crate = crate)]
#[on_gpu(FromFn { f: any(f) })]
pub fn from_fn<T, F: FnMut() -> Option<T>>(f: F) -> iter::FromFn<F> {
    iter::from_fn(f)
}

#[device(crate = crate)]
#[on_gpu({
    let mut next = first;
    FromFn { f: any(move || {
        let item = next.take()?;
        next = f(&item);
        Some(item)
    }) }
})]
pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, f: F) -> iter::Successors<T, F> {
    iter::successors(first, f)
}

macro_rules! standard {
    ($($function:ident)*) => { $(impl $function { pub const __ORIGIN: Standard = Standard; })* };
}
standard!(once empty repeat repeat_n zip from_fn successors);
