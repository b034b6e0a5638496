//! The indices of a shape that pass a test. A `for` that they lead stays a counted loop, and passes over the others.

use crate::device;
use crate::library::intrinsics::{Any, invoke};
use crate::library::walk;

iterator! {
    pub struct Passing {
        pub inner: Any,
        pub test: Any,
    }
    Next => next,
}

#[device(crate = crate)]
fn next(passing: &mut Passing) -> Option<Any> {
    loop {
        let item = walk::next(&mut passing.inner)?;
        if invoke(&mut passing.test, item) {
            return Some(item);
        }
    }
}
