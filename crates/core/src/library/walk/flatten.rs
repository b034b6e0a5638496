//! `flatten` and `flat_map`. No iterator is asked again once it has ended.

use crate::device;
use crate::library::intrinsics::{Any, into_iter};
use crate::library::walk;

iterator! {
    pub struct Flatten {
        pub outer: Any,
        pub outer_is_done: bool,
        /// The part that has been opened from the front.
        pub front: Option<Any>,
        /// The part that has been opened from the back.
        pub back: Option<Any>,
    }
    Next => next,
    NextBack => next_back,
}

#[device(crate = crate)]
fn next(flat: &mut Flatten) -> Option<Any> {
    loop {
        if let found @ Some(_) = next_or_close(&mut flat.front) {
            return found;
        }
        let part = if flat.outer_is_done { None } else { walk::next(&mut flat.outer) };
        let Some(part) = part else {
            flat.outer_is_done = true;
            return next_or_close(&mut flat.back);
        };
        flat.front = Some(into_iter(part));
    }
}

#[device(crate = crate)]
fn next_or_close(part: &mut Option<Any>) -> Option<Any> {
    let item = walk::next(part.as_mut()?);
    if item.is_none() {
        *part = None;
    }
    item
}

#[device(crate = crate)]
fn next_back(flat: &mut Flatten) -> Option<Any> {
    loop {
        if let found @ Some(_) = next_back_or_close(&mut flat.back) {
            return found;
        }
        let part = if flat.outer_is_done { None } else { walk::next_back(&mut flat.outer) };
        let Some(part) = part else {
            flat.outer_is_done = true;
            return next_back_or_close(&mut flat.front);
        };
        flat.back = Some(into_iter(part));
    }
}

#[device(crate = crate)]
fn next_back_or_close(part: &mut Option<Any>) -> Option<Any> {
    let item = walk::next_back(part.as_mut()?);
    if item.is_none() {
        *part = None;
    }
    item
}
