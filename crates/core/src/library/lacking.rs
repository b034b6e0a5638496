//! Twins that only give advice, for methods of the standard library that kernels lack.
//!
//! The advice next to each function covers other methods, but rustc passes over it while a receiver's type is still
//! being inferred, as an iterator's usually is.
#![allow(non_snake_case)]

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use isokern_ir::source::Source;

use crate::__private::{Decoy, Impossible, Twin, never};

#[diagnostic::on_unimplemented(
    message = "kernels cannot allocate",
    label = "not available in kernels",
    note = "use an array, which `array::from_fn` can fill, or pass in a buffer"
)]
pub trait Allocation {}

#[diagnostic::on_unimplemented(
    message = "kernels do not have this method of iterators",
    label = "not available in kernels",
    note = "write a `for` loop"
)]
pub trait IteratorMethod {}

/// Methods that cannot be called, as no type has the trait `$why`.
macro_rules! lacking {
    ($why:ident, $parameters:tt: $($name:ident)*) => { paste::paste! {$(
        fn [<$name __>]<R> $parameters -> Twin<R, fn() -> Source> where for<'a> &'a (): $why {
            never()
        }
    )*}};
}

pub trait LackingInIterators<Key = ()>: Iterator + Sized {
    lacking!(Allocation, (self): collect unzip);
    lacking!(Allocation, (self, _: impl Sized): partition);
    lacking!(IteratorMethod, (&self): size_hint);
}

impl<I: Iterator> LackingInIterators for I {}
impl<I: Iterator + Impossible> LackingInIterators<Decoy> for I {}

pub trait LackingInSlices {
    lacking!(Allocation, (&self): to_vec to_owned);
}

impl<T> LackingInSlices for [T] {}

pub trait LackingInCollections {
    lacking!(Allocation, (): new);
    lacking!(Allocation, (_: impl Sized): with_capacity);
}

impl LackingInCollections for String {}
impl<T> LackingInCollections for Vec<T> {}
impl<T> LackingInCollections for VecDeque<T> {}
impl<K, V> LackingInCollections for HashMap<K, V> {}
impl<K, V> LackingInCollections for BTreeMap<K, V> {}

pub trait LackingInPointers {
    lacking!(Allocation, (_: impl Sized): new);
}

impl<T> LackingInPointers for Box<T> {}
impl<T> LackingInPointers for Rc<T> {}
impl<T> LackingInPointers for Arc<T> {}
