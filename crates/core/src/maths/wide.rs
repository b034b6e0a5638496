//! Arithmetic on pairs of floats, for steps that need about twice the precision, and on exponents.

use super::{Bits, EXPONENT_BIAS, FRACTION_BITS, Float, from_bits, raw_bits};
use crate::device;

/// The unevaluated sum `high + low`.
#[device(crate = crate)]
#[derive(Clone, Copy)]
pub(crate) struct Wide {
    pub(crate) high: Float,
    pub(crate) low: Float,
}

/// `a + b` exactly.
#[device(crate = crate)]
pub(crate) fn exact_sum(a: Float, b: Float) -> Wide {
    let high = a + b;
    let from_b = high - a;
    Wide { high, low: (a - (high - from_b)) + (b - from_b) }
}

/// `a + b` exactly, if `a` is a multiple of the last place of `b`, as it is when `|a| ≥ |b|`.
#[device(crate = crate)]
pub(crate) fn ordered_sum(a: Float, b: Float) -> Wide {
    let high = a + b;
    Wide { high, low: (a - high) + b }
}

/// `a * b` exactly, barring underflow.
#[device(crate = crate)]
pub(crate) fn exact_product(a: Float, b: Float) -> Wide {
    let high = a * b;
    Wide { high, low: a.mul_add(b, -high) }
}

/// `a + b`, with the high parts as [`ordered_sum`] needs them.
#[device(crate = crate)]
pub(crate) fn wide_sum(a: Wide, b: Wide) -> Wide {
    let leading = ordered_sum(a.high, b.high);
    Wide { high: leading.high, low: leading.low + (a.low + b.low) }
}

#[device(crate = crate)]
pub(crate) fn wide_product(a: Wide, b: Wide) -> Wide {
    let leading = exact_product(a.high, b.high);
    Wide { high: leading.high, low: a.high.mul_add(b.low, a.low.mul_add(b.high, leading.low)) }
}

#[device(crate = crate)]
pub(crate) fn wide_quotient(a: Wide, b: Wide) -> Wide {
    let reciprocal = 1.0 / b.high;
    let high = a.high * reciprocal;
    let remainder = (-high).mul_add(b.low, (-high).mul_add(b.high, a.high) + a.low);
    Wide { high, low: remainder * reciprocal }
}

/// The square root of a positive value.
#[device(crate = crate)]
pub(crate) fn wide_root(a: Wide) -> Wide {
    let high = a.high.sqrt();
    Wide { high, low: ((-high).mul_add(high, a.high) + a.low) / (high + high) }
}

/// A sum with this has a last place of 1, and its low bits are the other term as an integer.
const ROUNDER: Float = ((3 as Bits) << (FRACTION_BITS - 1)) as Float;

/// The integer nearest to `x * factor`, in both forms. Cheaper than rounding and a saturating cast.
#[device(crate = crate)]
pub(crate) fn nearest_integer(x: Float, factor: Float) -> (Float, i32) {
    let shifted = x.mul_add(factor, ROUNDER);
    (shifted - ROUNDER, raw_bits(shifted).wrapping_sub(ROUNDER.to_bits()) as i32)
}

/// 2ᵏ, for `k` among the normal exponents.
#[device(crate = crate)]
pub(crate) fn power_of_two(k: i32) -> Float {
    from_bits((k.wrapping_add(EXPONENT_BIAS) as Bits) << FRACTION_BITS)
}

/// `x` · 2ᵏ for `x` near 1, rounded once, also where that overflows or is subnormal.
#[device(crate = crate)]
pub(crate) fn scaled(x: Float, k: i32) -> Float {
    let half = k >> 1;
    x * power_of_two(half) * power_of_two(k - half)
}
