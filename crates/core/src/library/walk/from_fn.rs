//! `from_fn`, and the other iterators that are no more than a closure.

use crate::device;
use crate::library::intrinsics::{Any, call};

iterator! {
    pub struct FromFn {
        pub f: Any,
    }
    Next => next,
}

#[device(crate = crate)]
fn next(source: &mut FromFn) -> Option<Any> {
    call(&mut source.f)
}
