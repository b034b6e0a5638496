//! The integers. Operators wrap in kernels, and these bodies rely on that.

use super::intrinsics::{count_ones, leading_zeros, mul_high, reverse_bits};
use crate::device;

/// The high and low halves of a product.
#[device(crate = crate)]
#[on_gpu((mul_high(a, b), a * b))]
fn wide_product(a: u64, b: u64) -> (u64, u64) {
    let product = u128::from(a) * u128::from(b);
    ((product >> 64) as u64, product as u64)
}

/// `$word` is the unsigned type of at least 32 bits that the bit intrinsics work on.
macro_rules! integer {
    ($methods:ident, $ty:ident, $unsigned:ident, $word:ident, { $($own:tt)* }) => {
        #[device(crate = crate, extension)]
        impl $methods for $ty {
            #[on_gpu(count_ones(self as $unsigned as $word))]
            fn count_ones(self) -> u32 { self.count_ones() }
            #[on_gpu(leading_zeros(self as $unsigned as $word) - ($word::BITS - $ty::BITS))]
            fn leading_zeros(self) -> u32 { self.leading_zeros() }
            #[on_gpu(self.reverse_bits().leading_zeros())]
            fn trailing_zeros(self) -> u32 { self.trailing_zeros() }
            #[on_gpu((reverse_bits(self as $word) >> ($word::BITS - $ty::BITS)) as $ty)]
            fn reverse_bits(self) -> $ty { self.reverse_bits() }
            fn count_zeros(self) -> u32 { (!self).count_ones() }
            fn leading_ones(self) -> u32 { (!self).leading_zeros() }
            fn trailing_ones(self) -> u32 { (!self).trailing_zeros() }
            fn rotate_left(self, by: u32) -> $ty { self << by | (self as $unsigned >> by.wrapping_neg()) as $ty }
            fn rotate_right(self, by: u32) -> $ty { self.rotate_left(by.wrapping_neg()) }

            fn to_le_bytes(self) -> [u8; size_of::<$ty>()] { std::array::from_fn(|byte| (self >> (8 * byte)) as u8) }
            fn from_le_bytes(bytes: [u8; size_of::<$ty>()]) -> $ty {
                bytes.into_iter().rev().fold(0u64, |high, byte| high << 8 | byte as u64) as $ty
            }
            fn swap_bytes(self) -> $ty { self.to_le_bytes().into_iter().fold(0u64, |high, byte| high << 8 | byte as u64) as $ty }

            fn wrapping_add(self, other: $ty) -> $ty { self + other }
            fn wrapping_sub(self, other: $ty) -> $ty { self - other }
            fn wrapping_mul(self, other: $ty) -> $ty { self * other }
            fn wrapping_neg(self) -> $ty { 0 - self }
            fn wrapping_shl(self, by: u32) -> $ty { self << by }
            fn wrapping_shr(self, by: u32) -> $ty { self >> by }
            fn wrapping_pow(self, exponent: u32) -> $ty { self.pow(exponent) }

            fn checked_add(self, other: $ty) -> Option<$ty> { unless_overflowed(self.overflowing_add(other)) }
            fn checked_sub(self, other: $ty) -> Option<$ty> { unless_overflowed(self.overflowing_sub(other)) }
            fn checked_mul(self, other: $ty) -> Option<$ty> { unless_overflowed(self.overflowing_mul(other)) }
            fn checked_neg(self) -> Option<$ty> { (0 as $ty).checked_sub(self) }
            fn checked_shl(self, by: u32) -> Option<$ty> { (by < $ty::BITS).then_some(self << by) }
            fn checked_shr(self, by: u32) -> Option<$ty> { (by < $ty::BITS).then_some(self >> by) }
            fn checked_rem(self, other: $ty) -> Option<$ty> { Some(self - self.checked_div(other)? * other) }

            fn abs_diff(self, other: $ty) -> $unsigned { (if self < other { other - self } else { self - other }) as $unsigned }

            fn pow(self, exponent: u32) -> $ty {
                let mut result = 1;
                let mut base = self;
                let mut exponent = exponent;
                while exponent > 0 {
                    result *= if exponent & 1 == 1 { base } else { 1 };
                    base *= base;
                    exponent >>= 1;
                }
                result
            }

            #[track_caller]
            fn ilog2(self) -> u32 {
                assert!(self > 0, "argument of integer logarithm must be positive");
                $ty::BITS - 1 - self.leading_zeros()
            }

            #[track_caller]
            fn isqrt(self) -> $ty {
                assert!(self as u64 >> 63 == 0 || $ty::MIN == 0, "argument of integer square root cannot be negative");
                // The estimate is at most one too large or too small.
                let root = ((self as f64).sqrt() as u64).min(u32::MAX as u64);
                let root = root - (root * root > self as u64) as u64;
                (root + (self as u64 - root * root > 2 * root) as u64) as $ty
            }

            $($own)*
        }
    };
}

#[device(crate = crate)]
fn unless_overflowed<T>((value, overflowed): (T, bool)) -> Option<T> {
    (!overflowed).then_some(value)
}

macro_rules! integers {
    ($($unsigned:ident $signed:ident $word:ident;)*) => { paste::paste! {$(
        integer!([<$unsigned:camel Methods>], $unsigned, $unsigned, $word, {
            fn overflowing_add(self, other: $unsigned) -> ($unsigned, bool) { (self + other, self + other < self) }
            fn overflowing_sub(self, other: $unsigned) -> ($unsigned, bool) { (self - other, self < other) }
            fn overflowing_mul(self, other: $unsigned) -> ($unsigned, bool) {
                let (high, low) = wide_product(self as u64, other as u64);
                (low as $unsigned, high != 0 || low > $unsigned::MAX as u64)
            }
            fn checked_div(self, other: $unsigned) -> Option<$unsigned> { (other != 0).then(|| self / other) }
            fn saturating_add(self, other: $unsigned) -> $unsigned { self.checked_add(other).unwrap_or($unsigned::MAX) }
            fn saturating_sub(self, other: $unsigned) -> $unsigned { self.max(other) - other }
            fn saturating_mul(self, other: $unsigned) -> $unsigned { self.checked_mul(other).unwrap_or($unsigned::MAX) }
            fn wrapping_add_signed(self, other: $signed) -> $unsigned { self + other as $unsigned }
            fn checked_add_signed(self, other: $signed) -> Option<$unsigned> {
                if other < 0 { self.checked_sub(other.unsigned_abs()) } else { self.checked_add(other as $unsigned) }
            }
            fn saturating_add_signed(self, other: $signed) -> $unsigned {
                self.checked_add_signed(other).unwrap_or(if other < 0 { 0 } else { $unsigned::MAX })
            }
            #[track_caller] fn div_euclid(self, other: $unsigned) -> $unsigned { self / other }
            #[track_caller] fn rem_euclid(self, other: $unsigned) -> $unsigned { self % other }
            #[track_caller] fn div_ceil(self, other: $unsigned) -> $unsigned { self / other + (self % other != 0) as $unsigned }
            #[track_caller] fn next_multiple_of(self, other: $unsigned) -> $unsigned { self.div_ceil(other) * other }
            fn is_multiple_of(self, other: $unsigned) -> bool { if other == 0 { self == 0 } else { self % other == 0 } }
            fn is_power_of_two(self) -> bool { self.count_ones() == 1 }
            fn next_power_of_two(self) -> $unsigned { if self <= 1 { 1 } else { ($unsigned::MAX >> (self - 1).leading_zeros()) + 1 } }
            fn midpoint(self, other: $unsigned) -> $unsigned { (self & other) + ((self ^ other) >> 1) }
            fn cast_signed(self) -> $signed { self as $signed }
        });
        integer!([<$signed:camel Methods>], $signed, $unsigned, $word, {
            fn overflowing_add(self, other: $signed) -> ($signed, bool) { (self + other, (self + other < self) != (other < 0)) }
            fn overflowing_sub(self, other: $signed) -> ($signed, bool) { (self - other, (self - other > self) != (other < 0)) }
            fn overflowing_mul(self, other: $signed) -> ($signed, bool) {
                let (high, low) = wide_product(self.unsigned_abs() as u64, other.unsigned_abs() as u64);
                (self * other, high != 0 || low > $signed::MAX as u64 + ((self < 0) != (other < 0)) as u64)
            }
            fn checked_div(self, other: $signed) -> Option<$signed> {
                (other != 0 && (self != $signed::MIN || other != -1)).then(|| self / other)
            }
            fn saturating_add(self, other: $signed) -> $signed {
                self.checked_add(other).unwrap_or(if other < 0 { $signed::MIN } else { $signed::MAX })
            }
            fn saturating_sub(self, other: $signed) -> $signed {
                self.checked_sub(other).unwrap_or(if other > 0 { $signed::MIN } else { $signed::MAX })
            }
            fn saturating_mul(self, other: $signed) -> $signed {
                self.checked_mul(other).unwrap_or(if (self < 0) != (other < 0) { $signed::MIN } else { $signed::MAX })
            }
            fn abs(self) -> $signed { if self < 0 { -self } else { self } }
            fn wrapping_abs(self) -> $signed { self.abs() }
            fn unsigned_abs(self) -> $unsigned { self.abs() as $unsigned }
            fn signum(self) -> $signed { (self > 0) as $signed - (self < 0) as $signed }
            fn is_positive(self) -> bool { self > 0 }
            fn is_negative(self) -> bool { self < 0 }
            #[track_caller]
            fn div_euclid(self, other: $signed) -> $signed { self / other - if self % other < 0 { other.signum() } else { 0 } }
            #[track_caller]
            fn rem_euclid(self, other: $signed) -> $signed { self % other + if self % other < 0 { other.abs() } else { 0 } }
            fn cast_unsigned(self) -> $unsigned { self as $unsigned }
        });
    )*}};
}

integers! {
    u8 i8 u32;
    u16 i16 u32;
    u32 i32 u32;
    u64 i64 u64;
    usize isize u64;
}
