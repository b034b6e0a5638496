//! Questions about types whose answers depend on what the asking code knows of them, as rustc's own do.
//!
//! Each has a method that is tried first, and one for all other types that needs one more reference.

use std::marker::PhantomData;
use std::ops::Deref;

use isokern_ir::source::Fact;

use super::operator::{Primitive, Sides};
use super::{KernelsCannotRunDrop, Operator, Slot, op};
use crate::Value;

/// A use of these leaves the variable where it is: it is copied, or borrowed again.
pub trait Stays {
    fn __moves(&self) -> Fact {
        Fact::Holds(false)
    }
}

impl<T: Copy> Stays for Slot<Sides<T, ()>> {}

impl<T: ?Sized> Slot<Sides<&mut T, ()>> {
    pub fn __moves(&self) -> Fact {
        Fact::Holds(false)
    }
}

pub trait Moves {
    fn __moves(&self) -> Fact {
        Fact::Holds(true)
    }
}

impl<T> Moves for &Slot<T> {}

pub trait BothPrimitive {
    fn __primitives(&self) -> Fact {
        Fact::Holds(true)
    }

    /// An operand for `u8 |= ..` that is a primitive too.
    #[inline(always)]
    fn __order(&self) -> u8 {
        0
    }
}

impl<L: Primitive, R: Primitive> BothPrimitive for Slot<Sides<L, R>> {}

pub trait NotBothPrimitive {
    fn __primitives(&self) -> Fact {
        Fact::Holds(false)
    }

    #[inline(always)]
    fn __order(&self) -> &'static u8 {
        &0
    }
}

impl<T> NotBothPrimitive for &Slot<T> {}

pub trait Dereferences {
    fn __derefs(&self) -> Fact;
}

impl<T: Deref> Dereferences for Slot<T> {
    fn __derefs(&self) -> Fact {
        Fact::Derefs(std::any::type_name::<T>())
    }
}

pub trait Opaque {
    fn __derefs(&self) -> Fact {
        Fact::Absent
    }
}

impl<T> Opaque for &Slot<T> {}

/// The operand of a `?`, and the result of the function around it.
pub struct Returned<Operand, Result>(PhantomData<(Operand, Result)>);

impl<T> Slot<T> {
    pub fn returned_as<R>(self, _: Slot<R>) -> Returned<T, R> {
        Returned(PhantomData)
    }
}

pub trait Unconverted {
    fn __conversion(&self) -> Fact {
        Fact::Absent
    }
}

impl<T, U> Unconverted for Returned<Option<T>, Option<U>> {}
impl<T, U, E> Unconverted for Returned<Result<T, E>, Result<U, E>> {}

pub trait Converted<From, To> {
    fn __conversion(&self) -> Fact
    where
        To: Operator<op::From, From>,
    {
        To::implementation()
    }
}

impl<T, U, From, To> Converted<From, To> for &Returned<Result<T, From>, Result<U, To>> {}

/// Tried first on a `&&Slot` of what a `for` goes over, or of a struct that is built.
pub trait MarkedIterator {
    fn __next(&self) -> Fact;

    fn __iterable(&self) -> Fact {
        self.__next()
    }
}

impl<T: Operator<op::Iterator, ()>> MarkedIterator for &Slot<T> {
    fn __next(&self) -> Fact {
        match T::implementation() {
            Fact::Callee(next) => Fact::Iterator(typeid::of::<T>(), next),
            _ => Fact::Absent,
        }
    }
}

/// Tried second, for a marked type. It gives the error.
pub trait OwnItems<T> {
    fn __iterable(&self) -> Fact
    where
        T: Operator<op::Iterator, ()>,
    {
        Fact::Absent
    }
}

impl<T: Value + KernelsCannotRunDrop> OwnItems<T> for Slot<T> {}

pub trait OtherItems: Sized {
    fn __next(self) -> Fact {
        Fact::Absent
    }

    fn __iterable(self) -> Fact {
        Fact::Absent
    }
}

impl<T> OtherItems for Slot<T> {}
