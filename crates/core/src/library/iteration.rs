//! The iterators whose steps a `for` loop takes itself, without calling `next`.
//!
//! Each declaration promises that the type's `next` does just what its [`Iteration`] says.

use std::ops::Range;
use std::sync::Arc;

use isokern_ir::source::Iteration;
use isokern_ir::{Identity, Record, Type};

use super::{Any, walk};
use crate::{Stride, Value};

/// Declares a type's [`Iteration`], with one of its fields in each role.
macro_rules! iteration {
    ($ty:ty => $form:ident { $($role:ident: $field:ident),* }) => {{
        // rustc confirms that the fields exist.
        $(let _ = std::mem::offset_of!($ty, $field);)*
        let record = described::<$ty>();
        let number = |name| record.variants[0].field(name).expect("a description has each field");
        (record.identity, Iteration::$form { $($role: number(stringify!($field))),* })
    }};
}

pub(crate) fn declared() -> Vec<(Identity, Iteration)> {
    vec![
        iteration!(Range<Any> => Count { next: start, end: end }),
        iteration!(Stride => CountBy { next: next, end: end, step: step }),
        iteration!(walk::Items => Elements { rest: rest }),
        iteration!(walk::Map => Map { inner: inner, function: f }),
        iteration!(walk::Passing => Passing { inner: inner, test: test }),
        iteration!(walk::Enumerate => Enumerate { inner: inner, count: count }),
        iteration!(walk::Zip => Zip { first: a, second: b, is_counted: is_counted, left: left }),
    ]
}

fn described<T: Value>() -> Arc<Record> {
    let Type::Record(record) = T::__type() else { panic!("only a struct has fields to declare") };
    record
}
