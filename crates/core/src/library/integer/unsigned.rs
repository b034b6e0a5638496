//! The methods that only unsigned integers have.

use super::width::{Unsigned, cast, is_negative, saturated, strictly, unless_overflowed, wide_product};
use crate::device;

#[device(crate = crate, extension, numbers)]
#[rustfmt::skip]
impl<T: Unsigned> UnsignedMethods<T> for T {
    fn cast_signed(self) -> T::Signed { cast::<T, T::Signed>(self) }
    #[track_caller] fn div_ceil(self, other: T) -> T { self / other + cast::<u32, T>((self % other != T::ZERO) as u32) }

    fn is_multiple_of(self, other: T) -> bool { if other == T::ZERO { self == other } else { self % other == T::ZERO } }
    #[track_caller] fn next_multiple_of(self, other: T) -> T { self.div_ceil(other) * other }
    fn checked_next_multiple_of(self, other: T) -> Option<T> {
        if other == T::ZERO { None } else { self.div_ceil(other).checked_mul(other) }
    }

    fn is_power_of_two(self) -> bool { self.count_ones() == 1 }
    fn next_power_of_two(self) -> T { if self <= T::ONE { T::ONE } else { (T::MAX >> (self - T::ONE).leading_zeros()) + T::ONE } }
    fn checked_next_power_of_two(self) -> Option<T> { Some(self.next_power_of_two()).filter(|power| *power != T::ZERO) }

    fn overflowing_add_signed(self, other: T::Signed) -> (T, bool) {
        let (sum, carries) = self.overflowing_add(cast::<T::Signed, T>(other));
        (sum, carries != is_negative(other))
    }
    fn wrapping_add_signed(self, other: T::Signed) -> T { self.overflowing_add_signed(other).0 }
    fn checked_add_signed(self, other: T::Signed) -> Option<T> { unless_overflowed(self.overflowing_add_signed(other)) }
    #[track_caller] fn strict_add_signed(self, other: T::Signed) -> T { strictly(self.overflowing_add_signed(other)) }
    fn saturating_add_signed(self, other: T::Signed) -> T { saturated(self.overflowing_add_signed(other), is_negative(other)) }

    fn overflowing_sub_signed(self, other: T::Signed) -> (T, bool) {
        let (difference, borrows) = self.overflowing_sub(cast::<T::Signed, T>(other));
        (difference, borrows != is_negative(other))
    }
    fn wrapping_sub_signed(self, other: T::Signed) -> T { self.overflowing_sub_signed(other).0 }
    fn checked_sub_signed(self, other: T::Signed) -> Option<T> { unless_overflowed(self.overflowing_sub_signed(other)) }
    #[track_caller] fn strict_sub_signed(self, other: T::Signed) -> T { strictly(self.overflowing_sub_signed(other)) }
    fn saturating_sub_signed(self, other: T::Signed) -> T { saturated(self.overflowing_sub_signed(other), !is_negative(other)) }

    fn checked_signed_diff(self, other: T) -> Option<T::Signed> {
        let difference = (self - other).cast_signed();
        (is_negative(difference) == (self < other)).then_some(difference)
    }

    fn carrying_add(self, other: T, carry: bool) -> (T, bool) {
        let (sum, first) = self.overflowing_add(other);
        let (sum, second) = sum.overflowing_add(cast::<u32, T>(carry as u32));
        (sum, first | second)
    }

    fn borrowing_sub(self, other: T, borrow: bool) -> (T, bool) {
        let (difference, first) = self.overflowing_sub(other);
        let (difference, second) = difference.overflowing_sub(cast::<u32, T>(borrow as u32));
        (difference, first | second)
    }

    fn carrying_mul(self, other: T, carry: T) -> (T, T) {
        let (a, b) = (cast::<T, u64>(self), cast::<T, u64>(other));
        let high = if T::BITS == 64 { wide_product(a, b).0 } else { a * b >> T::BITS };
        with_added((self * other, cast::<u64, T>(high)), carry)
    }

    fn carrying_mul_add(self, other: T, carry: T, add: T) -> (T, T) { with_added(self.carrying_mul(other, carry), add) }
}

#[device(crate = crate)]
fn with_added<T: Unsigned>((low, high): (T, T), term: T) -> (T, T) {
    let sum = low + term;
    (sum, high + cast::<u32, T>((sum < low) as u32))
}
