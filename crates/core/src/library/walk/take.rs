//! `take`.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{self, Reach};

iterator! {
    pub struct Take {
        pub inner: Any,
        pub left: usize,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Remaining => len,
    Reach => reach,
}

#[device(crate = crate)]
fn next(take: &mut Take) -> Option<Any> {
    take.left = take.left.checked_sub(1)?;
    walk::next(&mut take.inner)
}

#[device(crate = crate)]
fn next_back(take: &mut Take) -> Option<Any> {
    if take.left == 0 { None } else { nth_back(take, 0) }
}

#[device(crate = crate)]
fn nth(take: &mut Take, n: usize) -> Option<Any> {
    if n < take.left {
        take.left -= n + 1;
        return walk::nth(&mut take.inner, n);
    }
    if take.left > 0 {
        walk::nth(&mut take.inner, take.left - 1);
        take.left = 0;
    }
    None
}

#[device(crate = crate)]
fn nth_back(take: &mut Take, n: usize) -> Option<Any> {
    let inner_len = walk::len(&take.inner);
    if n < take.left {
        let beyond = inner_len.saturating_sub(take.left);
        take.left -= n + 1;
        return walk::nth_back(&mut take.inner, beyond + n);
    }
    if inner_len > 0 {
        walk::nth_back(&mut take.inner, inner_len - 1);
    }
    None
}

#[device(crate = crate)]
fn len(take: &Take) -> usize {
    walk::len(&take.inner).min(take.left)
}

#[device(crate = crate)]
fn reach(take: &Take) -> Reach {
    let inner = walk::reach(&take.inner);
    Reach::in_order(inner.len.min(take.left), inner.is_pure)
}
