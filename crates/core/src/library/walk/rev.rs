//! `rev`.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{self, Reach};

iterator! {
    pub struct Rev {
        pub inner: Any,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Remaining => len,
    Reach => reach,
}

#[device(crate = crate)]
fn next(rev: &mut Rev) -> Option<Any> {
    walk::next_back(&mut rev.inner)
}

#[device(crate = crate)]
fn next_back(rev: &mut Rev) -> Option<Any> {
    walk::next(&mut rev.inner)
}

#[device(crate = crate)]
fn nth(rev: &mut Rev, n: usize) -> Option<Any> {
    walk::nth_back(&mut rev.inner, n)
}

#[device(crate = crate)]
fn nth_back(rev: &mut Rev, n: usize) -> Option<Any> {
    walk::nth(&mut rev.inner, n)
}

#[device(crate = crate)]
fn len(rev: &Rev) -> usize {
    walk::len(&rev.inner)
}

#[device(crate = crate)]
fn reach(rev: &Rev) -> Reach {
    let inner = walk::reach(&rev.inner);
    Reach::in_order(inner.len, inner.is_pure)
}
