//! `map_while`, which goes on if it is asked again after a `None`.

use crate::device;
use crate::library::intrinsics::{Any, invoke};
use crate::library::walk;

iterator! {
    pub struct MapWhile {
        pub inner: Any,
        pub f: Any,
    }
    Next => next,
}

#[device(crate = crate)]
fn next(map: &mut MapWhile) -> Option<Any> {
    let item = walk::next(&mut map.inner)?;
    invoke(&mut map.f, item)
}
