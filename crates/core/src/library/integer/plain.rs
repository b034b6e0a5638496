//! The arithmetic of all integers, apart from the forms that say how they overflow.

use super::width::{Integer, cast, is_negative, magnitude};
use crate::device;

#[device(crate = crate, extension, numbers)]
#[rustfmt::skip]
impl<T: Integer> IntegerMethods<T> for T {
    fn min_value() -> T { T::MIN }
    fn max_value() -> T { T::MAX }

    fn abs_diff(self, other: T) -> T::Unsigned {
        cast::<T, T::Unsigned>(if self < other { other - self } else { self - other })
    }

    fn midpoint(self, other: T) -> T {
        let floor = (self & other) + ((self ^ other) >> 1);
        if is_negative(floor) { floor + ((self ^ other) & T::ONE) } else { floor }
    }

    #[track_caller]
    fn div_euclid(self, other: T) -> T {
        let quotient = self / other;
        match (is_negative(self % other), is_negative(other)) {
            (false, _) => quotient,
            (true, false) => quotient - T::ONE,
            (true, true) => quotient + T::ONE,
        }
    }

    #[track_caller]
    fn rem_euclid(self, other: T) -> T {
        let remainder = self % other;
        if is_negative(remainder) { remainder + cast::<u64, T>(magnitude(other)) } else { remainder }
    }

    fn pow(self, exponent: u32) -> T {
        let mut result = T::ONE;
        let mut base = self;
        let mut exponent = exponent;
        while exponent > 0 {
            result = result * if exponent & 1 == 1 { base } else { T::ONE };
            base = base * base;
            exponent >>= 1;
        }
        result
    }

    #[track_caller]
    fn isqrt(self) -> T {
        assert!(!is_negative(self), "argument of integer square root cannot be negative");
        let square = cast::<T, u64>(self);
        // The estimate is at most one too large or too small.
        let root = ((square as f64).sqrt() as u64).min(u32::MAX as u64);
        let root = root - (root * root > square) as u64;
        cast::<u64, T>(root + (square - root * root > 2 * root) as u64)
    }

    fn checked_ilog(self, base: T) -> Option<u32> {
        if self < T::ONE || base <= T::ONE {
            return None;
        }
        let mut rest = self;
        let mut count = 0;
        while rest >= base {
            rest = rest / base;
            count += 1;
        }
        Some(count)
    }

    fn checked_ilog2(self) -> Option<u32> { (self >= T::ONE).then_some(T::BITS - 1 - self.leading_zeros()) }
    fn checked_ilog10(self) -> Option<u32> { self.checked_ilog(cast::<u8, T>(10)) }
    #[track_caller] fn ilog(self, base: T) -> u32 { logarithm(self.checked_ilog(base)) }
    #[track_caller] fn ilog2(self) -> u32 { logarithm(self.checked_ilog2()) }
    #[track_caller] fn ilog10(self) -> u32 { logarithm(self.checked_ilog10()) }
}

#[device(crate = crate)]
#[track_caller]
fn logarithm(checked: Option<u32>) -> u32 {
    let Some(count) = checked else {
        panic!("argument of integer logarithm must be positive, and its base at least 2")
    };
    count
}
