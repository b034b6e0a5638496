//! `try_from` and `try_into`.

use std::array::TryFromSliceError;
use std::convert::Infallible;
use std::num::TryFromIntError;

use isokern_ir::source::{Fact, Source};
use isokern_ir::{Constant, Type};

use super::intrinsics::convert;
use crate::__private::operator::Primitive;
use crate::__private::{Describe, Operand, Operator, Slot, Twin, never, op, wrapping};
use crate::{Value, device};

/// Each of the standard errors, as a GPU has it. None holds anything.
#[device(crate = crate)]
#[derive(PartialEq)]
struct DoesNotFit;

macro_rules! errors {
    ($($error:ty),*) => {$(
        impl Value for $error {
            fn __type() -> Type {
                DoesNotFit::__type()
            }

            fn __constant(&self) -> Constant {
                DoesNotFit.__constant()
            }
        }

        impl Operand<op::PartialEq> for $error {}
    )*};
}
errors!(TryFromIntError, TryFromSliceError, Infallible);

// Only GPUs run these conversions.

#[device(crate = crate)]
#[on_gpu(Ok::<B, DoesNotFit>(convert::<A, B>(_value)))]
fn lossless<A, B: Primitive>(_value: A) {
    never()
}

#[device(crate = crate)]
#[on_gpu({
    let cut = convert::<A, B>(_value);
    // Two integers with the same 64 bits can differ only in their signs.
    let keeps_sign = (convert::<A, f32>(_value) < 0.0) == (convert::<B, f32>(cut) < 0.0);
    if keeps_sign && convert::<A, u64>(_value) == convert::<B, u64>(cut) { Ok(cut) } else { Err(DoesNotFit) }
})]
fn narrow<A: Primitive, B: Primitive>(_value: A) {
    never()
}

#[device(crate = crate)]
#[on_gpu(match convert::<A, u64>(_value) {
    bit @ 0..2 => Ok(bit == 1),
    _ => Err(DoesNotFit),
})]
fn truth<A>(_value: A) {
    never()
}

#[device(crate = crate)]
fn borrow<T, const N: usize>(items: &[T]) -> Result<&[T; N], DoesNotFit> {
    items.first_chunk::<N>().filter(|_| items.len() == N).ok_or(DoesNotFit)
}

#[device(crate = crate)]
fn copy<T: Copy, const N: usize>(items: &[T]) -> Result<[T; N], DoesNotFit> {
    Ok(*borrow::<T, N>(items)?)
}

macro_rules! fact {
    ($function:ident::<$($argument:ty),*>) => {{
        let slot = Slot::new();
        let _ = $function::__device::<$($argument),*>.__device_plain(slot);
        slot.callee()
    }};
}

impl<A: Primitive, B: Primitive + TryFrom<A>> Operator<op::TryFrom, A> for B {
    fn implementation() -> Fact {
        use super::methods::*;
        match () {
            () if wrapping::same::<B::Error, Infallible>() => fact!(lossless::<A, B>),
            () if wrapping::same::<B, bool>() => fact!(truth::<A>),
            () => fact!(narrow::<A, B>),
        }
    }
}

macro_rules! arrays {
    ($($from:ty => $to:ty, $function:ident $(, $bound:ident)?;)*) => {$(
        impl<T $(: $bound)?, const N: usize> Operator<op::TryFrom, $from> for $to {
            fn implementation() -> Fact {
                let slot = Slot::new();
                let _ = || $function::__device::<T, N>(&[]).tied(slot).is_ok();
                slot.callee()
            }
        }
    )*};
}

arrays! {
    &[T] => [T; N], copy, Copy;
    &mut [T] => [T; N], copy, Copy;
    &[T] => &[T; N], borrow;
    &mut [T] => &mut [T; N], borrow;
}

fn conversion<A, B: Operator<op::TryFrom, A>>() -> Source {
    match B::implementation() {
        Fact::Callee(callee) => (callee.describe)(),
        _ => unreachable!("a conversion is never derived"),
    }
}

#[allow(non_snake_case)]
pub trait TryFromMethods<A>: TryFrom<A> {
    #[inline(always)]
    fn try_from__(value: A) -> Twin<Result<Self, Self::Error>, impl Describe>
    where
        Self: Operator<op::TryFrom, A>,
    {
        Twin::new(Self::try_from(value), || conversion::<A, Self>())
    }
}

impl<A, B: TryFrom<A>> TryFromMethods<A> for B {}

#[allow(non_snake_case)]
pub trait TryIntoMethods: Sized {
    #[inline(always)]
    fn try_into__<B>(self) -> Twin<Result<B, B::Error>, impl Describe, Self>
    where
        B: TryFrom<Self> + Operator<op::TryFrom, Self>,
    {
        Twin::new(B::try_from(self), || conversion::<Self, B>())
    }
}

impl<A> TryIntoMethods for A {}
