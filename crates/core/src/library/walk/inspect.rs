//! `inspect`, whose closure also sees the items that are skipped.

use crate::device;
use crate::library::intrinsics::{Any, invoke};
use crate::library::walk;

iterator! {
    pub struct Inspect {
        pub inner: Any,
        pub f: Any,
    }
    Next => next,
    NextBack => next_back,
    Remaining => len,
}

#[device(crate = crate)]
fn next(inspect: &mut Inspect) -> Option<Any> {
    let item = walk::next(&mut inspect.inner)?;
    invoke::<_, ()>(&mut inspect.f, &item);
    Some(item)
}

#[device(crate = crate)]
fn next_back(inspect: &mut Inspect) -> Option<Any> {
    let item = walk::next_back(&mut inspect.inner)?;
    invoke::<_, ()>(&mut inspect.f, &item);
    Some(item)
}

#[device(crate = crate)]
fn len(inspect: &Inspect) -> usize {
    walk::len(&inspect.inner)
}
