//! What a closure is run over: buffers to read, buffers to change, and indices.

use std::marker::PhantomData;
use std::ops::Range;

use crate::kernel::owned::{Length, Owned};
use crate::kernel::param::Within;
use crate::library::intrinsics::element;
use crate::{Arg, Args, Buffer, Data, Error, Out, Param, Result, View, ViewMut, device};

/// A kernel's parameter without its lifetime.
pub trait Kind: 'static {
    type Param<'a>: Param + Within<'a> + Owned<Index = usize, Region = Length>;
}

/// The tuple that a closure gets for one index of these columns.
pub type Items<'a, C> = <<<C as Columns>::Kind as Kind>::Param<'a> as Owned>::Item;

/// A tuple of up to six columns of one length. `&buffer` or a `View` gives a closure each `T`, `&mut buffer` or a `ViewMut`
/// each `&mut T`, and a range each `usize`.
pub trait Columns {
    #[doc(hidden)]
    type Kind: Kind;
    #[doc(hidden)]
    type Argument: Arg<<Self::Kind as Kind>::Param<'static>>;

    /// With the length.
    #[doc(hidden)]
    fn __argument(self) -> Result<(Self::Argument, usize)>;
}

pub struct Read<T>(PhantomData<T>);
pub struct Write<T>(PhantomData<T>);

#[derive(Args)]
#[isokern(crate = crate)]
pub struct Input<'a, T: Data> {
    items: &'a [T],
}

#[derive(Clone, Copy, Data)]
#[isokern(crate = crate)]
pub struct Indices {
    start: usize,
    len: usize,
}

impl<T: Data> Kind for Read<T> {
    type Param<'a> = Input<'a, T>;
}

impl<T: Data> Kind for Write<T> {
    type Param<'a> = Out<'a, T>;
}

impl Kind for Indices {
    type Param<'a> = Self;
}

#[device(crate = crate)]
impl<T: Data> Owned for Input<'_, T> {
    type Index = usize;
    type Region = Length;
    type Item = T;

    fn region(&self) -> Length {
        Length(self.items.len())
    }

    #[on_gpu(*element(self.items, index))]
    fn item(&self, index: usize) -> T {
        // SAFETY: the index is in range.
        unsafe { *self.items.get_unchecked(index) }
    }
}

#[device(crate = crate)]
impl Owned for Indices {
    type Index = usize;
    type Region = Length;
    type Item = usize;

    fn region(&self) -> Length {
        Length(self.len)
    }

    fn item(&self, index: usize) -> usize {
        self.start + index
    }
}

macro_rules! columns {
    ($($given:ty => $kind:ident, $argument:ty, |$view:ident: $view_type:ident| $made:expr;)*) => {$(
        impl<'a, T: Data> Columns for $given {
            type Kind = $kind<T>;
            type Argument = $argument;

            fn __argument(self) -> Result<(Self::Argument, usize)> {
                let $view = $view_type::from(self);
                let len = $view.len();
                Ok(($made, len))
            }
        }
    )*};
}

columns! {
    &'a Buffer<T> => Read, InputArgs<View<'a, T>>, |items: View| InputArgs { items };
    View<'a, T> => Read, InputArgs<View<'a, T>>, |items: View| InputArgs { items };
    &'a mut Buffer<T> => Write, ViewMut<'a, T>, |items: ViewMut| items;
    ViewMut<'a, T> => Write, ViewMut<'a, T>, |items: ViewMut| items;
}

impl Columns for Range<usize> {
    type Kind = Indices;
    type Argument = Indices;

    fn __argument(self) -> Result<(Indices, usize)> {
        Ok((Indices { start: self.start, len: self.len() }, self.len()))
    }
}

fn common_length(lengths: &[usize]) -> Result<usize> {
    match lengths.iter().all(|&len| len == lengths[0]) {
        true => Ok(lengths[0]),
        false => Err(Error::Invalid(format!(
            "a closure's columns have the lengths {lengths:?}; slice the longer ones"
        ))),
    }
}

macro_rules! tuples {
    ($(($($column:ident $at:tt)*))*) => {$(
        impl<$($column: Kind),*> Kind for ($($column,)*) {
            type Param<'a> = ($($column::Param<'a>,)*);
        }

        impl<$($column: Columns),*> Columns for ($($column,)*) {
            type Kind = ($($column::Kind,)*);
            type Argument = ($($column::Argument,)*);

            fn __argument(self) -> Result<(Self::Argument, usize)> {
                let all = ($(self.$at.__argument()?,)*);
                let len = common_length(&[$(all.$at.1),*])?;
                Ok((($(all.$at.0,)*), len))
            }
        }
    )*};
}

tuples!((A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5));
