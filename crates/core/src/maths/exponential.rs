//! Exponentials: eˣ = 2ᵏ · eʳ, where k is the integer nearest to x / ln 2.

use super::consts::{LN_2, LOG2_E};
use super::series::{exp_series, exp2_series};
use super::wide::{Wide, exact_sum, nearest_integer, ordered_sum, power_of_two, scaled, wide_sum};
use super::{EXP_LIMIT, EXP2_LIMIT, EXPONENT_BIAS, Float, LN_2_LOW};
use crate::device;

/// Below this, eˣ is lost beside 1 in either precision.
const NEGLIGIBLE_EXPONENT: Float = -40.0;

/// eˣ.
#[device(crate = crate)]
pub fn exp(x: Float) -> Float {
    let x = limited(x, -EXP_LIMIT, EXP_LIMIT);
    let (k, exponent) = nearest_integer(x, LOG2_E);
    let r = k.mul_add(-LN_2_LOW, k.mul_add(-LN_2, x));
    scaled(exp_series(r).mul_add(r, 1.0).mul_add(r, 1.0), exponent)
}

/// 2ˣ, exact for integers.
#[device(crate = crate)]
pub fn exp2(x: Float) -> Float {
    let x = limited(x, -EXP2_LIMIT, EXP2_LIMIT);
    let (k, exponent) = nearest_integer(x, 1.0);
    let r = x - k;
    scaled(exp2_series(r).mul_add(r, 1.0), exponent)
}

/// eˣ - 1, accurate near zero too.
#[device(crate = crate)]
pub fn exp_m1(x: Float) -> Float {
    // 2ᵏ eʳ - 1 = 2ᵏ ((1 - 2⁻ᵏ) + (eʳ - 1))
    let (exponent, growth) = split_exp(limited(x, NEGLIGIBLE_EXPONENT, EXP_LIMIT), 0.0);
    let total = wide_sum(exact_sum(1.0, -vanishing_power(exponent)), growth);
    if x == 0.0 { x } else { scaled(total.high + total.low, exponent) }
}

/// Splits the exponential of `high + low`, within ±`EXP_LIMIT`, into k and eʳ.
#[device(crate = crate)]
pub(super) fn wide_exp(high: Float, low: Float) -> (i32, Wide) {
    let (exponent, growth) = split_exp(high, low);
    let leading = ordered_sum(1.0, growth.high);
    (exponent, ordered_sum(leading.high, leading.low + growth.low))
}

/// Splits the exponential of `high + low` into k and eʳ - 1, whose parts are r and the rest.
#[device(crate = crate)]
fn split_exp(high: Float, low: Float) -> (i32, Wide) {
    let (k, exponent) = nearest_integer(high, LOG2_E);
    let reduced = ordered_sum(k.mul_add(-LN_2, high), k.mul_add(-LN_2_LOW, low));
    let r = reduced.high;
    (exponent, Wide { high: r, low: (r * r).mul_add(exp_series(r), reduced.low.mul_add(r, reduced.low)) })
}

/// 2⁻ᵏ, or something negligible where that is too small to represent.
#[device(crate = crate)]
pub(super) fn vanishing_power(k: i32) -> Float {
    power_of_two(if k < EXPONENT_BIAS / 2 { k.wrapping_neg() } else { -EXPONENT_BIAS / 2 })
}

/// Clamps `x`, keeping a NaN.
#[device(crate = crate)]
pub(super) fn limited(x: Float, least: Float, most: Float) -> Float {
    let x = if x < least { least } else { x };
    if x > most { most } else { x }
}
