//! `filter_map`, `filter` and `skip_while`.

use crate::device;
use crate::library::intrinsics::{Any, invoke};
use crate::library::walk;

iterator! {
    pub struct FilterMap {
        pub inner: Any,
        pub f: Any,
    }
    Next => next,
    NextBack => next_back,
}

#[device(crate = crate)]
fn next(filter: &mut FilterMap) -> Option<Any> {
    loop {
        let item = walk::next(&mut filter.inner)?;
        // Making the `Some` anew lets the IR show that `None` comes only from the inner iterator.
        if let Some(found) = invoke(&mut filter.f, item) {
            return Some(found);
        }
    }
}

#[device(crate = crate)]
fn next_back(filter: &mut FilterMap) -> Option<Any> {
    loop {
        let item = walk::next_back(&mut filter.inner)?;
        if let found @ Some(_) = invoke(&mut filter.f, item) {
            return found;
        }
    }
}
