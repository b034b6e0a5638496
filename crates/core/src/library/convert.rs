//! Conversions, copies, defaults, and functions used as values.

use isokern_ir::source::{Fact, Source};

use super::intrinsics::convert;
use super::on_host;
use crate::__private::operator::Primitive;
use crate::__private::{Describe, Operator, Slot, Twin, never, op};
use crate::{Value, device};

#[device(crate = crate)]
#[on_gpu(convert::<A, B>(_value))]
fn widen<A, B: Primitive>(_value: A) -> B {
    never()
}

impl<A: Primitive, B: Primitive> Operator<op::From, A> for B {
    fn implementation() -> Fact {
        let slot = Slot::new();
        let _ = widen::__device::<A, B>.__device_plain(slot);
        slot.callee()
    }
}

fn conversion<A, B: Operator<op::From, A>>() -> Source {
    match B::implementation() {
        Fact::Callee(callee) => (callee.describe)(),
        _ => unreachable!("a conversion is never derived"),
    }
}

#[allow(non_snake_case)]
pub trait FromMethods<A>: From<A> {
    #[inline(always)]
    fn from__(value: A) -> Twin<Self, impl Describe>
    where
        Self: Operator<op::From, A>,
    {
        Twin::new(Self::from(value), || conversion::<A, Self>())
    }
}

impl<A, B: From<A>> FromMethods<A> for B {}

#[allow(non_snake_case)]
pub trait IntoMethods: Sized {
    #[inline(always)]
    fn into__<B: From<Self> + Operator<op::From, Self>>(self) -> Twin<B, impl Describe, Self> {
        Twin::new(B::from(self), || conversion::<Self, B>())
    }
}

impl<A> IntoMethods for A {}

#[device(crate = crate, extension)]
impl<T: Default> DefaultMethods<T> for T {
    #[on_gpu(on_host!(T::default()))]
    fn default() -> Self
    where
        Self: Value,
    {
        T::default()
    }
}

#[device(crate = crate, extension)]
impl<T: Copy> CloneMethods<T> for T {
    fn clone(&self) -> Self {
        *self
    }
}

macro_rules! plain_functions {
    ($($name:ident($($argument:ident: $ty:ident),*);)*) => {$(
        /// Makes a twin a function with its ordinary result again.
        pub trait $name<$($ty,)* R, D, K: ?Sized>: Fn($($ty),*) -> Twin<R, D, K> + Copy {
            #[inline(always)]
            fn __device_plain(self, _: Slot<D>) -> impl Fn($($ty),*) -> R + Copy {
                move |$($argument),*| self($($argument),*).value()
            }

            /// The same, with the generic arguments of the function that was written.
            #[inline(always)]
            fn __device_value<W: Fn($($ty),*) -> R>(
                self,
                slot: Slot<D>,
                _written: impl Fn() -> W,
            ) -> impl Fn($($ty),*) -> R + Copy {
                self.__device_plain(slot)
            }
        }

        impl<$($ty,)* R, D, K: ?Sized, F: Fn($($ty),*) -> Twin<R, D, K> + Copy> $name<$($ty,)* R, D, K> for F {}
    )*};
}

plain_functions! {
    PlainFunction0();
    PlainFunction1(a: A);
    PlainFunction2(a: A, b: B);
    PlainFunction3(a: A, b: B, c: C);
    PlainFunction4(a: A, b: B, c: C, e: E);
}
