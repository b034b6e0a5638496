//! `chain`. The side that is asked first is never asked again once it has ended; the other side is.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{self, Reach};

iterator! {
    pub struct Chain {
        pub a: Any,
        pub b: Any,
        pub a_is_done: bool,
        pub b_is_done: bool,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Reach => reach,
}

#[device(crate = crate)]
fn next(chain: &mut Chain) -> Option<Any> {
    if !chain.a_is_done {
        if let found @ Some(_) = walk::next(&mut chain.a) {
            return found;
        }
        chain.a_is_done = true;
    }
    if chain.b_is_done { None } else { walk::next(&mut chain.b) }
}

#[device(crate = crate)]
fn nth(chain: &mut Chain, mut n: usize) -> Option<Any> {
    if !chain.a_is_done {
        let first = walk::reach(&chain.a);
        if !first.is_pure {
            while let Some(item) = walk::next(&mut chain.a) {
                if n == 0 {
                    return Some(item);
                }
                n -= 1;
            }
        } else if n < first.len {
            return walk::nth(&mut chain.a, n);
        } else {
            n -= first.len;
        }
        chain.a_is_done = true;
    }
    if chain.b_is_done { None } else { walk::nth(&mut chain.b, n) }
}

#[device(crate = crate)]
fn next_back(chain: &mut Chain) -> Option<Any> {
    if !chain.b_is_done {
        if let found @ Some(_) = walk::next_back(&mut chain.b) {
            return found;
        }
        chain.b_is_done = true;
    }
    if chain.a_is_done { None } else { walk::next_back(&mut chain.a) }
}

#[device(crate = crate)]
fn nth_back(chain: &mut Chain, mut n: usize) -> Option<Any> {
    if !chain.b_is_done {
        let first = walk::reach(&chain.b);
        if !first.is_pure {
            while let Some(item) = walk::next_back(&mut chain.b) {
                if n == 0 {
                    return Some(item);
                }
                n -= 1;
            }
        } else if n < first.len {
            return walk::nth_back(&mut chain.b, n);
        } else {
            n -= first.len;
        }
        chain.b_is_done = true;
    }
    if chain.a_is_done { None } else { walk::nth_back(&mut chain.a, n) }
}

#[device(crate = crate)]
fn reach(chain: &Chain) -> Reach {
    let a = if chain.a_is_done { Reach::direct(0) } else { walk::reach(&chain.a) };
    let b = if chain.b_is_done { Reach::direct(0) } else { walk::reach(&chain.b) };
    match a.len.checked_add(b.len) {
        Some(len) => Reach::in_order(len, a.is_pure && b.is_pure),
        None => Reach::unknown(),
    }
}
