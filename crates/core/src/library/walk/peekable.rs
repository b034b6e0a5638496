//! `peekable`.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk;

iterator! {
    pub struct Peekable {
        pub inner: Any,
        /// It is `None` unless the flag is set.
        pub peeked: Option<Any>,
        pub has_peeked: bool,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    Remaining => len,
}

#[device(crate = crate)]
pub fn peek(items: &mut Peekable) -> Option<&Any> {
    if !items.has_peeked {
        items.peeked = walk::next(&mut items.inner);
        items.has_peeked = true;
    }
    items.peeked.as_ref()
}

#[device(crate = crate)]
fn next(items: &mut Peekable) -> Option<Any> {
    if std::mem::replace(&mut items.has_peeked, false) {
        items.peeked.take()
    } else {
        walk::next(&mut items.inner)
    }
}

#[device(crate = crate)]
fn next_back(items: &mut Peekable) -> Option<Any> {
    if items.has_peeked && items.peeked.is_none() {
        return None;
    }
    let item = walk::next_back(&mut items.inner);
    if item.is_some() { item } else { items.peeked.take() }
}

#[device(crate = crate)]
fn nth(items: &mut Peekable, n: usize) -> Option<Any> {
    if !items.has_peeked {
        return walk::nth(&mut items.inner, n);
    }
    let first = next(items)?;
    if n == 0 { Some(first) } else { walk::nth(&mut items.inner, n - 1) }
}

#[device(crate = crate)]
fn len(items: &Peekable) -> usize {
    let is_done = items.has_peeked && items.peeked.is_none();
    if is_done { 0 } else { walk::len(&items.inner) + items.has_peeked as usize }
}
