//! Slots, which carry a type from code that never runs to code that describes it.

use std::marker::PhantomData;

use isokern_ir::Literal;
use isokern_ir::source::{Callee, Depth, Fact, Source};

use super::NoReceiver;
use super::operator::Primitive;
use crate::library::Any;

/// Stands for a type that rustc infers.
pub struct Slot<T>(PhantomData<fn(T) -> T>);

impl<T> Clone for Slot<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slot<T> {}

pub fn never() -> ! {
    unreachable!("only code that describes a kernel calls this, and that code never runs")
}

pub fn tie<T>(_: Slot<T>, value: T) -> T {
    value
}

/// `place`, after other things have been type-checked.
pub fn after<A, T: ?Sized>(_: A, _place: &T) -> &mut T {
    never()
}

/// A value of whichever type is inferred.
pub fn any<T>() -> T {
    never()
}

/// Ties two types together. The second may be behind more references.
pub fn same<T: ?Sized>(_: &T, _: &T) {}

#[inline(never)]
pub fn number<T: Primitive>(_: Slot<T>) -> Fact {
    Fact::Type(T::__type())
}

/// The one value of a closure type that captures nothing but slots.
pub(crate) fn conjure<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "a constant in a kernel cannot depend on a variable") };
    // SAFETY: the type has no bytes. The macros pass only closures that they wrote, which are inhabited
    // and guard no invariant.
    unsafe { std::mem::zeroed() }
}

impl<T> Slot<T> {
    #[allow(clippy::new_without_default)]
    #[inline(always)]
    pub fn new() -> Self {
        Self(PhantomData)
    }

    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self::new()
    }

    pub fn value(self) -> T {
        never()
    }

    pub fn depth(self) -> Fact {
        depth(std::any::type_name::<T>())
    }
}

#[inline(never)]
fn depth(name: &'static str) -> Fact {
    // `Any` stands for every type, references too.
    let is_any = name.rsplit(['&', ' ']).next() == Some(std::any::type_name::<Any>());
    if is_any { Fact::Absent } else { Fact::Depth(Depth::from_type_name(name)) }
}

impl<T, const N: usize> Slot<[T; N]> {
    #[inline(never)]
    pub fn array_len(self) -> Fact {
        Fact::Constant(super::Type::INDEX, super::Constant::Scalar(Literal::index(N)))
    }
}

impl<D: Describe> Slot<D> {
    pub fn to_callee(self) -> Callee {
        Callee { id: typeid::of::<D>(), describe: D::describe }
    }
}

/// A type that stands for one instance of a function.
pub trait Describe {
    fn describe() -> Source;
}

impl<F: Fn() -> Source + Copy> Describe for F {
    fn describe() -> Source {
        conjure::<F>()()
    }
}

/// A function's result, in a type that names the function and the receiver that it takes.
pub struct Twin<R: ?Sized, D, Takes: ?Sized = NoReceiver>(PhantomData<fn(&Takes) -> D>, R);

impl<R, D, Takes: ?Sized> Twin<R, D, Takes> {
    #[inline(always)]
    pub fn new(result: R, _: D) -> Self {
        Self(PhantomData, result)
    }

    #[inline(always)]
    pub fn value(self) -> R {
        self.1
    }

    pub fn tied(self, _: Slot<D>) -> R {
        self.1
    }
}
