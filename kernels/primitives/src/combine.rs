//! An operator as the kernels get it: a value, which may carry state.

use std::marker::PhantomData;

use isokern::Function;
use isokern::prelude::*;

use crate::Operator;

/// What reductions and scans of `T` take as their operator: an [`Operator`], or what [`operator`] gives. Leave `C` to the
/// compiler.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no operator for `{T}`",
    note = "implement `Operator<{T}>` for it, or use `operator(identity, closure!(..))`"
)]
pub trait AnyOperator<T: Data, C: Combine<T>>: 'static {
    #[doc(hidden)]
    fn carried(self) -> C;
}

/// An [`Operator`] whose functions have `self`. Only this crate implements it.
#[doc(hidden)]
#[device]
pub trait Combine<T: Data>: Data {
    const IGNORES_ORDER: bool;
    const FITS_WORD: bool;

    fn identity(self) -> T;
    fn combine(self, earlier: T, later: T) -> T;
    fn to_word(self, value: T) -> u32;
    fn of_word(self, word: u32) -> T;
}

/// Stands for an [`Operator`].
#[derive(Data)]
pub struct Stateless<O>(PhantomData<fn() -> O>);

impl<O> Clone for Stateless<O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<O> Copy for Stateless<O> {}

#[device]
impl<O> Stateless<O> {
    pub(crate) fn new() -> Self {
        Self(PhantomData)
    }
}

#[device]
impl<T: Data, O: Operator<T>> Combine<T> for Stateless<O> {
    const IGNORES_ORDER: bool = O::IGNORES_ORDER;
    const FITS_WORD: bool = O::FITS_WORD;

    fn identity(self) -> T {
        O::identity()
    }

    fn combine(self, earlier: T, later: T) -> T {
        O::combine(earlier, later)
    }

    fn to_word(self, value: T) -> u32 {
        O::to_word(value)
    }

    fn of_word(self, word: u32) -> T {
        O::from_word(word)
    }
}

impl<T: Data, O: Operator<T>> AnyOperator<T, Stateless<O>> for O {
    fn carried(self) -> Stateless<O> {
        Stateless::new()
    }
}

/// What [`operator`] gives.
#[derive(Clone, Copy, Data)]
pub struct ClosureOperator<T, F> {
    identity: T,
    combine: F,
}

/// An operator made of an associative [`closure!`](isokern::closure), with the values that it captures:
/// `operator(1, closure!(|a: u64, b: u64| a * b % prime))`.
pub fn operator<T: Data, F: Function<(T, T), Output = T>>(identity: T, combine: F) -> ClosureOperator<T, F> {
    ClosureOperator { identity, combine }
}

#[device]
impl<T: Data, F: Function<(T, T), Output = T>> Combine<T> for ClosureOperator<T, F> {
    const IGNORES_ORDER: bool = false;
    const FITS_WORD: bool = false;

    fn identity(self) -> T {
        self.identity
    }

    fn combine(self, earlier: T, later: T) -> T {
        self.combine.call((earlier, later))
    }

    fn to_word(self, _: T) -> u32 {
        0
    }

    fn of_word(self, _: u32) -> T {
        self.identity
    }
}

impl<T: Data, F: Function<(T, T), Output = T>> AnyOperator<T, Self> for ClosureOperator<T, F> {
    fn carried(self) -> Self {
        self
    }
}
