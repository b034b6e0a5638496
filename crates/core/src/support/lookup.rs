//! The receivers that Rust tries for a method before the one that its twin takes.
//!
//! A twin is found by the same steps as its method, but only among marked items. So no method of that name may take
//! any earlier receiver. The macros call the name on each, with a trait of their own in scope that has it too: any
//! other trait makes that call ambiguous, and an inherent method gives it another type.

use std::marker::PhantomData;
use std::ops::Deref;

use super::{Receiver, Twin, never};

/// The receiver of a twin that names none.
pub struct NoReceiver;

/// A call on an `X` that has found a twin which takes an `R`. `No` stands in where there is no earlier receiver,
/// and has the method as its own.
pub struct Lookup<X: ?Sized, R: ?Sized, No>(PhantomData<X>, PhantomData<R>, PhantomData<No>);

impl<X: ?Sized, R: ?Sized, No> Lookup<X, R, No> {
    pub fn new(_: No) -> Self {
        never()
    }

    #[allow(clippy::mut_from_ref)]
    pub fn on<'a>(&self, _receiver: &X) -> &'a mut X {
        never()
    }

    pub fn found(&self, _result: &impl Found<Takes = R>) {}
}

/// What a call of a twin, or of the first step towards one, returns.
pub trait Found {
    type Takes: ?Sized;
}

impl<R, D, Takes: ?Sized> Found for Twin<R, D, Takes> {
    type Takes = Takes;
}

impl<T, const FLOAT: bool, const SIGNED: bool, const UNSIGNED: bool> Found
    for Receiver<T, FLOAT, SIGNED, UNSIGNED>
{
    type Takes = T;
}

/// An earlier receiver that is not a reference, and so may have no size.
pub struct ByValue<T: ?Sized, No>(PhantomData<No>, PhantomData<T>);

pub trait Passable {
    type Receiver;

    fn __receiver(self) -> Self::Receiver
    where
        Self: Sized,
    {
        never()
    }
}

impl<T, No> Passable for &&ByValue<T, No> {
    type Receiver = T;
}

impl<T: ?Sized, No> Passable for &ByValue<T, No> {
    type Receiver = No;
}

/// The first `impl` that fits wins, as it takes off the fewest references.
pub trait Earlier: Sized {
    type Receivers;

    fn __earlier(self) -> Self::Receivers {
        never()
    }
}

macro_rules! earlier {
    ($(
        [$($generics:tt)*] $lookup:ty => $a:ty, $b:ty, $c:ty, $d:ty, $e:ty, $f:ty;
    )*) => {$(
        impl<'a, $($generics)*, No> Earlier for $lookup {
            type Receivers = (ByValue<$a, No>, $b, $c, ByValue<$d, No>, $e, $f);
        }
    )*};
}

earlier! {
    [X: ?Sized] &'a &&&&&&&&Lookup<X, X, No> => No, No, No, No, No, No;
    [X: ?Sized] &'a &&&&&&&Lookup<X, &X, No> => X, No, No, No, No, No;
    [X: ?Sized] &'a &&&&&&Lookup<X, &mut X, No> => X, &'a X, No, No, No, No;
    [X: ?Sized] &'a &&&&&Lookup<X, NoReceiver, No> => No, No, No, No, No, No;
    [X: Deref] &'a &&&&Lookup<X, X::Target, No> => X, &'a X, &'a mut X, No, No, No;
    [X: Deref] &'a &&&Lookup<X, &X::Target, No> => X, &'a X, &'a mut X, X::Target, No, No;
    [X: Deref] &'a &&Lookup<X, &mut X::Target, No> => X, &'a X, &'a mut X, X::Target, &'a X::Target, No;
    [X: Deref, R: ?Sized] &'a &Lookup<X, R, No> => X, &'a X, &'a mut X, X::Target, &'a X::Target, &'a mut X::Target;
    [X: ?Sized, R: ?Sized] &'a Lookup<X, R, No> => X, &'a X, &'a mut X, No, No, No;
}

/// What the macros' own method returns. It is declared where isokern has no name.
type Unclaimed = [[(); 0]; 0];

#[diagnostic::on_unimplemented(
    message = "the type has its own method of this name, which is not marked",
    label = "Rust calls that method here",
    note = "put `#[device]` on the `impl` that defines it"
)]
pub trait IsUnclaimed {}

impl IsUnclaimed for (Unclaimed, Unclaimed, Unclaimed, Unclaimed, Unclaimed, Unclaimed) {}

pub fn unclaimed(_: impl IsUnclaimed) {}

/// The type of a flag that a type does not have.
pub struct NoFlag;

/// Implemented for the flags that say that a type and its method are marked, if `Own` may then be the method that the
/// type's path finds, and `Traits` that of the trait.
#[diagnostic::on_unimplemented(
    message = "the type has its own method of this name, which hides the trait's",
    label = "hidden by the type's own method",
    note = "put `#[device]` on that method's `impl` too"
)]
pub trait NotHidden<Own, Traits> {}

impl<Same> NotHidden<Same, Same> for (bool, NoFlag) {}
impl<Own, Traits> NotHidden<Own, Traits> for (bool, bool) {}
impl<Own, Traits, Method> NotHidden<Own, Traits> for (NoFlag, Method) {}

pub fn not_hidden<Own, Traits>(_: Own, _: Traits, _flags: impl NotHidden<Own, Traits>) {}
