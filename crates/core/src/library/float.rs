//! `f32` and `f64`.

use std::cmp::Ordering;
use std::num::FpCategory;

use super::intrinsics::bitcast;
use crate::device;

macro_rules! float {
    ($methods:ident, $ty:ident, $bits:ident, $signed:ident, $maths:ident, $($function:ident)*) => {
        #[device(crate = crate, extension)]
        impl $methods for $ty {
            #[builtin(Sqrt)] fn sqrt(self) -> $ty { self.sqrt() }
            #[builtin(MulAdd)] fn mul_add(self, a: $ty, b: $ty) -> $ty { self.mul_add(a, b) }
            #[builtin(Abs)] fn abs(self) -> $ty { self.abs() }
            #[builtin(Floor)] fn floor(self) -> $ty { self.floor() }
            #[builtin(Ceil)] fn ceil(self) -> $ty { self.ceil() }
            #[builtin(Trunc)] fn trunc(self) -> $ty { self.trunc() }
            #[builtin(Round)] fn round(self) -> $ty { self.round() }
            #[builtin(RoundTiesEven)] fn round_ties_even(self) -> $ty { self.round_ties_even() }
            #[builtin(Bitcast)] fn from_bits(bits: $bits) -> $ty { $ty::from_bits(bits) }

            // Devices differ in the NaNs that they make, so all read as one.
            #[on_gpu(if self.is_nan() { const { $ty::INFINITY.to_bits() | 1 << ($ty::MANTISSA_DIGITS - 2) } } else { bitcast(self) })]
            fn to_bits(self) -> $bits {
                if self.is_nan() { $ty::INFINITY.to_bits() | 1 << ($ty::MANTISSA_DIGITS - 2) } else { self.to_bits() }
            }

            fn is_nan(self) -> bool { self != self }
            fn is_finite(self) -> bool { self.abs() < $ty::INFINITY }
            fn is_infinite(self) -> bool { self.abs() == $ty::INFINITY }
            fn is_normal(self) -> bool { self.is_finite() && self.abs() >= $ty::MIN_POSITIVE }
            fn is_sign_negative(self) -> bool { (self.to_bits() as $signed) < 0 }
            fn is_sign_positive(self) -> bool { !self.is_sign_negative() }
            fn copysign(self, sign: $ty) -> $ty { if sign.is_sign_negative() { -self.abs() } else { self.abs() } }
            fn signum(self) -> $ty { if self.is_nan() { self } else { (1.0 as $ty).copysign(self) } }
            fn min(self, other: $ty) -> $ty { if (other < self) | self.is_nan() { other } else { self } }
            fn max(self, other: $ty) -> $ty { if (other > self) | self.is_nan() { other } else { self } }

            #[track_caller]
            fn clamp(self, min: $ty, max: $ty) -> $ty {
                assert!(min <= max);
                let raised = if self < min { min } else { self };
                if raised > max { max } else { raised }
            }

            fn total_cmp(&self, other: &$ty) -> Ordering {
                let key = |bits: $signed| if bits < 0 { bits ^ $signed::MAX } else { bits };
                key(self.to_bits() as $signed).cmp(&key(other.to_bits() as $signed))
            }

            fn is_subnormal(self) -> bool { self != 0.0 && self.abs() < $ty::MIN_POSITIVE }

            fn classify(self) -> FpCategory {
                match self {
                    0.0 => FpCategory::Zero,
                    _ if self.is_nan() => FpCategory::Nan,
                    _ if self.is_infinite() => FpCategory::Infinite,
                    _ if self.is_normal() => FpCategory::Normal,
                    _ => FpCategory::Subnormal,
                }
            }

            fn next_up(self) -> $ty {
                let bits = if self < 0.0 { self.to_bits() - 1 } else { self.abs().to_bits() + 1 };
                if self < $ty::INFINITY { $ty::from_bits(bits) } else { self }
            }

            fn next_down(self) -> $ty { -(-self).next_up() }

            fn midpoint(self, other: $ty) -> $ty {
                let sum = self + other;
                if sum.is_finite() { sum / 2.0 } else { self / 2.0 + other / 2.0 }
            }

            fn to_le_bytes(self) -> [u8; size_of::<$ty>()] { self.to_bits().to_le_bytes() }
            fn to_ne_bytes(self) -> [u8; size_of::<$ty>()] { self.to_bits().to_le_bytes() }
            fn to_be_bytes(self) -> [u8; size_of::<$ty>()] { self.to_bits().to_be_bytes() }
            fn from_le_bytes(bytes: [u8; size_of::<$ty>()]) -> $ty { $ty::from_bits($bits::from_le_bytes(bytes)) }
            fn from_ne_bytes(bytes: [u8; size_of::<$ty>()]) -> $ty { $ty::from_bits($bits::from_le_bytes(bytes)) }
            fn from_be_bytes(bytes: [u8; size_of::<$ty>()]) -> $ty { $ty::from_bits($bits::from_be_bytes(bytes)) }

            fn abs_sub(self, other: $ty) -> $ty { if self <= other { 0.0 } else { self - other } }
            fn fract(self) -> $ty { self - self.trunc() }
            fn recip(self) -> $ty { 1.0 / self }
            fn to_degrees(self) -> $ty { self * const { (1.0 as $ty).to_degrees() } }
            fn to_radians(self) -> $ty { self * const { (1.0 as $ty).to_radians() } }

            fn rem_euclid(self, divisor: $ty) -> $ty {
                let remainder = self % divisor;
                if remainder < 0.0 { remainder + divisor.abs() } else { remainder }
            }

            fn div_euclid(self, divisor: $ty) -> $ty {
                let quotient = (self / divisor).trunc();
                if self % divisor < 0.0 { quotient - divisor.signum() } else { quotient }
            }

            $(fn $function(self) -> $ty { crate::maths::$maths::$function(self) })*
            fn sin_cos(self) -> ($ty, $ty) { crate::maths::$maths::sin_cos(self) }
            fn atan2(self, x: $ty) -> $ty { crate::maths::$maths::atan2(self, x) }
            fn hypot(self, other: $ty) -> $ty { crate::maths::$maths::hypot(self, other) }
            fn powf(self, exponent: $ty) -> $ty { crate::maths::$maths::powf(self, exponent) }
            fn powi(self, exponent: i32) -> $ty { crate::maths::$maths::powi(self, exponent) }
            fn log(self, base: $ty) -> $ty { self.ln() / base.ln() }
        }
    };
    ($($methods:ident $ty:ident $bits:ident $signed:ident $maths:ident;)*) => {$(
        float!($methods, $ty, $bits, $signed, $maths,
            sin cos tan asin acos atan exp exp2 exp_m1 ln ln_1p log2 log10 cbrt sinh cosh tanh asinh acosh atanh);
    )*};
}

float! {
    F32Methods f32 u32 i32 single;
    F64Methods f64 u64 i64 double;
}
