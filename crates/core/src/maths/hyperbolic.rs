//! Hyperbolic functions and their inverses, from exponentials and logarithms carried in extra precision.

use super::exponential::{exp, limited, vanishing_power, wide_exp};
use super::log::ln_of_wide;
use super::series::{sinh_series, tanh_series};
use super::wide::{Wide, exact_product, exact_sum, ordered_sum, scaled, wide_quotient, wide_root, wide_sum};
use super::{EXP_LIMIT, Float, SMALL, SQUARE_LIMIT};
use crate::device;

/// The hyperbolic sine.
#[device(crate = crate)]
pub fn sinh(x: Float) -> Float {
    let size = x.abs();
    let z = x * x;
    let value = if size < 1.0 { (size * z).mul_add(sinh_series(z), size) } else { mean_exp(size, -1.0) };
    value.copysign(x)
}

/// The hyperbolic cosine.
#[device(crate = crate)]
pub fn cosh(x: Float) -> Float {
    mean_exp(x.abs(), 1.0)
}

/// The hyperbolic tangent.
#[device(crate = crate)]
pub fn tanh(x: Float) -> Float {
    let size = x.abs();
    let z = x * x;
    let value = if size < 0.75 {
        (size * z).mul_add(tanh_series(z), size)
    } else {
        1.0 - 2.0 / (exp(2.0 * size) + 1.0)
    };
    value.copysign(x)
}

/// The inverse hyperbolic sine.
#[device(crate = crate)]
pub fn asinh(x: Float) -> Float {
    if x.abs() < SMALL || !x.is_finite() { x } else { ln_with_root(x.abs(), 1.0).copysign(x) }
}

/// The inverse hyperbolic cosine; NaN below 1.
#[device(crate = crate)]
pub fn acosh(x: Float) -> Float {
    if x < 1.0 {
        Float::NAN
    } else if x == 1.0 {
        0.0
    } else if x.is_finite() {
        ln_with_root(x, -1.0)
    } else {
        x
    }
}

/// The inverse hyperbolic tangent: infinite at ±1, and NaN beyond.
#[device(crate = crate)]
pub fn atanh(x: Float) -> Float {
    let size = x.abs();
    if size < SMALL {
        x
    } else if size < 1.0 {
        let ratio = wide_quotient(ordered_sum(1.0, size), ordered_sum(1.0, -size));
        (0.5 * ln_of_wide(ratio, 0.0)).copysign(x)
    } else if size == 1.0 {
        x * Float::INFINITY
    } else {
        Float::NAN
    }
}

/// (eˣ + `sign` · e⁻ˣ) / 2, for `x` that is not negative.
#[device(crate = crate)]
fn mean_exp(x: Float, sign: Float) -> Float {
    let (exponent, rising) = wide_exp(limited(x, 0.0, EXP_LIMIT), 0.0);
    let falling = sign * vanishing_power(exponent.wrapping_mul(2)) / rising.high;
    scaled(rising.high + (rising.low + falling), exponent.wrapping_sub(1))
}

/// ln(x + √(x² + `offset`)), for positive and finite `x` and an `offset` of ±1.
#[device(crate = crate)]
fn ln_with_root(x: Float, offset: Float) -> Float {
    let (argument, doublings) = if x > SQUARE_LIMIT {
        (Wide { high: x, low: 0.0 }, 1.0)
    } else {
        let square = exact_product(x, x);
        let shifted = exact_sum(square.high, offset);
        let root = wide_root(ordered_sum(shifted.high, shifted.low + square.low));
        let x = Wide { high: x, low: 0.0 };
        (if offset > 0.0 { wide_sum(root, x) } else { wide_sum(x, root) }, 0.0)
    };
    ln_of_wide(argument, doublings)
}
