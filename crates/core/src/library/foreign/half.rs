//! `f16` and `bf16`. Their arithmetic is that of `f32`, rounded.

use std::cmp::Ordering;

use half::{bf16, f16};

use crate::__private::{Operand, op};
use crate::device;
use crate::library::foreign_operator;
use crate::library::intrinsics::same;

const F16_LEAST_NORMAL: f32 = 1.0 / (1 << 14) as f32;
/// From here on, the nearest `f16` is infinite.
const F16_OVERFLOW: f32 = 65520.0;
/// The difference between the exponents' biases, where an `f32` has it.
const F16_REBIAS: u32 = (127 - 15) << 23;

/// Drops the lowest bits, rounding to the nearest and ties to even.
#[device(crate = crate)]
fn rounded(bits: u32, dropped: u32) -> u32 {
    (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped
}

#[device(crate = crate)]
pub fn to_bf16(value: f32) -> u16 {
    rounded(value.to_bits(), 16) as u16
}

#[device(crate = crate)]
fn from_bf16(bits: u16) -> f32 {
    f32::from_bits((bits as u32) << 16)
}

#[device(crate = crate)]
pub fn to_f16(value: f32) -> u16 {
    let magnitude = value.abs();
    let bits = if magnitude < F16_LEAST_NORMAL {
        // The last place of this sum is the least subnormal.
        (magnitude + 0.5).to_bits() - 0.5f32.to_bits()
    } else if magnitude < F16_OVERFLOW {
        rounded(magnitude.to_bits() - F16_REBIAS, 13)
    } else {
        0x7c00 | (value.is_nan() as u32) << 9
    };
    (bits | value.to_bits() >> 16 & 0x8000) as u16
}

#[device(crate = crate)]
pub fn from_f16(bits: u16) -> f32 {
    let magnitude = bits as u32 & 0x7fff;
    let wide = match magnitude {
        ..0x400 => (magnitude as f32 * (F16_LEAST_NORMAL / 1024.0)).to_bits(),
        0x400..0x7c00 => (magnitude << 13) + F16_REBIAS,
        _ => magnitude << 13 | f32::INFINITY.to_bits(),
    };
    f32::from_bits(wide | (bits as u32 & 0x8000) << 16)
}

/// Either type as a GPU has it.
struct Bits {
    bits: u16,
}

macro_rules! halves {
    ($($ty:ident $methods:ident $narrow:ident $widen:ident;)*) => {$(
        data!($ty, |this| { bits: u16 = this.to_bits() } => $ty::from_bits(bits));

        #[device(crate = crate, extension)]
        impl $methods for $ty {
            #[on_gpu({
                let mut value = $ty::ZERO;
                same::<_, &mut Bits>(&mut value).bits = bits;
                value
            })]
            fn from_bits(bits: u16) -> $ty { $ty::from_bits(bits) }
            #[on_gpu(same::<_, Bits>(self).bits)]
            fn stored_bits(self) -> u16 { self.to_bits() }

            // Devices differ in the NaNs that they make, so all read as one.
            fn to_bits(self) -> u16 { if self.is_nan() { const { $ty::NAN.to_bits() } } else { self.stored_bits() } }

            fn from_f32(value: f32) -> $ty { $ty::from_bits($narrow(value)) }
            fn to_f32(self) -> f32 { $widen(self.stored_bits()) }
            fn to_f64(self) -> f64 { self.to_f32() as f64 }
            fn is_nan(self) -> bool { self.to_f32().is_nan() }
            fn is_finite(self) -> bool { self.to_f32().is_finite() }
            fn is_infinite(self) -> bool { self.to_f32().is_infinite() }
            fn is_sign_negative(self) -> bool { self.to_f32().is_sign_negative() }
            fn is_sign_positive(self) -> bool { self.to_f32().is_sign_positive() }
            fn signum(self) -> $ty { $ty::from_f32(self.to_f32().signum()) }
            fn copysign(self, sign: $ty) -> $ty { $ty::from_f32(self.to_f32().copysign(sign.to_f32())) }
            fn min(self, other: $ty) -> $ty { $ty::from_f32(self.to_f32().min(other.to_f32())) }
            fn max(self, other: $ty) -> $ty { $ty::from_f32(self.to_f32().max(other.to_f32())) }
            #[track_caller]
            fn clamp(self, min: $ty, max: $ty) -> $ty { $ty::from_f32(self.to_f32().clamp(min.to_f32(), max.to_f32())) }
        }

        arithmetic! {
            Add AddAssign |a: $ty, b: $ty| $ty::from_f32(a.to_f32() + b.to_f32());
            Sub SubAssign |a: $ty, b: $ty| $ty::from_f32(a.to_f32() - b.to_f32());
            Mul MulAssign |a: $ty, b: $ty| $ty::from_f32(a.to_f32() * b.to_f32());
            Div DivAssign |a: $ty, b: $ty| $ty::from_f32(a.to_f32() / b.to_f32());
            Rem RemAssign |a: $ty, b: $ty| $ty::from_f32(a.to_f32() % b.to_f32());
        }
        foreign_operator!([] Neg<()> for $ty, |a: $ty| -> $ty { $ty::from_f32(-a.to_f32()) });
        foreign_operator!([] From<$ty> for f32, |a: $ty| -> f32 { a.to_f32() });
        foreign_operator!([] From<$ty> for f64, |a: $ty| -> f64 { a.to_f64() });
        foreign_operator!([] PartialEq<$ty> for $ty, |a: &$ty, b: &$ty| -> bool { a.to_f32() == b.to_f32() });
        foreign_operator!([] PartialOrd<$ty> for $ty, |a: &$ty, b: &$ty| -> Option<Ordering> {
            a.to_f32().partial_cmp(&b.to_f32())
        });
        impl Operand<op::PartialEq> for $ty {}
        impl Operand<op::PartialOrd> for $ty {}
    )*};
}

halves! {
    f16 F16Methods to_f16 from_f16;
    bf16 Bf16Methods to_bf16 from_bf16;
}
