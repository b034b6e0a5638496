//! `enumerate`.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{self, Reach};

iterator! {
    pub struct Enumerate {
        pub inner: Any,
        /// The number of the item at the front.
        pub count: usize,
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
fn next(numbered: &mut Enumerate) -> Option<(usize, Any)> {
    let item = walk::next(&mut numbered.inner)?;
    let number = numbered.count;
    numbered.count = number + 1;
    Some((number, item))
}

#[device(crate = crate)]
fn next_back(numbered: &mut Enumerate) -> Option<(usize, Any)> {
    let item = walk::next_back(&mut numbered.inner)?;
    Some((numbered.count + len(numbered), item))
}

#[device(crate = crate)]
fn nth(numbered: &mut Enumerate, n: usize) -> Option<(usize, Any)> {
    let item = walk::nth(&mut numbered.inner, n)?;
    let number = numbered.count + n;
    numbered.count = number + 1;
    Some((number, item))
}

#[device(crate = crate)]
fn nth_back(numbered: &mut Enumerate, n: usize) -> Option<(usize, Any)> {
    let item = walk::nth_back(&mut numbered.inner, n)?;
    Some((numbered.count + len(numbered), item))
}

#[device(crate = crate)]
fn len(numbered: &Enumerate) -> usize {
    walk::len(&numbered.inner)
}

#[device(crate = crate)]
fn reach(numbered: &Enumerate) -> Reach {
    walk::reach(&numbered.inner)
}

#[device(crate = crate)]
fn item_at(numbered: &mut Enumerate, index: usize) -> (usize, Any) {
    let item = walk::item_at(&mut numbered.inner, index);
    (numbered.count + index, item)
}
