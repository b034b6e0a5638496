//! `iter` and `iter_mut` of a slice.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{Reach, Run};

iterator! {
    pub struct Items {
        pub rest: Run,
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
pub fn iterate_slice(items: Run) -> Items {
    Items { rest: items }
}

#[device(crate = crate)]
fn next(items: &mut Items) -> Option<&'static Any> {
    let [first, rest @ ..] = items.rest else { return None };
    items.rest = rest;
    Some(first)
}

#[device(crate = crate)]
fn next_back(items: &mut Items) -> Option<&'static Any> {
    let [rest @ .., last] = items.rest else { return None };
    items.rest = rest;
    Some(last)
}

#[device(crate = crate)]
fn nth(items: &mut Items, n: usize) -> Option<&'static Any> {
    items.rest = &items.rest[n.min(len(items))..];
    next(items)
}

#[device(crate = crate)]
fn nth_back(items: &mut Items, n: usize) -> Option<&'static Any> {
    items.rest = &items.rest[..len(items).saturating_sub(n)];
    next_back(items)
}

#[device(crate = crate)]
fn len(items: &Items) -> usize {
    items.rest.len()
}

#[device(crate = crate)]
fn reach(items: &Items) -> Reach {
    Reach::direct(len(items))
}

#[device(crate = crate)]
fn item_at(items: &mut Items, index: usize) -> &'static Any {
    &items.rest[index]
}
