//! `Complex<f32>` and `Complex<f64>`.

use num_complex::{Complex, Complex32, Complex64};

use crate::library::foreign_operator;
use crate::{Float, Value, device};

macro_rules! complex {
    ($($ty:ident $float:ident;)*) => {$(
        data!($ty, { re: $float, im: $float } => $ty { re, im });
        equality!($ty);
        total!($ty, $ty::ZERO, $ty::ONE);

        arithmetic! {
            Add AddAssign |a: $ty, b: $ty| $ty { re: a.re + b.re, im: a.im + b.im };
            Sub SubAssign |a: $ty, b: $ty| $ty { re: a.re - b.re, im: a.im - b.im };
            Mul MulAssign |a: $ty, b: $ty| $ty { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
            Div DivAssign |a: $ty, b: $ty| $ty { re: a.re * b.re + a.im * b.im, im: a.im * b.re - a.re * b.im } / b.norm_sqr();
            Add AddAssign |a: $ty, b: $float| $ty { re: a.re + b, im: a.im };
            Sub SubAssign |a: $ty, b: $float| $ty { re: a.re - b, im: a.im };
            Mul MulAssign |a: $ty, b: $float| $ty { re: a.re * b, im: a.im * b };
            Div DivAssign |a: $ty, b: $float| $ty { re: a.re / b, im: a.im / b };
        }
        foreign_operator!([] Add<$ty> for $float, |a: $float, b: $ty| -> $ty { b + a });
        foreign_operator!([] Sub<$ty> for $float, |a: $float, b: $ty| -> $ty { $ty { re: a - b.re, im: 0.0 - b.im } });
        foreign_operator!([] Mul<$ty> for $float, |a: $float, b: $ty| -> $ty { b * a });
        foreign_operator!([] Div<$ty> for $float, |a: $float, b: $ty| -> $ty {
            let scaled = b * a / b.norm_sqr();
            $ty { re: scaled.re, im: 0.0 - scaled.im }
        });
        foreign_operator!([] Neg<()> for $ty, |a: $ty| -> $ty { $ty { re: -a.re, im: -a.im } });
        foreign_operator!([] From<$float> for $ty, |re: $float| -> $ty { $ty { re, im: 0.0 } });
    )*};
}

complex! {
    Complex32 f32;
    Complex64 f64;
}

/// One `impl` for both, so that `Complex::new(1.0, 2.0)` can leave the type to be inferred.
#[device(crate = crate, extension)]
#[rustfmt::skip]
impl<T: Float> ComplexMethods<T> for Complex<T> where Complex<T>: Value {
    fn new(re: T, im: T) -> Complex<T> { Complex { re, im } }
    fn i() -> Complex<T> { Self::new(T::ZERO, T::ONE) }
    fn cis(phase: T) -> Complex<T> { Self::new(phase.cos(), phase.sin()) }
    fn from_polar(radius: T, phase: T) -> Complex<T> { Self::new(radius * phase.cos(), radius * phase.sin()) }
    fn to_polar(self) -> (T, T) { (self.norm(), self.arg()) }
    fn norm_sqr(&self) -> T { self.re * self.re + self.im * self.im }
    fn l1_norm(&self) -> T { self.re.abs() + self.im.abs() }
    fn norm(self) -> T { self.re.hypot(self.im) }
    fn arg(self) -> T { self.im.atan2(self.re) }
    fn conj(&self) -> Complex<T> { Self::new(self.re, -self.im) }
    fn scale(&self, factor: T) -> Complex<T> { Self::new(self.re * factor, self.im * factor) }
    fn unscale(&self, divisor: T) -> Complex<T> { Self::new(self.re / divisor, self.im / divisor) }
    fn inv(&self) -> Complex<T> { self.conj().unscale(self.norm_sqr()) }
    fn is_nan(self) -> bool { self.re.to_f64().is_nan() || self.im.to_f64().is_nan() }
    fn is_finite(self) -> bool { self.re.to_f64().is_finite() && self.im.to_f64().is_finite() }
    fn ln(self) -> Complex<T> { Self::new(self.norm().ln(), self.arg()) }
    fn sin(self) -> Complex<T> { Self::new(self.re.sin() * self.im.cosh(), self.re.cos() * self.im.sinh()) }
    fn cos(self) -> Complex<T> { Self::new(self.re.cos() * self.im.cosh(), -self.re.sin() * self.im.sinh()) }

    fn exp(self) -> Complex<T> {
        let radius = self.re.exp();
        let has_phase = self.im.to_f64().is_finite();
        match self.re.to_f64() {
            f64::NEG_INFINITY if !has_phase => Self::new(T::ZERO, T::ZERO),
            f64::INFINITY if !has_phase => Self::new(radius, T::of(f64::NAN)),
            re if (re == f64::INFINITY || re.is_nan()) && self.im == T::ZERO => self,
            _ => Self::from_polar(radius, self.im),
        }
    }

    fn sqrt(self) -> Complex<T> {
        let with_sign = |root: T| if self.im.to_f64().is_sign_negative() { -root } else { root };
        if self.im == T::ZERO {
            let root = self.re.abs().sqrt();
            if self.re.to_f64().is_sign_negative() { Self::new(T::ZERO, with_sign(root)) } else { Self::new(root, self.im) }
        } else if self.re == T::ZERO {
            let root = (self.im.abs() * T::of(0.5)).sqrt();
            Self::new(root, with_sign(root))
        } else {
            Self::from_polar(self.norm().sqrt(), self.arg() * T::of(0.5))
        }
    }
}
