//! Sine, cosine and tangent: the angle is reduced to within ±π/4 of a multiple of π/2.

use super::consts::{FRAC_2_PI, FRAC_PI_2};
use super::series::{cos_series, sin_series};
use super::wide::{Wide, exact_product, nearest_integer, ordered_sum, wide_quotient};
use super::{Bits, FRAC_PI_2_LOW, FRAC_PI_2_LOWEST, Float, HUGE_ANGLE, from_bits, raw_bits};
use crate::device;
use crate::maths::huge_angle::reduce_huge_angle;

/// The sine of `x` radians.
#[device(crate = crate)]
pub fn sin(x: Float) -> Float {
    sin_cos(x).0
}

/// The cosine of `x` radians.
#[device(crate = crate)]
pub fn cos(x: Float) -> Float {
    sin_cos(x).1
}

/// Both [`sin`] and [`cos`], for the price of one.
#[device(crate = crate)]
pub fn sin_cos(x: Float) -> (Float, Float) {
    let (quarters, angle) = reduce_angle(x);
    let r = angle.high;
    let z = r * r;
    let sine = (r * z).mul_add(sin_series(z), r);
    let cosine = z.mul_add(cos_series(z), -0.5).mul_add(z, 1.0);
    // A CPU would branch to choose between floats, and guess wrong for half of all random angles.
    let quarters = quarters as Bits;
    let exchange = (raw_bits(sine) ^ raw_bits(cosine)) & (quarters & 1).wrapping_neg();
    let sign = |quarters: Bits| (quarters & 2) << (Bits::BITS - 2);
    let sine = from_bits(raw_bits(sine) ^ exchange ^ sign(quarters));
    let cosine = from_bits(raw_bits(cosine) ^ exchange ^ sign(quarters.wrapping_add(1)));
    (if x == 0.0 { x } else { sine }, cosine)
}

/// The tangent of `x` radians.
#[device(crate = crate)]
pub fn tan(x: Float) -> Float {
    let (quarters, angle) = reduce_angle(x);
    let r = angle.high;
    let z = r * r;
    let sine = ordered_sum(r, (r * z).mul_add(sin_series(z), angle.low * z.mul_add(-0.5, 1.0)));
    let cosine = ordered_sum(1.0, z.mul_add(cos_series(z), -0.5).mul_add(z, -r * angle.low));
    let even = quarters & 1 == 0;
    let ratio = wide_quotient(if even { sine } else { cosine }, if even { cosine } else { sine });
    let tangent = if even { ratio.high + ratio.low } else { -(ratio.high + ratio.low) };
    if x == 0.0 { x } else { tangent }
}

/// Splits `x` into a count of quarter turns and a remainder.
#[device(crate = crate)]
#[allow(clippy::unnecessary_cast, reason = "needed in single precision")]
fn reduce_angle(x: Float) -> (i32, Wide) {
    if x.abs() <= HUGE_ANGLE {
        let (k, quarters) = nearest_integer(x, FRAC_2_PI);
        let exact = k.mul_add(-FRAC_PI_2, x);
        let high = k.mul_add(-FRAC_PI_2_LOWEST, k.mul_add(-FRAC_PI_2_LOW, exact));
        // What those two roundings lost. Only the tangent uses it, so the others do not pay for it.
        let step = exact_product(k, -FRAC_PI_2_LOW);
        let stepped = ordered_sum(exact, step.high);
        let low = k.mul_add(-FRAC_PI_2_LOWEST, (stepped.high - high) + step.low) + stepped.low;
        (quarters, Wide { high, low })
    } else {
        let (quarters, angle) = reduce_huge_angle(x as f64);
        let high = angle.high as Float;
        (quarters, Wide { high, low: ((angle.high - high as f64) + angle.low) as Float })
    }
}
