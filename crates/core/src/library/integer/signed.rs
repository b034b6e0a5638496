//! The methods that only signed integers have.

use super::width::{Signed, cast, is_negative, saturated, strictly, unless_overflowed};
use crate::device;

#[device(crate = crate, extension, numbers)]
#[rustfmt::skip]
impl<T: Signed> SignedMethods<T> for T {
    fn is_negative(self) -> bool { is_negative(self) }
    fn is_positive(self) -> bool { self > T::ZERO }
    fn signum(self) -> T { cast::<i32, T>(self.is_positive() as i32 - is_negative(self) as i32) }
    fn cast_unsigned(self) -> T::Unsigned { cast::<T, T::Unsigned>(self) }
    fn checked_isqrt(self) -> Option<T> { if is_negative(self) { None } else { Some(self.isqrt()) } }
    fn saturating_neg(self) -> T { saturated(self.overflowing_neg(), false) }

    fn abs(self) -> T { if is_negative(self) { T::ZERO - self } else { self } }
    fn unsigned_abs(self) -> T::Unsigned { self.abs().cast_unsigned() }
    fn overflowing_abs(self) -> (T, bool) { (self.abs(), self == T::MIN) }
    fn wrapping_abs(self) -> T { self.overflowing_abs().0 }
    fn checked_abs(self) -> Option<T> { unless_overflowed(self.overflowing_abs()) }
    #[track_caller] fn strict_abs(self) -> T { strictly(self.overflowing_abs()) }
    fn saturating_abs(self) -> T { saturated(self.overflowing_abs(), false) }

    fn overflowing_add_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let sum = self + cast::<T::Unsigned, T>(other);
        (sum, sum < self)
    }
    fn wrapping_add_unsigned(self, other: T::Unsigned) -> T { self.overflowing_add_unsigned(other).0 }
    fn checked_add_unsigned(self, other: T::Unsigned) -> Option<T> { unless_overflowed(self.overflowing_add_unsigned(other)) }
    #[track_caller] fn strict_add_unsigned(self, other: T::Unsigned) -> T { strictly(self.overflowing_add_unsigned(other)) }
    fn saturating_add_unsigned(self, other: T::Unsigned) -> T { saturated(self.overflowing_add_unsigned(other), false) }

    fn overflowing_sub_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let difference = self - cast::<T::Unsigned, T>(other);
        (difference, difference > self)
    }
    fn wrapping_sub_unsigned(self, other: T::Unsigned) -> T { self.overflowing_sub_unsigned(other).0 }
    fn checked_sub_unsigned(self, other: T::Unsigned) -> Option<T> { unless_overflowed(self.overflowing_sub_unsigned(other)) }
    #[track_caller] fn strict_sub_unsigned(self, other: T::Unsigned) -> T { strictly(self.overflowing_sub_unsigned(other)) }
    fn saturating_sub_unsigned(self, other: T::Unsigned) -> T { saturated(self.overflowing_sub_unsigned(other), true) }
}
