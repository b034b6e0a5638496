//! `Ord`, `PartialOrd` and `Ordering`.

use std::cmp::Ordering;

use super::intrinsics::{compare, partial_compare};
use crate::device;

#[device(crate = crate)]
fn ordering(code: i8) -> Ordering {
    match code {
        ..0 => Ordering::Less,
        0 => Ordering::Equal,
        1.. => Ordering::Greater,
    }
}

#[device(crate = crate, extension)]
impl<T: Ord> OrdMethods<T> for T {
    fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    fn max(self, other: Self) -> Self {
        if other < self { self } else { other }
    }

    #[track_caller]
    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max);
        if self < min {
            min
        } else if self > max {
            max
        } else {
            self
        }
    }

    #[on_gpu(ordering(compare(self, other)))]
    fn cmp(&self, other: &Self) -> Ordering {
        Ord::cmp(self, other)
    }
}

#[device(crate = crate, extension)]
impl<T: PartialOrd> PartialOrdMethods<T> for T {
    #[on_gpu(match partial_compare(self, other) { 2 => None, code => Some(ordering(code)) })]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        PartialOrd::partial_cmp(self, other)
    }
}

#[device(crate = crate, extension)]
impl OrderingMethods for Ordering {
    fn is_eq(self) -> bool {
        self as i8 == 0
    }
    fn is_ne(self) -> bool {
        self as i8 != 0
    }
    fn is_lt(self) -> bool {
        (self as i8) < 0
    }
    fn is_le(self) -> bool {
        self as i8 <= 0
    }
    fn is_gt(self) -> bool {
        self as i8 > 0
    }
    fn is_ge(self) -> bool {
        self as i8 >= 0
    }
    fn reverse(self) -> Ordering {
        ordering(-(self as i8))
    }
    fn then(self, other: Ordering) -> Ordering {
        if self.is_eq() { other } else { self }
    }
    fn then_with(self, other: impl FnOnce() -> Ordering) -> Ordering {
        if self.is_eq() { other() } else { self }
    }
}
