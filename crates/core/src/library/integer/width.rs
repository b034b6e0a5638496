//! What the generic methods know of an integer's type.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Rem, Shl, Shr, Sub};

use super::methods::{BitMethods, IntegerMethods, OverflowMethods, SignedMethods, UnsignedMethods};
use crate::__private::{Decoy, Receiver, never};
use crate::library::intrinsics::{mul_high, same};
use crate::{Value, device};

/// Kernels use its constants and types. Its functions are for the CPU's bodies alone.
pub trait Integer:
    Value
    + Copy
    + Ord
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    type Unsigned: Integer;
    type Signed: Integer;
    /// The unsigned type of at least 32 bits that a GPU's bit instructions work on.
    type Word: Integer;
    type Bytes: Value + AsMut<[u8]>;

    const ZERO: Self;
    const ONE: Self;
    const MIN: Self;
    const MAX: Self;
    const BITS: u32;
    const IS_SIGNED: bool;
    const ZERO_BYTES: Self::Bytes;

    fn extended(self) -> u64;
    fn cut(bits: u64) -> Self;
    fn reversed(self) -> Self;
    /// How many bits are set, how many zeros lead, and how many trail.
    fn counts(self) -> [u32; 3];
}

pub trait Signed: Integer {}
pub trait Unsigned: Integer {}

macro_rules! integer {
    ($ty:ident, $unsigned:ident, $signed:ident, $word:ident) => {
        impl Integer for $ty {
            type Unsigned = $unsigned;
            type Signed = $signed;
            type Word = $word;
            type Bytes = [u8; size_of::<$ty>()];

            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MIN: Self = $ty::MIN;
            const MAX: Self = $ty::MAX;
            const BITS: u32 = $ty::BITS;
            const IS_SIGNED: bool = $ty::MIN != 0;
            const ZERO_BYTES: Self::Bytes = [0; _];

            #[inline(always)]
            fn extended(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn cut(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn reversed(self) -> Self {
                self.reverse_bits()
            }

            #[inline(always)]
            fn counts(self) -> [u32; 3] {
                [self.count_ones(), self.leading_zeros(), self.trailing_zeros()]
            }
        }
    };
}

/// Also the step that hides users' traits from a call of a number's own method.
macro_rules! integers {
    ($($unsigned:ident $signed:ident $word:ident;)*) => {$(
        integer!($unsigned, $unsigned, $signed, $word);
        integer!($signed, $unsigned, $signed, $word);
        impl Unsigned for $unsigned {}
        impl Signed for $signed {}

        impl<const A: bool, const B: bool> Receiver<$unsigned, A, B, true> {
            #[inline(always)]
            pub fn __inherent(self) -> impl Methods<$unsigned> + UnsignedMethods<$unsigned> {
                self.0
            }
        }

        impl<const A: bool, const B: bool> Receiver<$signed, A, true, B> {
            #[inline(always)]
            pub fn __inherent(self) -> impl Methods<$signed> + SignedMethods<$signed> {
                self.0
            }
        }
    )*};
}

integers! {
    u8 i8 u32;
    u16 i16 u32;
    u32 i32 u32;
    u64 i64 u64;
    usize isize u64;
}

/// The methods that all integers have.
pub trait Methods<T: Integer>: BitMethods<T> + IntegerMethods<T> + OverflowMethods<T> {}

impl<T: Integer> Methods<T> for T {}

/// `value as B`.
#[device(crate = crate)]
#[builtin(Convert)]
pub fn cast<A: Integer, B: Integer>(value: A) -> B {
    B::cut(value.extended())
}

#[device(crate = crate)]
pub fn is_negative<T: Integer>(value: T) -> bool {
    let zero = T::ZERO;
    T::IS_SIGNED && value < zero
}

/// The absolute value, which always fits.
#[device(crate = crate)]
pub fn magnitude<T: Integer>(value: T) -> u64 {
    cast::<T::Unsigned, u64>(cast::<T, T::Unsigned>(if is_negative(value) { T::ZERO - value } else { value }))
}

/// The high and low halves of a product.
#[device(crate = crate)]
#[on_gpu((mul_high(a, b), a * b))]
pub fn wide_product(a: u64, b: u64) -> (u64, u64) {
    let product = u128::from(a) * u128::from(b);
    ((product >> 64) as u64, product as u64)
}

#[device(crate = crate)]
#[on_gpu({ let all: &mut [u8] = same(bytes); all })]
pub fn as_slice<B: AsMut<[u8]>>(bytes: &mut B) -> &mut [u8] {
    bytes.as_mut()
}

#[device(crate = crate)]
pub fn unless_overflowed<T>((value, overflowed): (T, bool)) -> Option<T> {
    (!overflowed).then_some(value)
}

#[device(crate = crate)]
#[track_caller]
pub fn strictly<T>((value, overflowed): (T, bool)) -> T {
    assert!(!overflowed, "attempt to compute a value that overflows");
    value
}

/// The value, or else the end of its type that it has passed.
#[device(crate = crate)]
pub fn saturated<T: Integer>((value, overflowed): (T, bool), is_below: bool) -> T {
    let end = if is_below { T::MIN } else { T::MAX };
    if overflowed { end } else { value }
}

/// The traits of the methods have a second `impl` for this argument, which never applies.
macro_rules! decoy {
    ($($operator:ident<$right:ty> $method:ident,)*) => {
        $(impl $operator<$right> for Decoy {
            type Output = Self;

            fn $method(self, _: $right) -> Self {
                self
            }
        })*

        impl Not for Decoy {
            type Output = Self;

            fn not(self) -> Self {
                self
            }
        }

        impl Value for Decoy {
            fn __type() -> isokern_ir::Type {
                never()
            }
        }

        impl Integer for Decoy {
            type Unsigned = Self;
            type Signed = Self;
            type Word = Self;
            type Bytes = [u8; 0];

            const ZERO: Self = Self;
            const ONE: Self = Self;
            const MIN: Self = Self;
            const MAX: Self = Self;
            const BITS: u32 = 0;
            const IS_SIGNED: bool = false;
            const ZERO_BYTES: Self::Bytes = [];

            fn extended(self) -> u64 { never() }
            fn cut(_: u64) -> Self { never() }
            fn reversed(self) -> Self { never() }
            fn counts(self) -> [u32; 3] { never() }
        }

        impl Signed for Decoy {}
        impl Unsigned for Decoy {}
    };
}

decoy! {
    Add<Self> add, Sub<Self> sub, Mul<Self> mul, Div<Self> div, Rem<Self> rem,
    BitAnd<Self> bitand, BitOr<Self> bitor, BitXor<Self> bitxor, Shl<u32> shl, Shr<u32> shr,
}
