//! Logarithms: x = 2ᵏ (1 + f) with 1 + f between √½ and √2, and ln(1 + f) is f plus a small tail.

use super::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_2, LOG10_E};
use super::series::{ln_tail, wide_ln_series};
use super::wide::{Wide, exact_product, exact_sum, ordered_sum, wide_product, wide_quotient, wide_sum};
use super::{
    Bits, EXPONENT_BIAS, FRACTION_BITS, Float, LN_2_LOW, LOG2_E_LOW, LOG10_2_LOW, LOG10_E_LOW, SMALL,
    TWO_FIFTHS_LOW, TWO_THIRDS_LOW, from_bits, raw_bits,
};
use crate::device;

const FRACTION_MASK: Bits = (1 << FRACTION_BITS) - 1;
const ROOT_HALF_BITS: Bits = FRAC_1_SQRT_2.to_bits();
const ONE_BITS: Bits = (EXPONENT_BIAS as Bits) << FRACTION_BITS;

/// The natural logarithm: -∞ at zero, and NaN below.
#[device(crate = crate)]
pub fn ln(x: Float) -> Float {
    let (k, f) = split_log(x);
    within_domain(x, natural(k, f, ln_tail(f)))
}

/// The logarithm to base 2, exact for its powers.
#[device(crate = crate)]
pub fn log2(x: Float) -> Float {
    let (k, f) = split_log(x);
    within_domain(x, k + f.mul_add(LOG2_E, ln_tail(f).mul_add(LOG2_E, f * LOG2_E_LOW)))
}

/// The logarithm to base 10, exact for its powers.
#[device(crate = crate)]
pub fn log10(x: Float) -> Float {
    let (k, f) = split_log(x);
    let small_terms = ln_tail(f).mul_add(LOG10_E, f.mul_add(LOG10_E_LOW, k * LOG10_2_LOW));
    within_domain(x, k.mul_add(LOG10_2, f.mul_add(LOG10_E, small_terms)))
}

/// ln(1 + x), accurate near zero too.
#[device(crate = crate)]
pub fn ln_1p(x: Float) -> Float {
    if x.abs() < SMALL {
        return (x * x).mul_add(x.mul_add(1.0 / 3.0, -0.5), x);
    }
    let argument = exact_sum(1.0, x);
    within_domain(argument.high, ln_of_wide(argument, 0.0))
}

/// ln(x · 2^`doublings`), for positive and finite `x`.
#[device(crate = crate)]
pub(super) fn ln_of_wide(x: Wide, doublings: Float) -> Float {
    let (k, f) = split_log(x.high);
    natural(k + doublings, f, ln_tail(f) + x.low / x.high)
}

/// The logarithm of a positive and finite `x`, with the extra bits that a large power magnifies.
#[device(crate = crate)]
pub(super) fn wide_ln(x: Float) -> Wide {
    // ln(1 + f) = 2s + s³ (2/3 + s² (2/5 + …)), where s = f / (2 + f)
    let (k, f) = split_log(x);
    let s = wide_quotient(Wide { high: f, low: 0.0 }, ordered_sum(2.0, f));
    let z = wide_product(s, s);
    let inner = ordered_sum(0.4, z.high.mul_add(wide_ln_series(z.high), TWO_FIFTHS_LOW));
    let outer = wide_sum(Wide { high: 2.0 / 3.0, low: TWO_THIRDS_LOW }, wide_product(z, inner));
    let fraction = wide_product(s, wide_sum(Wide { high: 2.0, low: 0.0 }, wide_product(z, outer)));
    let whole = exact_product(k, LN_2);
    wide_sum(Wide { high: whole.high, low: k.mul_add(LN_2_LOW, whole.low) }, fraction)
}

/// k and f of a positive and finite `x`, both exact.
#[device(crate = crate)]
fn split_log(x: Float) -> (Float, Float) {
    let subnormal = x < Float::MIN_POSITIVE;
    let normal = if subnormal { x / Float::EPSILON } else { x };
    let bias = if subnormal { EXPONENT_BIAS + FRACTION_BITS as i32 } else { EXPONENT_BIAS };
    // The offset makes the exponent step at √2 instead of at 2.
    let bits = raw_bits(normal).wrapping_add(ONE_BITS - ROOT_HALF_BITS);
    let k = (bits >> FRACTION_BITS) as i32 - bias;
    (k as Float, from_bits((bits & FRACTION_MASK) + ROOT_HALF_BITS) - 1.0)
}

#[device(crate = crate)]
fn natural(k: Float, f: Float, tail: Float) -> Float {
    k.mul_add(LN_2, f + k.mul_add(LN_2_LOW, tail))
}

/// `logarithm` if `x` is positive and finite, or else what any logarithm gives for `x`.
#[device(crate = crate)]
fn within_domain(x: Float, logarithm: Float) -> Float {
    let at_or_below_zero = if x == 0.0 { Float::NEG_INFINITY } else { Float::NAN };
    let above_zero = if x == Float::INFINITY { x } else { logarithm };
    if x > 0.0 { above_zero } else { at_or_below_zero }
}
