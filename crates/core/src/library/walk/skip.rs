//! `skip`, which drops its items when the first is asked for from the front.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{self, Reach};

iterator! {
    pub struct Skip {
        pub inner: Any,
        /// How many are yet to be dropped.
        pub count: usize,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Remaining => len,
    Reach => reach,
    ItemAt => item_at,
}

#[device(crate = crate)]
fn next(skip: &mut Skip) -> Option<Any> {
    if skip.count == 0 {
        return walk::next(&mut skip.inner);
    }
    let count = skip.count;
    skip.count = 0;
    walk::nth(&mut skip.inner, count)
}

#[device(crate = crate)]
fn next_back(skip: &mut Skip) -> Option<Any> {
    if len(skip) == 0 { None } else { walk::next_back(&mut skip.inner) }
}

#[device(crate = crate)]
fn nth(skip: &mut Skip, n: usize) -> Option<Any> {
    let count = skip.count;
    skip.count = 0;
    let position = match count.checked_add(n) {
        Some(position) => position,
        None => {
            walk::nth(&mut skip.inner, count - 1)?;
            n
        }
    };
    walk::nth(&mut skip.inner, position)
}

#[device(crate = crate)]
fn nth_back(skip: &mut Skip, n: usize) -> Option<Any> {
    let left = len(skip);
    if n < left {
        return walk::nth_back(&mut skip.inner, n);
    }
    if left > 0 {
        walk::nth_back(&mut skip.inner, left - 1);
    }
    None
}

#[device(crate = crate)]
fn len(skip: &Skip) -> usize {
    walk::len(&skip.inner).saturating_sub(skip.count)
}

#[device(crate = crate)]
fn reach(skip: &Skip) -> Reach {
    let inner = walk::reach(&skip.inner);
    Reach { len: inner.len.saturating_sub(skip.count), ..inner }
}

/// Closures run for the dropped items when the first one is fetched.
#[device(crate = crate)]
fn item_at(skip: &mut Skip, index: usize) -> Any {
    if index == 0 && !reach(skip).is_pure {
        for dropped in 0..skip.count {
            walk::item_at(&mut skip.inner, dropped);
        }
    }
    walk::item_at(&mut skip.inner, skip.count + index)
}
