//! Finding the implementations behind operators.

use std::marker::PhantomData;
use std::ops::Index;

use isokern_ir::source::Fact;

use super::{Slot, never};
use crate::Value;

/// A type for each operator trait.
pub mod op {
    macro_rules! names {
        ($($name:ident)*) => { $(#[derive(Clone, Copy)] pub struct $name;)* };
    }
    names!(Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not Index IndexMut PartialEq PartialOrd Ord From);
    names!(TryFrom);
    names!(AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign);
    names!(Iterator DoubleEndedIterator ExactSizeIterator);
}

/// The description of `impl Op<Right> for Self`.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use this trait of `{Self}`",
    note = "put `#[device]` on its `impl`; a type parameter converts only through a marked trait of your own"
)]
pub trait Operator<Op, Right: ?Sized> {
    fn implementation() -> Fact;
}

/// A type for which lowering can work out an operator on its own.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use this operator on `{Self}`",
    note = "put `#[device]` on the operator's `impl`, or above the type's `#[derive(PartialEq, PartialOrd)]`"
)]
pub trait Operand<Op> {}

/// A number or `bool`.
#[diagnostic::on_unimplemented(
    message = "kernels have no `{Self}` here",
    note = "they have `bool`, integers of up to 64 bits, `f32` and `f64`"
)]
pub trait Primitive: Value + Copy {}

macro_rules! primitives {
    ($($ty:ty)*) => { $(impl Primitive for $ty {} impl<Op> Operand<Op> for $ty {})* };
}
primitives!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

impl<Op, T: Operand<Op> + ?Sized> Operand<Op> for &T {}
impl<Op, T: Operand<Op> + ?Sized> Operand<Op> for &mut T {}
impl<Op, T: Operand<Op>> Operand<Op> for [T] {}
impl<Op, T: Operand<Op>, const N: usize> Operand<Op> for [T; N] {}
impl<Op, T: Operand<Op>> Operand<Op> for Option<T> {}
impl<Op, T: Operand<Op>, E: Operand<Op>> Operand<Op> for Result<T, E> {}
impl<Op> Operand<Op> for std::cmp::Ordering {}

/// The types on both sides of an operator.
pub struct Sides<L: ?Sized, R: ?Sized>(PhantomData<L>, PhantomData<R>);

/// An operator with the types on its sides.
pub struct Applied<Op, L: ?Sized, R: ?Sized>(Op, PhantomData<Sides<L, R>>);

impl<L: ?Sized, R: ?Sized> Slot<Sides<L, R>> {
    pub fn left(self, _: &L) -> &mut L {
        never()
    }

    pub fn right(self, _: &R) -> &mut R {
        never()
    }

    pub fn of_operator<Op>(self, op: Op) -> Applied<Op, L, R> {
        Applied(op, PhantomData)
    }
}

impl<L> Slot<Sides<L, ()>> {
    pub fn only(self, _: &L) -> &mut L {
        never()
    }
}

/// Tried first on an `&Applied`.
pub trait OwnOperator {
    fn __any_operator(&self) -> Fact;

    fn __marked_operator(&self) -> Fact {
        self.__any_operator()
    }
}

impl<Op, L: Operator<Op, R> + ?Sized, R: ?Sized> OwnOperator for Applied<Op, L, R> {
    fn __any_operator(&self) -> Fact {
        L::implementation()
    }
}

/// Tried second.
pub trait NoOperator<Op, L: ?Sized, R: ?Sized> {
    fn __any_operator(&self) -> Fact {
        Fact::Absent
    }

    fn __marked_operator(&self) -> Fact
    where
        L: Operand<Op>,
        R: Operand<Op>,
    {
        Fact::Absent
    }
}

impl<Op, L: ?Sized, R: ?Sized> NoOperator<Op, L, R> for &Applied<Op, L, R> {}

/// `base[index]` as a method, so that rustc dereferences the base as it does for indexing.
pub trait IndexProbe<I>: Index<I> {
    fn __device_index(&mut self, _: Slot<Sides<Self, I>>, _: I) -> &mut Self::Output
    where
        Self: Operator<op::Index, I>,
    {
        never()
    }
}

impl<I, T: Index<I> + ?Sized> IndexProbe<I> for T {}

impl<T, I, const N: usize> Operator<op::Index, I> for [T; N] {
    fn implementation() -> Fact {
        Fact::Absent
    }
}

impl<T, I> Operator<op::Index, I> for [T] {
    fn implementation() -> Fact {
        Fact::Absent
    }
}

#[diagnostic::on_unimplemented(
    message = "an `Out` cannot be indexed, as each of its elements belongs to one thread",
    label = "this is an `Out`",
    note = "write `for (i, item) in t.own(out)`, or take a `&[Scatter<T>]` and write `out[i].set(value)`"
)]
pub trait IndexOfOut {}

/// Never applies, and gives the advice.
impl<T, I: IndexOfOut> Index<I> for crate::Out<'_, T> {
    type Output = T;

    fn index(&self, _: I) -> &T {
        never()
    }
}

impl<T> crate::Out<'_, T> {
    /// With this, the copy of a body adds no second error.
    #[doc(hidden)]
    pub fn __device_index(&mut self, _: Slot<Sides<[T], usize>>, _: usize) -> &mut T {
        never()
    }
}

/// The table of a type's operators, for generic code that meets the type without naming it.
#[doc(hidden)]
#[macro_export]
macro_rules! __operators {
    ($ty:ty, numeric) => {
        <$ty as $crate::__private::NumericInstance>::operators().unwrap_or($crate::__operators!($ty))
    };
    ($ty:ty) => {
        |operator| {
            use $crate::__private::operator::table::{BinaryOp as B, Operator as O, UnaryOp as U};
            if let O::Deref = operator {
                return ::std::vec![(::core::option::Option::None, (&$crate::__private::Slot::<$ty>::new()).__derefs())];
            }
            $crate::__operators!(@match operator, $ty,
                O::Binary(B::Add) => Add [], O::Binary(B::Sub) => Sub [], O::Binary(B::Rem) => Rem [],
                O::Binary(B::Mul) => Mul [f32 f64], O::Binary(B::Div) => Div [f32 f64],
                O::Binary(B::BitAnd) => BitAnd [], O::Binary(B::BitOr) => BitOr [], O::Binary(B::BitXor) => BitXor [],
                O::Binary(B::Shl) => Shl [], O::Binary(B::Shr) => Shr [],
                O::Update(B::Add) => AddAssign [], O::Update(B::Sub) => SubAssign [], O::Update(B::Rem) => RemAssign [],
                O::Update(B::Mul) => MulAssign [f32 f64], O::Update(B::Div) => DivAssign [f32 f64],
                O::Update(B::BitAnd) => BitAndAssign [], O::Update(B::BitOr) => BitOrAssign [],
                O::Update(B::BitXor) => BitXorAssign [], O::Update(B::Shl) => ShlAssign [], O::Update(B::Shr) => ShrAssign [],
                O::Binary(B::Eq) => PartialEq [], O::Binary(B::Lt) => PartialOrd [];
                O::Unary(U::Neg) => Neg, O::Unary(U::Not) => Not, O::Cmp => Ord, O::Next => Iterator,
                O::NextBack => DoubleEndedIterator, O::Remaining => ExactSizeIterator)
        }
    };
    (@match $operator:ident, $ty:ty, $($binary:pat => $b:ident [$($right:ty)*]),*; $($unary:pat => $u:ident),*) => {
        match $operator {
            $($binary => ::std::vec![
                (::core::option::Option::None, $crate::__operators!(@find $b, $ty, $ty)),
                $((::core::option::Option::Some(<$right as $crate::Value>::__type()), $crate::__operators!(@find $b, $ty, $right)),)*
            ],)*
            $($unary => ::std::vec![(::core::option::Option::None, $crate::__operators!(@find $u, $ty, ()))],)*
            _ => ::std::vec::Vec::new(),
        }
    };
    (@find $op:ident, $left:ty, $right:ty) => {
        (&$crate::__private::Slot::<$crate::__private::operator::Sides<$left, $right>>::new()
            .of_operator($crate::__private::op::$op))
            .__any_operator()
    };
}

/// Implements `NumericInstance`. A generic type's own table misses each `impl` that has bounds, such as
/// `impl<T: Mul> Mul for Complex<T>`, and the table of `Complex<f32>` does not.
#[doc(hidden)]
#[macro_export]
macro_rules! __numeric_operators {
    ([$($generics:tt)*] $ty:ty [$($bounds:tt)*] $before:tt $after:tt) => {
        impl $($generics)* $crate::__private::NumericInstance for $ty $($bounds)* {
            fn operators() -> ::core::option::Option<$crate::__private::operator::table::Operators> {
                use $crate::__private::probes::*;
                $crate::__numeric_operators!(@each $before $after f32 f64 i32 u32 i64 u64);
                ::core::option::Option::None
            }
        }
    };
    (@each $before:tt $after:tt $($number:ident)*) => { $($crate::__numeric_operators!(@one $before $after $number);)* };
    (@one [$($before:tt)*] [$($after:tt)*] $number:ident) => {
        // The first test keeps the other tables out of the binary.
        if const { ::core::mem::size_of::<Self>() == ::core::mem::size_of::<$($before)* $number $($after)*>() }
            && $crate::__private::wrapping::same::<Self, $($before)* $number $($after)*>()
        {
            return ::core::option::Option::Some($crate::__operators!($($before)* $number $($after)*));
        }
    };
}

pub mod table {
    pub use isokern_ir::source::{Operator, Operators};
    pub use isokern_ir::{BinaryOp, UnaryOp};
}
