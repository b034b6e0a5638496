//! The iterators that GPUs use in place of the standard library's, whose code is out of the macros' reach.

// The macro takes every body as a block.
#![allow(unused_braces)]

use super::intrinsics::{Any, discard_or, into_iter, invoke, next, next_back, remaining, same};
use crate::device;

/// Declares an iterator. `next_back` and `len` are only lowered where rustc has allowed their use.
macro_rules! walk {
    ($(
        struct $name:ident { $($field:ident: $ty:ty),* } -> $item:ty, |$it:ident|
        next $next:block $(back $back:block)? $(len $len:block)?
    )*) => {$(
        #[device(crate = crate)]
        pub struct $name { $(pub $field: $ty),* }

        #[device(crate = crate)]
        impl Iterator for $name {
            type Item = $item;
            fn next(&mut self) -> Option<$item> { let $it = self; $next }
        }

        $(#[device(crate = crate)]
        impl DoubleEndedIterator for $name {
            fn next_back(&mut self) -> Option<$item> { let $it = self; $back }
        })?

        $(#[device(crate = crate)]
        impl ExactSizeIterator for $name {
            fn len(&self) -> usize { let $it = self; $len }
        })?
    )*};
}

type Run = &'static [Any];

walk! {
    struct Items { rest: Run } -> &'static Any, |it|
    next { let [first, rest @ ..] = it.rest else { return None }; it.rest = rest; Some(first) }
    back { let [rest @ .., last] = it.rest else { return None }; it.rest = rest; Some(last) }
    len { it.rest.len() }

    struct Elements { array: Any, indices: std::ops::Range<usize> } -> Any, |it|
    next { let index = it.indices.next()?; Some(element(&it.array, index)) }
    back { let index = it.indices.next_back()?; Some(element(&it.array, index)) }
    len { it.indices.len() }

    struct Chunks { rest: Run, size: usize } -> Run, |it|
    next {
        let (chunk, rest) = (&it.rest[..it.size.min(it.rest.len())], &it.rest[it.size.min(it.rest.len())..]);
        it.rest = rest;
        if chunk.len() == 0 { None } else { Some(chunk) }
    }
    back {
        let start = it.rest.len().checked_sub(1)? / it.size * it.size;
        let chunk = &it.rest[start..];
        it.rest = &it.rest[..start];
        Some(chunk)
    }
    len { it.rest.len().div_ceil(it.size) }

    struct Windows { rest: Run, size: usize } -> Run, |it|
    next { let window = if it.size <= it.rest.len() { &it.rest[..it.size] } else { return None }; it.rest = &it.rest[1..]; Some(window) }
    back {
        let window = &it.rest[it.rest.len().checked_sub(it.size)?..];
        it.rest = &it.rest[..it.rest.len() - 1];
        Some(window)
    }
    len { it.rest.len().saturating_sub(it.size - 1) }

    struct Map { inner: Any, f: Any } -> Any, |it|
    next { Some(invoke(&mut it.f, next(&mut it.inner)?)) }
    back { Some(invoke(&mut it.f, next_back(&mut it.inner)?)) }
    len { remaining(&it.inner) }

    struct FilterMap { inner: Any, f: Any } -> Any, |it|
    next { loop { if let found @ Some(_) = invoke(&mut it.f, next(&mut it.inner)?) { return found } } }
    back { loop { if let found @ Some(_) = invoke(&mut it.f, next_back(&mut it.inner)?) { return found } } }

    struct Rev { inner: Any } -> Any, |it|
    next { next_back(&mut it.inner) }
    back { next(&mut it.inner) }
    len { remaining(&it.inner) }

    struct Enumerate { inner: Any, count: usize } -> (usize, Any), |it|
    next { let item = next(&mut it.inner)?; it.count += 1; Some((it.count - 1, item)) }
    back { let item = next_back(&mut it.inner)?; Some((it.count + remaining(&it.inner), item)) }
    len { remaining(&it.inner) }

    struct Zip { a: Any, b: Any } -> (Any, Any), |it|
    next { Some((next(&mut it.a)?, next(&mut it.b)?)) }
    back {
        let len = remaining(&it.a).min(remaining(&it.b));
        truncate(&mut it.a, len);
        truncate(&mut it.b, len);
        Some((next_back(&mut it.a)?, next_back(&mut it.b)?))
    }
    len { remaining(&it.a).min(remaining(&it.b)) }

    struct Chain { a: Any, b: Any } -> Any, |it|
    next { if let found @ Some(_) = next(&mut it.a) { found } else { next(&mut it.b) } }
    back { if let found @ Some(_) = next_back(&mut it.b) { found } else { next_back(&mut it.a) } }

    struct Take { inner: Any, left: usize } -> Any, |it|
    next { it.left = it.left.checked_sub(1)?; next(&mut it.inner) }
    back { truncate(&mut it.inner, it.left); next_back(&mut it.inner) }
    len { remaining(&it.inner).min(it.left) }

    // Drops `first` items, and then `between` after each that it yields.
    struct Spaced { inner: Any, first: usize, between: usize } -> Any, |it|
    next { discard(&mut it.inner, it.first); it.first = it.between; next(&mut it.inner) }
    back {
        let last = remaining(&it.inner).checked_sub(it.first + 1)? / (it.between + 1) * (it.between + 1);
        truncate(&mut it.inner, it.first + last + 1);
        next_back(&mut it.inner)
    }
    len { remaining(&it.inner).saturating_sub(it.first).div_ceil(it.between + 1) }

    struct MapWhile { inner: Any, f: Any, done: bool } -> Any, |it|
    next {
        if it.done { return None }
        let item: Option<Any> = invoke(&mut it.f, next(&mut it.inner)?);
        it.done = matches!(item, None);
        item
    }

    struct Flatten { outer: Any, inner: Option<Any> } -> Any, |it|
    next {
        loop {
            if let Some(inner) = &mut it.inner && let found @ Some(_) = next(inner) { return found }
            it.inner = Some(into_iter(next(&mut it.outer)?));
        }
    }
}

#[device(crate = crate)]
impl Chunks {
    #[track_caller]
    pub fn new(items: Run, size: usize, exact: bool) -> Self {
        if size == 0 {
            panic!("chunk size must be non-zero");
        }
        Self { rest: if exact { &items[..items.len() - items.len() % size] } else { items }, size }
    }
}

#[device(crate = crate)]
impl Windows {
    #[track_caller]
    pub fn new(items: Run, size: usize) -> Self {
        if size == 0 {
            panic!("window size must be non-zero");
        }
        Self { rest: items, size }
    }
}

#[device(crate = crate)]
fn element(array: &Any, index: usize) -> Any {
    let items: Run = same(array);
    items[index]
}

/// Drops items from the back until `len` are left.
#[device(crate = crate)]
fn truncate(iterator: &mut Any, len: usize) {
    for _ in len..remaining(iterator) {
        next_back(iterator);
    }
}

#[device(crate = crate)]
fn discard(iterator: &mut Any, count: usize) {
    discard_or(iterator, count, |iterator: &mut Any, count: usize| {
        for _ in 0..count {
            let Some(_) = next(iterator) else { break };
        }
    });
}

#[device(crate = crate)]
pub fn iterate_slice(items: Run) -> Items {
    Items { rest: items }
}

#[device(crate = crate)]
pub fn iterate_array(array: Any) -> Elements {
    let items: Run = same(&array);
    Elements { array, indices: 0..items.len() }
}
