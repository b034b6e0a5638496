//! `zip`.
//!
//! Where both sides can be fetched by index, the standard one counts the pairs beforehand. It then takes nothing from
//! the longer side at the end, and so a closure there runs once less. That is only followed where it can be seen.

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk::{self, Reach};

iterator! {
    pub struct Zip {
        pub a: Any,
        pub b: Any,
        pub is_counted: bool,
        /// How many pairs are left, if they are counted. Those taken from the back stay in `a` and `b`.
        pub left: usize,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    Remaining => len,
    Reach => reach,
    ItemAt => item_at,
}

#[device(crate = crate)]
pub fn pair_up(a: Any, b: Any) -> Zip {
    let both = reach_of_both(&a, &b);
    Zip { a, b, is_counted: both.by_index && !both.is_pure, left: both.len }
}

#[device(crate = crate)]
fn reach_of_both(a: &Any, b: &Any) -> Reach {
    let a = walk::reach(a);
    let b = walk::reach(b);
    Reach { len: a.len.min(b.len), by_index: a.by_index && b.by_index, is_pure: a.is_pure && b.is_pure }
}

#[device(crate = crate)]
fn next(zip: &mut Zip) -> Option<(Any, Any)> {
    if zip.is_counted {
        zip.left = zip.left.checked_sub(1)?;
    }
    let a = walk::next(&mut zip.a)?;
    let b = walk::next(&mut zip.b)?;
    Some((a, b))
}

#[device(crate = crate)]
fn next_back(zip: &mut Zip) -> Option<(Any, Any)> {
    if zip.is_counted {
        zip.left = zip.left.checked_sub(1)?;
        level(zip);
        return Some(item_at(zip, zip.left));
    }
    level(zip);
    let a = walk::next_back(&mut zip.a)?;
    let b = walk::next_back(&mut zip.b)?;
    Some((a, b))
}

/// Drops the items at the back of the longer side that have no partner.
#[device(crate = crate)]
fn level(zip: &mut Zip) {
    let a = walk::len(&zip.a);
    let b = walk::len(&zip.b);
    if a > b {
        walk::nth_back(&mut zip.a, a - b - 1);
    } else if b > a {
        walk::nth_back(&mut zip.b, b - a - 1);
    }
}

#[device(crate = crate)]
fn nth(zip: &mut Zip, n: usize) -> Option<(Any, Any)> {
    if reach(zip).is_pure {
        let a = walk::nth(&mut zip.a, n)?;
        let b = walk::nth(&mut zip.b, n)?;
        return Some((a, b));
    }
    for _ in 0..n {
        next(zip)?;
    }
    next(zip)
}

#[device(crate = crate)]
fn len(zip: &Zip) -> usize {
    if zip.is_counted { zip.left } else { walk::len(&zip.a).min(walk::len(&zip.b)) }
}

#[device(crate = crate)]
fn reach(zip: &Zip) -> Reach {
    let both = reach_of_both(&zip.a, &zip.b);
    if zip.is_counted { Reach { len: zip.left, ..both } } else { both }
}

#[device(crate = crate)]
fn item_at(zip: &mut Zip, index: usize) -> (Any, Any) {
    let a = walk::item_at(&mut zip.a, index);
    let b = walk::item_at(&mut zip.b, index);
    (a, b)
}
