//! Operators, comparisons and functions of lanes.

use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Mul,
    MulAssign, Neg, Not, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use super::{Lanes, Mask, lanes};
use crate::{Data, device};

macro_rules! operators {
    ($($operator:ident $method:ident $sign:tt, $assign:ident $assign_method:ident;)*) => {$(
        #[device(crate = crate)]
        impl<T: Data + $operator<Output = T>> $operator for Lanes<T> {
            type Output = Self;

            #[track_caller]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..lanes() {
                    self.set(lane, self.get(lane) $sign other.get(lane));
                }
                self
            }
        }

        #[device(crate = crate)]
        impl<T: Data + $operator<Output = T>> $operator<T> for Lanes<T> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: T) -> Self {
                self $sign Self::splat(other)
            }
        }

        #[device(crate = crate)]
        impl<T: Data + $operator<Output = T>> $assign for Lanes<T> {
            #[track_caller]
            fn $assign_method(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }

        #[device(crate = crate)]
        impl<T: Data + $operator<Output = T>> $assign<T> for Lanes<T> {
            #[track_caller]
            fn $assign_method(&mut self, other: T) {
                *self = *self $sign Self::splat(other);
            }
        }
    )*};
}

operators! {
    Add add +, AddAssign add_assign;
    Sub sub -, SubAssign sub_assign;
    Mul mul *, MulAssign mul_assign;
    Div div /, DivAssign div_assign;
    BitAnd bitand &, BitAndAssign bitand_assign;
    BitOr bitor |, BitOrAssign bitor_assign;
    BitXor bitxor ^, BitXorAssign bitxor_assign;
    Shl shl <<, ShlAssign shl_assign;
    Shr shr >>, ShrAssign shr_assign;
}

#[device(crate = crate)]
impl<T: Data + Neg<Output = T>> Neg for Lanes<T> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|value| -value)
    }
}

#[device(crate = crate)]
impl<T: Data + Not<Output = T>> Not for Lanes<T> {
    type Output = Self;

    fn not(self) -> Self {
        self.map(|value| !value)
    }
}

macro_rules! comparisons {
    ($($method:ident $sign:tt;)*) => {
        #[device(crate = crate)]
        impl<T: Data + PartialOrd> Lanes<T> {$(
            #[doc = concat!("The lanes where `self ", stringify!($sign), " other`.")]
            pub fn $method(self, other: Self) -> Mask {
                Mask::from_fn(|lane| self.get(lane) $sign other.get(lane))
            }
        )*}
    };
}

comparisons! { lt <; le <=; gt >; ge >=; eq ==; ne !=; }

/// Methods that do to each lane what their namesake does to a scalar.
macro_rules! lanewise {
    ($ty:ident: $($method:ident($($argument:ident),*))*) => {
        #[device(crate = crate)]
        impl Lanes<$ty> {$(
            #[doc = concat!("The scalar `", stringify!($method), "` of each lane.")]
            pub fn $method(self $(, $argument: Self)*) -> Self {
                Self::from_fn(|lane| self.get(lane).$method($($argument.get(lane)),*))
            }
        )*}
    };
}

lanewise!(f32: mul_add(factor, addend) sqrt() abs() floor() copysign(sign) min(other) max(other));
lanewise!(f64: mul_add(factor, addend) sqrt() abs() floor() copysign(sign) min(other) max(other));
lanewise!(i32: abs() min(other) max(other));
lanewise!(i64: abs() min(other) max(other));
lanewise!(u32: min(other) max(other));
lanewise!(u64: min(other) max(other));

macro_rules! scalar_on_the_left {
    ($ty:ident: $($operator:ident $method:ident $sign:tt)*) => {$(
        #[device(crate = crate)]
        impl $operator<Lanes<$ty>> for $ty {
            type Output = Lanes<$ty>;

            fn $method(self, other: Lanes<$ty>) -> Lanes<$ty> {
                Lanes::splat(self) $sign other
            }
        }
    )*};
}

scalar_on_the_left!(f32: Add add + Sub sub - Mul mul * Div div /);
scalar_on_the_left!(f64: Add add + Sub sub - Mul mul * Div div /);
