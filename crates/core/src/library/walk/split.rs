//! `split`, `split_inclusive`, `chunk_by` and their kin.

use crate::device;
use crate::library::intrinsics::{Any, invoke};
use crate::library::walk::Run;

/// Where a slice is cut when the test holds.
#[device(crate = crate)]
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    /// On both sides of an item, which is left out.
    Around,
    After,
    /// Between two items.
    Between,
}

iterator! {
    pub struct Split {
        pub rest: Run,
        pub cut: Cut,
        /// It takes the slice that starts with the item or the two.
        pub test: Any,
        pub is_done: bool,
    }
    Next => next,
    NextBack => next_back,
}

#[device(crate = crate)]
pub fn split_of(items: Run, cut: Cut, test: Any) -> Split {
    Split { rest: items, cut, test, is_done: cut != Cut::Around && items.is_empty() }
}

/// The next of at most `left` parts, of which the last has all the rest.
#[device(crate = crate)]
pub fn limited(split: &mut Split, left: &mut usize, is_from_back: bool) -> Option<Run> {
    *left = left.checked_sub(1)?;
    match *left {
        0 => finish(split),
        _ if is_from_back => next_back(split),
        _ => next(split),
    }
}

#[device(crate = crate)]
fn finish(split: &mut Split) -> Option<Run> {
    if std::mem::replace(&mut split.is_done, true) { None } else { Some(split.rest) }
}

#[device(crate = crate)]
fn next(split: &mut Split) -> Option<Run> {
    let rest = split.rest;
    let count = if split.is_done { 0 } else { rest.len() - (split.cut == Cut::Between) as usize };
    for at in 0..count {
        if invoke(&mut split.test, &rest[at..]) {
            split.rest = &rest[at + 1..];
            split.is_done = split.cut == Cut::After && split.rest.is_empty();
            return Some(&rest[..at + (split.cut != Cut::Around) as usize]);
        }
    }
    finish(split)
}

#[device(crate = crate)]
fn next_back(split: &mut Split) -> Option<Run> {
    let rest = split.rest;
    let count = if split.is_done { 0 } else { rest.len() - (split.cut != Cut::Around) as usize };
    for at in (0..count).rev() {
        if invoke(&mut split.test, &rest[at..]) {
            split.rest = &rest[..at + (split.cut != Cut::Around) as usize];
            return Some(&rest[at + 1..]);
        }
    }
    finish(split)
}
