//! `repeat`.

use crate::device;
use crate::library::intrinsics::Any;

iterator! {
    pub struct Repeat {
        pub item: Any,
    }
    Next => next,
    NextBack => next,
    Nth => nth,
    NthBack => nth,
}

#[device(crate = crate)]
fn next(repeat: &mut Repeat) -> Option<Any> {
    Some(repeat.item)
}

#[device(crate = crate)]
fn nth(repeat: &mut Repeat, _: usize) -> Option<Any> {
    Some(repeat.item)
}
