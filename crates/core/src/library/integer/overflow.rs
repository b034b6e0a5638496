//! The arithmetic of all integers in its `overflowing`, `wrapping`, `checked`, `strict` and `saturating` forms.

use super::width::{
    Integer, cast, is_negative, magnitude, saturated, strictly, unless_overflowed, wide_product,
};
use crate::device;

#[device(crate = crate)]
fn division_overflows<T: Integer>(dividend: T, divisor: T) -> bool {
    T::IS_SIGNED && dividend == T::MIN && divisor == !T::ZERO
}

#[device(crate = crate, extension, numbers)]
#[rustfmt::skip]
impl<T: Integer> OverflowMethods<T> for T {
    fn overflowing_add(self, other: T) -> (T, bool) { (self + other, (self + other < self) != is_negative(other)) }
    fn wrapping_add(self, other: T) -> T { self + other }
    fn checked_add(self, other: T) -> Option<T> { unless_overflowed(self.overflowing_add(other)) }
    #[track_caller] fn strict_add(self, other: T) -> T { strictly(self.overflowing_add(other)) }
    fn saturating_add(self, other: T) -> T { saturated(self.overflowing_add(other), is_negative(other)) }

    fn overflowing_sub(self, other: T) -> (T, bool) {
        (self - other, if T::IS_SIGNED { (self - other > self) != is_negative(other) } else { self < other })
    }
    fn wrapping_sub(self, other: T) -> T { self - other }
    fn checked_sub(self, other: T) -> Option<T> { unless_overflowed(self.overflowing_sub(other)) }
    #[track_caller] fn strict_sub(self, other: T) -> T { strictly(self.overflowing_sub(other)) }
    fn saturating_sub(self, other: T) -> T {
        if T::IS_SIGNED { saturated(self.overflowing_sub(other), !is_negative(other)) } else { self.max(other) - other }
    }

    fn overflowing_mul(self, other: T) -> (T, bool) {
        let (high, low) = wide_product(magnitude(self), magnitude(other));
        let most = cast::<T, u64>(T::MAX) + (is_negative(self) != is_negative(other)) as u64;
        (self * other, high != 0 || low > most)
    }
    fn wrapping_mul(self, other: T) -> T { self * other }
    fn checked_mul(self, other: T) -> Option<T> { unless_overflowed(self.overflowing_mul(other)) }
    #[track_caller] fn strict_mul(self, other: T) -> T { strictly(self.overflowing_mul(other)) }
    fn saturating_mul(self, other: T) -> T { saturated(self.overflowing_mul(other), is_negative(self) != is_negative(other)) }

    #[track_caller]
    fn overflowing_div(self, other: T) -> (T, bool) {
        if division_overflows(self, other) { (self, true) } else { (self / other, false) }
    }
    #[track_caller] fn wrapping_div(self, other: T) -> T { self.overflowing_div(other).0 }
    fn checked_div(self, other: T) -> Option<T> { if other == T::ZERO { None } else { unless_overflowed(self.overflowing_div(other)) } }
    #[track_caller] fn strict_div(self, other: T) -> T { strictly(self.overflowing_div(other)) }
    #[track_caller] fn saturating_div(self, other: T) -> T { saturated(self.overflowing_div(other), false) }

    #[track_caller]
    fn overflowing_div_euclid(self, other: T) -> (T, bool) {
        if division_overflows(self, other) { (self, true) } else { (self.div_euclid(other), false) }
    }
    #[track_caller] fn wrapping_div_euclid(self, other: T) -> T { self.overflowing_div_euclid(other).0 }
    fn checked_div_euclid(self, other: T) -> Option<T> { if other == T::ZERO { None } else { unless_overflowed(self.overflowing_div_euclid(other)) } }
    #[track_caller] fn strict_div_euclid(self, other: T) -> T { strictly(self.overflowing_div_euclid(other)) }

    #[track_caller]
    fn overflowing_rem(self, other: T) -> (T, bool) {
        if division_overflows(self, other) { (T::ZERO, true) } else { (self % other, false) }
    }
    #[track_caller] fn wrapping_rem(self, other: T) -> T { self.overflowing_rem(other).0 }
    fn checked_rem(self, other: T) -> Option<T> { if other == T::ZERO { None } else { unless_overflowed(self.overflowing_rem(other)) } }
    #[track_caller] fn strict_rem(self, other: T) -> T { strictly(self.overflowing_rem(other)) }

    #[track_caller]
    fn overflowing_rem_euclid(self, other: T) -> (T, bool) {
        if division_overflows(self, other) { (T::ZERO, true) } else { (self.rem_euclid(other), false) }
    }
    #[track_caller] fn wrapping_rem_euclid(self, other: T) -> T { self.overflowing_rem_euclid(other).0 }
    fn checked_rem_euclid(self, other: T) -> Option<T> { if other == T::ZERO { None } else { unless_overflowed(self.overflowing_rem_euclid(other)) } }
    #[track_caller] fn strict_rem_euclid(self, other: T) -> T { strictly(self.overflowing_rem_euclid(other)) }

    fn overflowing_neg(self) -> (T, bool) { T::ZERO.overflowing_sub(self) }
    fn wrapping_neg(self) -> T { T::ZERO - self }
    fn checked_neg(self) -> Option<T> { unless_overflowed(self.overflowing_neg()) }
    #[track_caller] fn strict_neg(self) -> T { strictly(self.overflowing_neg()) }

    fn overflowing_shl(self, by: u32) -> (T, bool) { (self << by, by >= T::BITS) }
    fn wrapping_shl(self, by: u32) -> T { self << by }
    fn checked_shl(self, by: u32) -> Option<T> { unless_overflowed(self.overflowing_shl(by)) }
    #[track_caller] fn strict_shl(self, by: u32) -> T { strictly(self.overflowing_shl(by)) }

    fn overflowing_shr(self, by: u32) -> (T, bool) { (self >> by, by >= T::BITS) }
    fn wrapping_shr(self, by: u32) -> T { self >> by }
    fn checked_shr(self, by: u32) -> Option<T> { unless_overflowed(self.overflowing_shr(by)) }
    #[track_caller] fn strict_shr(self, by: u32) -> T { strictly(self.overflowing_shr(by)) }

    fn overflowing_pow(self, exponent: u32) -> (T, bool) {
        let mut result = (T::ONE, false);
        // From the highest bit down, each step is a lower power than the result, and so overflows only if that does.
        for bit in (0..u32::BITS - exponent.leading_zeros()).rev() {
            let square = result.0.overflowing_mul(result.0);
            let next = square.0.overflowing_mul(if exponent >> bit & 1 == 1 { self } else { T::ONE });
            result = (next.0, result.1 || square.1 || next.1);
        }
        result
    }
    fn wrapping_pow(self, exponent: u32) -> T { self.pow(exponent) }
    fn checked_pow(self, exponent: u32) -> Option<T> { unless_overflowed(self.overflowing_pow(exponent)) }
    #[track_caller] fn strict_pow(self, exponent: u32) -> T { strictly(self.overflowing_pow(exponent)) }
    fn saturating_pow(self, exponent: u32) -> T {
        saturated(self.overflowing_pow(exponent), is_negative(self) && exponent % 2 == 1)
    }
}
