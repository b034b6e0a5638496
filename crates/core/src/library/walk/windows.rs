//! `windows`.

use crate::device;
use crate::library::walk::{Reach, Run};

iterator! {
    pub struct Windows {
        pub rest: Run,
        pub size: usize,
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
#[track_caller]
pub fn windows_of(items: Run, size: usize) -> Windows {
    if size == 0 {
        panic!("window size must be non-zero");
    }
    Windows { rest: items, size }
}

#[device(crate = crate)]
fn next(windows: &mut Windows) -> Option<Run> {
    if windows.size > windows.rest.len() {
        return None;
    }
    let window = &windows.rest[..windows.size];
    windows.rest = &windows.rest[1..];
    Some(window)
}

#[device(crate = crate)]
fn next_back(windows: &mut Windows) -> Option<Run> {
    let start = windows.rest.len().checked_sub(windows.size)?;
    let window = &windows.rest[start..];
    windows.rest = &windows.rest[..windows.rest.len() - 1];
    Some(window)
}

#[device(crate = crate)]
fn nth(windows: &mut Windows, n: usize) -> Option<Run> {
    windows.rest = &windows.rest[n.min(windows.rest.len())..];
    next(windows)
}

#[device(crate = crate)]
fn nth_back(windows: &mut Windows, n: usize) -> Option<Run> {
    windows.rest = &windows.rest[..windows.rest.len().saturating_sub(n)];
    next_back(windows)
}

#[device(crate = crate)]
fn len(windows: &Windows) -> usize {
    windows.rest.len().saturating_sub(windows.size - 1)
}

#[device(crate = crate)]
fn reach(windows: &Windows) -> Reach {
    Reach::direct(len(windows))
}

#[device(crate = crate)]
fn item_at(windows: &mut Windows, index: usize) -> Run {
    &windows.rest[index..index + windows.size]
}
