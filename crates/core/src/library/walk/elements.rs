//! `into_iter` of an array.

use std::ops::Range;

use crate::device;
use crate::library::intrinsics::{Any, same};
use crate::library::walk::{Reach, Run};

iterator! {
    pub struct Elements {
        pub array: Any,
        pub indices: Range<usize>,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Remaining => len,
    Reach => reach,
}

#[device(crate = crate)]
pub fn iterate_array(array: Any) -> Elements {
    let items: Run = same(&array);
    Elements { array, indices: 0..items.len() }
}

#[device(crate = crate)]
fn element(elements: &Elements, index: usize) -> Any {
    let items: Run = same(&elements.array);
    items[index]
}

#[device(crate = crate)]
fn next(elements: &mut Elements) -> Option<Any> {
    let index = elements.indices.next()?;
    Some(element(elements, index))
}

#[device(crate = crate)]
fn next_back(elements: &mut Elements) -> Option<Any> {
    let index = elements.indices.next_back()?;
    Some(element(elements, index))
}

#[device(crate = crate)]
fn nth(elements: &mut Elements, n: usize) -> Option<Any> {
    let index = elements.indices.nth(n)?;
    Some(element(elements, index))
}

#[device(crate = crate)]
fn nth_back(elements: &mut Elements, n: usize) -> Option<Any> {
    let index = elements.indices.nth_back(n)?;
    Some(element(elements, index))
}

#[device(crate = crate)]
fn len(elements: &Elements) -> usize {
    elements.indices.len()
}

#[device(crate = crate)]
fn reach(elements: &Elements) -> Reach {
    Reach::in_order(len(elements), true)
}
