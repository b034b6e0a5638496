//! Inverse trigonometric functions, each as a multiple of π/2 plus an odd series in a small argument.

use super::consts::FRAC_PI_2;
use super::series::{asin_series, atan_series};
use super::wide::ordered_sum;
use super::{FRAC_PI_2_LOW, Float};
use crate::device;

/// The arcsine, in [-π/2, π/2]; NaN outside [-1, 1].
#[device(crate = crate)]
pub fn asin(x: Float) -> Float {
    let size = x.abs();
    // asin x = π/2 - 2 asin √((1 - x) / 2)
    let far = size.mul_add(-0.5, 0.5);
    let (quarters, r, z) = if size <= 0.5 { (0.0, size, size * size) } else { (1.0, -2.0 * far.sqrt(), far) };
    assemble(quarters, r, z, asin_series(z)).copysign(x)
}

/// The arccosine, in [0, π]; NaN outside [-1, 1].
#[device(crate = crate)]
pub fn acos(x: Float) -> Float {
    // acos x = 2 asin √((1 - x) / 2), and acos(-x) = π - acos x
    let far = x.abs().mul_add(-0.5, 0.5);
    let (quarters, r, z) = if x.abs() <= 0.5 {
        (1.0, -x, x * x)
    } else {
        (if x < 0.0 { 2.0 } else { 0.0 }, (2.0 * far.sqrt()).copysign(x), far)
    };
    assemble(quarters, r, z, asin_series(z))
}

/// The arctangent, in [-π/2, π/2].
#[device(crate = crate)]
pub fn atan(x: Float) -> Float {
    let size = x.abs();
    let (quarters, r) = if size > 1.0 { (1.0, -1.0 / size) } else { (0.0, size) };
    assemble(quarters, r, r * r, atan_series(r * r)).copysign(x)
}

/// The angle of the point (`x`, `y`), in [-π, π].
#[device(crate = crate)]
pub fn atan2(y: Float, x: Float) -> Float {
    let (across, up) = (x.abs(), y.abs());
    let steep = up > across;
    let (lesser, greater) = if steep { (across, up) } else { (up, across) };
    // Two zeros or two infinities have an angle but no quotient.
    let diagonal = if greater == 0.0 { 0.0 } else { 1.0 };
    let slope = if lesser == greater { diagonal } else { lesser / greater };
    let leftward = x.is_sign_negative();
    let axis = if leftward { 2.0 } else { 0.0 };
    let quarters = if steep { 1.0 } else { axis };
    let r = if steep == leftward { slope } else { -slope };
    assemble(quarters, r, r * r, atan_series(r * r)).copysign(y)
}

/// `quarters` · π/2 + `r` + `r` · `z` · `series`, for `quarters` of 0, 1 or 2.
#[device(crate = crate)]
fn assemble(quarters: Float, r: Float, z: Float, series: Float) -> Float {
    let leading = ordered_sum(quarters * FRAC_PI_2, r);
    leading.high + (r * z).mul_add(series, quarters.mul_add(FRAC_PI_2_LOW, leading.low))
}
