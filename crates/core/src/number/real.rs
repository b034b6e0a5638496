//! Code that is generic over floats.

use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use crate::maths::{double, single};
use crate::{Data, device};

macro_rules! real {
    ($($unary:ident)*; $($binary:ident)*; $($special:ident)*) => {
        /// `f32`, `f64`, or a [`Dual`](crate::Dual) of one. Its methods are those of the floats, with
        /// [the same bits everywhere](crate::maths), on the host too.
        ///
        /// ```
        /// # use isokern_core::{Dual, Real, device};
        /// #[device(crate = isokern_core)]
        /// fn gaussian<T: Real>(x: T) -> T {
        ///     (T::of(-0.5) * x * x).exp()
        /// }
        ///
        /// assert_eq!(gaussian(0.0f32), 1.0);
        /// assert_eq!(gaussian(Dual::variable(1.0f64)).slope, -gaussian(1.0f64));
        /// ```
        #[device(crate = crate)]
        #[allow(missing_docs)]
        pub trait Real:
            Data
            + PartialOrd
            + Add<Output = Self>
            + Sub<Output = Self>
            + Mul<Output = Self>
            + Div<Output = Self>
            + Neg<Output = Self>
            + AddAssign
            + SubAssign
            + MulAssign
            + DivAssign
        {
            const ZERO: Self;
            const ONE: Self;

            /// The nearest to a number, such as a literal.
            fn of(value: f64) -> Self;
            /// Its value, without any derivative.
            fn to_f64(self) -> f64;

            $(fn $unary(self) -> Self;)*
            $(fn $special(self) -> Self;)*
            $(fn $binary(self, other: Self) -> Self;)*
            fn powi(self, exponent: i32) -> Self;
            fn mul_add(self, factor: Self, term: Self) -> Self;
        }

        real!(f32 single: $($unary)*; $($binary)*; $($special)*);
        real!(f64 double: $($unary)*; $($binary)*; $($special)*);
    };
    ($float:ident $maths:ident: $($unary:ident)*; $($binary:ident)*; $($special:ident)*) => {
        #[device(crate = crate)]
        impl Real for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;

            fn of(value: f64) -> Self { value as $float }
            fn to_f64(self) -> f64 { self as f64 }

            $(fn $unary(self) -> Self { $float::$unary(self) })*
            $(fn $special(self) -> Self { $maths::$special(self) })*
            $(fn $binary(self, other: Self) -> Self { $float::$binary(self, other) })*
            fn powi(self, exponent: i32) -> Self { $float::powi(self, exponent) }
            fn mul_add(self, factor: Self, term: Self) -> Self { $float::mul_add(self, factor, term) }
        }
    };
}

real! {
    abs floor recip sqrt cbrt exp exp_m1 ln ln_1p sin cos tan asin acos atan sinh cosh tanh;
    min max powf atan2 hypot;
    erf erfc ln_gamma
}
