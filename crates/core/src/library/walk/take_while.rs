//! `take_while`, which ends for good at the first item that fails its test.

use crate::device;
use crate::library::intrinsics::{Any, invoke};
use crate::library::walk;

iterator! {
    pub struct TakeWhile {
        pub inner: Any,
        pub test: Any,
        pub is_done: bool,
    }
    Next => next,
}

#[device(crate = crate)]
fn next(take: &mut TakeWhile) -> Option<Any> {
    if take.is_done {
        return None;
    }
    let item = walk::next(&mut take.inner)?;
    let passes: bool = invoke(&mut take.test, &item);
    take.is_done = !passes;
    passes.then_some(item)
}
