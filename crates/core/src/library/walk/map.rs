//! `map`, `copied` and `cloned`.

use crate::device;
use crate::library::intrinsics::{Any, invoke};
use crate::library::walk::{self, Reach};

iterator! {
    pub struct Map {
        pub inner: Any,
        pub f: Any,
        /// Whether `f` only copies. Any other is also called for the items that are skipped.
        pub is_pure: bool,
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
fn next(map: &mut Map) -> Option<Any> {
    let item = walk::next(&mut map.inner)?;
    Some(invoke(&mut map.f, item))
}

#[device(crate = crate)]
fn next_back(map: &mut Map) -> Option<Any> {
    let item = walk::next_back(&mut map.inner)?;
    Some(invoke(&mut map.f, item))
}

#[device(crate = crate)]
fn nth(map: &mut Map, n: usize) -> Option<Any> {
    if map.is_pure {
        let item = walk::nth(&mut map.inner, n)?;
        return Some(invoke(&mut map.f, item));
    }
    for _ in 0..n {
        next(map)?;
    }
    next(map)
}

#[device(crate = crate)]
fn nth_back(map: &mut Map, n: usize) -> Option<Any> {
    if reach(map).is_pure {
        let item = walk::nth_back(&mut map.inner, n)?;
        return Some(invoke(&mut map.f, item));
    }
    for _ in 0..n {
        next_back(map)?;
    }
    next_back(map)
}

#[device(crate = crate)]
fn len(map: &Map) -> usize {
    walk::len(&map.inner)
}

#[device(crate = crate)]
fn reach(map: &Map) -> Reach {
    let inner = walk::reach(&map.inner);
    Reach { is_pure: inner.is_pure && map.is_pure, ..inner }
}

#[device(crate = crate)]
fn item_at(map: &mut Map, index: usize) -> Any {
    let item = walk::item_at(&mut map.inner, index);
    invoke(&mut map.f, item)
}
