//! Powers and roots.

use super::exponential::wide_exp;
use super::log::wide_ln;
use super::wide::{Wide, exact_product, scaled, wide_product};
use super::{
    CBRT_RESCALE, EXP_LIMIT, FRACTION_BITS, Float, INVERSE_CBRT_SEED, RESCALE, SQUARE_LIMIT, from_bits,
};
use crate::device;

/// `x` to the power `y`.
#[device(crate = crate)]
pub fn powf(x: Float, y: Float) -> Float {
    let whole = y.trunc() == y;
    if x < 0.0 && x.is_finite() && !whole {
        return Float::NAN;
    }
    let size = power_of_size(x.abs(), Wide { high: y, low: 0.0 });
    if whole && (0.5 * y).trunc() != 0.5 * y { size.copysign(x) } else { size }
}

/// `x` to the power `n`. Powers from -1 to 3 are plain products or a quotient.
#[device(crate = crate)]
pub fn powi(x: Float, n: i32) -> Float {
    match n {
        -1 => 1.0 / x,
        0 => 1.0,
        1 => x,
        2 => x * x,
        3 => x * x * x,
        // Repeated squaring would lose up to n/2 ulp.
        _ => {
            let high = n as Float;
            let size = power_of_size(x.abs(), Wide { high, low: (n as i64 - high as i64) as Float });
            if n & 1 == 1 { size.copysign(x) } else { size }
        }
    }
}

/// `x` to the power `y`, for `x` that is not negative.
#[device(crate = crate)]
fn power_of_size(x: Float, y: Wide) -> Float {
    if x == 1.0 || y.high == 0.0 {
        return 1.0;
    }
    if x.is_nan() || y.high.is_nan() {
        return Float::NAN;
    }
    let logarithm = wide_product(wide_ln(x), y);
    if x == 0.0 || x == Float::INFINITY || logarithm.high.abs() > EXP_LIMIT {
        return if (x > 1.0) == (y.high > 0.0) { Float::INFINITY } else { 0.0 };
    }
    let (exponent, significand) = wide_exp(logarithm.high, logarithm.low);
    scaled(significand.high, exponent)
}

/// √(x² + y²), with no overflow or underflow on the way.
#[device(crate = crate)]
pub fn hypot(x: Float, y: Float) -> Float {
    let (lesser, greater) = if x.abs() < y.abs() { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let (scale, unscale) = if greater > SQUARE_LIMIT {
        (1.0 / RESCALE, RESCALE)
    } else if greater < 1.0 / SQUARE_LIMIT {
        (RESCALE, 1.0 / RESCALE)
    } else {
        (1.0, 1.0)
    };
    let (a, b) = (greater * scale, lesser * scale);
    if x.is_infinite() || y.is_infinite() { Float::INFINITY } else { a.mul_add(a, b * b).sqrt() * unscale }
}

/// The cube root.
#[device(crate = crate)]
pub fn cbrt(x: Float) -> Float {
    let tiny = x.abs() < 1.0 / SQUARE_LIMIT;
    let size = if tiny { x.abs() * RESCALE } else { x.abs() };
    // Iterating on the reciprocal of the root needs no division.
    let rough = refine_inverse_cbrt(size, from_bits(INVERSE_CBRT_SEED - size.to_bits() / 3));
    let inverse = if FRACTION_BITS > 32 { refine_inverse_cbrt(size, rough) } else { rough };
    let root = size * inverse * inverse;
    let square = exact_product(root, root);
    let residual = (-root).mul_add(square.low, (-root).mul_add(square.high, size));
    let root = residual.mul_add(inverse * inverse * (1.0 / 3.0), root);
    if x == 0.0 || !x.is_finite() { x } else { (if tiny { root / CBRT_RESCALE } else { root }).copysign(x) }
}

/// Quadruples the correct bits of `estimate`, by the binomial series of (1 - error)^(-1/3).
#[device(crate = crate)]
fn refine_inverse_cbrt(x: Float, estimate: Float) -> Float {
    let error = (-x * estimate).mul_add(estimate * estimate, 1.0);
    (estimate * error).mul_add(error.mul_add(14.0 / 81.0, 2.0 / 9.0).mul_add(error, 1.0 / 3.0), estimate)
}
