//! What a call finds where a function has no twin, and the messages for that.

use crate::__private::{Constructor, Marked, Twin, never};

/// What a call finds in place of the type that `#[device]` puts next to a function.
pub enum UnmarkedFunction {}

#[diagnostic::on_unimplemented(
    message = "kernels can only call functions that are marked `#[device]`",
    label = "this function is not marked",
    note = "put `#[device]` on it; for a function of another crate, write a marked one that does the same"
)]
pub trait MarkedFunction {}

/// Never applies, and makes rustc blame `MarkedFunction`.
pub trait Twinless {
    fn __device() {}
}

impl<T: MarkedFunction> Twinless for T {}

/// What a type says of a name that has found it, unless it holds a function's twin.
pub trait Named: Sized {
    const __ORIGIN: Marked = Marked;

    fn __applied<A>(self, _: A) -> Twin<Self, Constructor<Self>> {
        never()
    }
}

impl<T> Named for T {}

/// The twins of the standard enums' constructors.
#[allow(non_snake_case)]
pub trait SomeTwin<T>: Sized {
    fn Some__(_: T) -> Twin<Self, Constructor<Self>> {
        never()
    }
}

impl<T> SomeTwin<T> for Option<T> {}

#[allow(non_snake_case)]
pub trait ResultTwins<T, E>: Sized {
    fn Ok__(_: T) -> Twin<Self, Constructor<Self>> {
        never()
    }

    fn Err__(_: E) -> Twin<Self, Constructor<Self>> {
        never()
    }
}

impl<T, E> ResultTwins<T, E> for Result<T, E> {}

#[diagnostic::on_unimplemented(
    message = "the type has its own method of this name, which is not marked",
    label = "this is not the standard trait's method",
    note = "put `#[device]` on the `impl` that defines it"
)]
pub trait OwnMethodIsMarked {}

/// The argument of an `impl` of a trait with twins that never applies. It has all that those traits ask of one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decoy;

impl Iterator for Decoy {
    type Item = ();

    fn next(&mut self) -> Option<()> {
        None
    }
}

impl ExactSizeIterator for Decoy {}

/// What keeps such an `impl` from applying.
pub trait Impossible {}
