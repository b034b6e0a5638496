//! `fuse`.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk;

iterator! {
    pub struct Fuse {
        pub inner: Any,
        pub is_done: bool,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Remaining => len,
}

#[device(crate = crate)]
fn unless_done(fuse: &mut Fuse, take: impl FnOnce(&mut Any) -> Option<Any>) -> Option<Any> {
    if fuse.is_done {
        return None;
    }
    let item = take(&mut fuse.inner);
    fuse.is_done = item.is_none();
    item
}

#[device(crate = crate)]
fn next(fuse: &mut Fuse) -> Option<Any> {
    unless_done(fuse, |inner| walk::next(inner))
}

#[device(crate = crate)]
fn next_back(fuse: &mut Fuse) -> Option<Any> {
    unless_done(fuse, |inner| walk::next_back(inner))
}

#[device(crate = crate)]
fn nth(fuse: &mut Fuse, n: usize) -> Option<Any> {
    unless_done(fuse, |inner| walk::nth(inner, n))
}

#[device(crate = crate)]
fn nth_back(fuse: &mut Fuse, n: usize) -> Option<Any> {
    unless_done(fuse, |inner| walk::nth_back(inner, n))
}

#[device(crate = crate)]
fn len(fuse: &Fuse) -> usize {
    if fuse.is_done { 0 } else { walk::len(&fuse.inner) }
}
