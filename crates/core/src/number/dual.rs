//! Numbers that carry their derivative.

use std::cmp::Ordering;
use std::f64::consts::{FRAC_2_SQRT_PI, PI};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::Real;
use crate::{Data, device};

/// A value with its derivative. Code that is generic over [`Real`] gives both when it is called with these.
///
/// The value has the bits that a plain float would get, and comparisons see only the value. A `Dual<Dual<T>>` gives
/// second derivatives.
#[derive(Clone, Copy, Debug, Default, Data)]
#[isokern(crate = crate)]
pub struct Dual<T: Real> {
    /// What a plain float would be.
    pub value: T,
    /// Its derivative.
    pub slope: T,
}

#[device(crate = crate)]
impl<T: Real> Dual<T> {
    /// What the derivative is taken by.
    pub fn variable(value: T) -> Self {
        Self { value, slope: T::ONE }
    }

    /// What does not depend on that.
    pub fn constant(value: T) -> Self {
        Self { value, slope: T::ZERO }
    }

    /// A function of this, from the function's value and its derivative here.
    pub fn chain(self, value: T, derivative: T) -> Self {
        Self { value, slope: self.slope_times(derivative) }
    }

    /// A constant stays one, even where the derivative is infinite.
    fn slope_times(self, derivative: T) -> T {
        let product = self.slope * derivative;
        if self.slope == T::ZERO && product.to_f64().is_nan() { T::ZERO } else { product }
    }
}

#[device(crate = crate)]
impl<T: Real> PartialEq for Dual<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

#[device(crate = crate)]
impl<T: Real> PartialOrd for Dual<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

#[device(crate = crate)]
impl<T: Real> Neg for Dual<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, slope: -self.slope }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $update:ident $updating:ident $sign:tt |$a:ident, $b:ident| $slope:expr;)*) => {$(
        #[device(crate = crate)]
        impl<T: Real> $operator for Dual<T> {
            type Output = Self;

            fn $method(self, $b: Self) -> Self {
                let $a = self;
                Self { value: $a.value $sign $b.value, slope: $slope }
            }
        }

        #[device(crate = crate)]
        impl<T: Real> $operator<T> for Dual<T> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self $sign Self::constant(other)
            }
        }

        #[device(crate = crate)]
        impl<T: Real> $update for Dual<T> {
            fn $updating(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign + |a, b| a.slope + b.slope;
    Sub sub SubAssign sub_assign - |a, b| a.slope - b.slope;
    Mul mul MulAssign mul_assign * |a, b| a.slope * b.value + a.value * b.slope;
    Div div DivAssign div_assign / |a, b| (a.slope - a.value / b.value * b.slope) / b.value;
}

macro_rules! functions {
    ($x:ident, $y:ident: $($function:ident $derivative:expr;)* { $($others:tt)* }) => {
        #[device(crate = crate)]
        impl<T: Real> Real for Dual<T> {
            $(fn $function(self) -> Self {
                let $x = self.value;
                let $y = $x.$function();
                self.chain($y, $derivative)
            })*

            $($others)*
        }
    };
}

functions! {
    x, y:
    abs if x < T::ZERO { -T::ONE } else { T::ONE };
    floor T::ZERO;
    recip -y * y;
    sqrt T::of(0.5) / y;
    cbrt (T::of(3.0) * y * y).recip();
    exp y;
    exp_m1 x.exp();
    ln x.recip();
    ln_1p (T::ONE + x).recip();
    sin x.cos();
    cos -x.sin();
    tan y.mul_add(y, T::ONE);
    asin (-x).mul_add(x, T::ONE).sqrt().recip();
    acos -(-x).mul_add(x, T::ONE).sqrt().recip();
    atan x.mul_add(x, T::ONE).recip();
    sinh x.cosh();
    cosh x.sinh();
    tanh x.cosh().recip().powi(2);
    erf T::of(FRAC_2_SQRT_PI) * (-x * x).exp();
    erfc T::of(-FRAC_2_SQRT_PI) * (-x * x).exp();
    ln_gamma digamma(x);
    {
        const ZERO: Self = Self { value: T::ZERO, slope: T::ZERO };
        const ONE: Self = Self { value: T::ONE, slope: T::ZERO };

        fn of(value: f64) -> Self {
            Self::constant(T::of(value))
        }

        fn to_f64(self) -> f64 {
            self.value.to_f64()
        }

        fn min(self, other: Self) -> Self {
            if self.value.min(other.value) == self.value { self } else { other }
        }

        fn max(self, other: Self) -> Self {
            if self.value.max(other.value) == self.value { self } else { other }
        }

        fn powi(self, exponent: i32) -> Self {
            let lower = if exponent == 0 { T::ZERO } else { self.value.powi(exponent.saturating_sub(1)) };
            self.chain(self.value.powi(exponent), T::of(exponent as f64) * lower)
        }

        fn powf(self, exponent: Self) -> Self {
            let value = self.value.powf(exponent.value);
            let lower = if exponent.value == T::ZERO { T::ZERO } else { self.value.powf(exponent.value - T::ONE) };
            let by_base = self.slope_times(exponent.value * lower);
            let by_exponent = if value == T::ZERO { T::ZERO } else { exponent.slope_times(value * self.value.ln()) };
            Self { value, slope: by_base + by_exponent }
        }

        fn atan2(self, x: Self) -> Self {
            let radius = self.value.hypot(x.value);
            let slope = (self.slope * (x.value / radius) - x.slope * (self.value / radius)) / radius;
            Self { value: self.value.atan2(x.value), slope }
        }

        fn hypot(self, other: Self) -> Self {
            let value = self.value.hypot(other.value);
            Self { value, slope: self.slope_times(self.value / value) + other.slope_times(other.value / value) }
        }

        fn mul_add(self, factor: Self, term: Self) -> Self {
            let slope = self.slope.mul_add(factor.value, self.value.mul_add(factor.slope, term.slope));
            Self { value: self.value.mul_add(factor.value, term.value), slope }
        }
    }
}

/// The derivative of ln Γ.
#[device(crate = crate)]
fn digamma<T: Real>(x: T) -> T {
    const SERIES_START: f64 = 12.0;
    // The Bernoulli numbers B₁₄ to B₂, each over its index.
    const SERIES: [f64; 7] =
        [1.0 / 12.0, -691.0 / 32760.0, 1.0 / 132.0, -1.0 / 240.0, 1.0 / 252.0, -1.0 / 120.0, 1.0 / 12.0];

    let is_mirrored = x < T::ZERO;
    let mut sum = if is_mirrored { T::of(-PI) / (T::of(PI) * (x - x.floor())).tan() } else { T::ZERO };
    let mut x = if is_mirrored { T::ONE - x } else { x };
    while x < T::of(SERIES_START) {
        sum -= x.recip();
        x += T::ONE;
    }
    let inverse_square = (x * x).recip();
    let series = SERIES.into_iter().fold(T::ZERO, |series, term| (series + T::of(term)) * inverse_square);
    sum + (x.ln() - T::of(0.5) / x - series)
}
