//! `ControlFlow`, and the folds that may end early.

use std::ops::ControlFlow;

use crate::__private::{Constructor, Decoy, Impossible, Twin, never};
use crate::device;

/// What the standard library's unstable `Try` is.
#[device(crate = crate)]
pub trait Attempt: Sized {
    type Output;

    fn succeeded(output: Self::Output) -> Self;

    /// The value to go on with, or itself.
    fn outcome(self) -> Result<Self::Output, Self>;
}

macro_rules! attempts {
    ($([$($generics:tt)*] $ty:ty, $($success:ident)::+;)*) => {$(
        #[device(crate = crate)]
        impl<$($generics)*> Attempt for $ty {
            type Output = T;

            fn succeeded(output: T) -> Self {
                $($success)::+(output)
            }

            fn outcome(self) -> Result<T, Self> {
                match self {
                    $($success)::+(output) => Ok(output),
                    failure => Err(failure),
                }
            }
        }
    )*};
}

attempts! {
    [T] Option<T>, Some;
    [T, E] Result<T, E>, Ok;
    [B, T] ControlFlow<B, T>, ControlFlow::Continue;
}

#[device(crate = crate, extension)]
pub trait AttemptMethods<Key = ()>: Iterator + Sized {
    fn try_fold<B, F: FnMut(B, Self::Item) -> R, R: Attempt<Output = B>>(&mut self, start: B, mut f: F) -> R {
        let mut folded = start;
        for item in self {
            match f(folded, item).outcome() {
                Ok(next) => folded = next,
                Err(failure) => return failure,
            }
        }
        R::succeeded(folded)
    }

    fn try_rfold<B, F: FnMut(B, Self::Item) -> R, R: Attempt<Output = B>>(&mut self, start: B, f: F) -> R
    where
        Self: DoubleEndedIterator,
    {
        self.rev().try_fold(start, f)
    }

    fn try_for_each<F: FnMut(Self::Item) -> R, R: Attempt<Output = ()>>(&mut self, mut f: F) -> R {
        self.try_fold((), |(), item| f(item))
    }
}

impl<I: Iterator> AttemptMethods for I {}
impl<I: Iterator + Impossible> AttemptMethods<Decoy> for I {}

#[device(crate = crate, extension)]
impl<B, C> ControlFlowMethods<B, C> for ControlFlow<B, C> {
    fn is_break(&self) -> bool {
        matches!(self, ControlFlow::Break(_))
    }
    fn is_continue(&self) -> bool {
        !self.is_break()
    }
    fn break_value(self) -> Option<B> {
        if let ControlFlow::Break(value) = self { Some(value) } else { None }
    }
    fn continue_value(self) -> Option<C> {
        if let ControlFlow::Continue(value) = self { Some(value) } else { None }
    }
}

/// The twins of its constructors.
#[allow(non_snake_case)]
pub trait ControlFlowTwins<B, C>: Sized {
    fn Break__(_: B) -> Twin<Self, Constructor<Self>> {
        never()
    }

    fn Continue__(_: C) -> Twin<Self, Constructor<Self>> {
        never()
    }
}

impl<B, C> ControlFlowTwins<B, C> for ControlFlow<B, C> {}
