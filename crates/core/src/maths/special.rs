//! The error function and the logarithm of the gamma function.

#![allow(clippy::needless_range_loop, reason = "GPUs unroll loops over ranges, but not all others")]

use super::consts::PI;
use super::exponential::wide_exp;
use super::tables::{ERF, ERFC, ERFC_LIMIT, LN_GAMMA, STIRLING};
use super::wide::{exact_product, exact_sum, scaled, wide_quotient};
use super::{Float, ln, ln_1p, sin};
use crate::device;

/// (ln 2π - 1) / 2.
const STIRLING_OFFSET: Float = 0.418_938_533_204_672_7_f64 as Float;
const STIRLING_START: Float = 8.0;

#[device(crate = crate)]
fn polynomial<const N: usize>(coefficients: [Float; N], x: Float) -> Float {
    let mut sum = coefficients[0];
    #[unroll]
    for at in 1..N {
        sum = sum.mul_add(x, coefficients[at]);
    }
    sum
}

/// The error function.
#[device(crate = crate)]
pub fn erf(x: Float) -> Float {
    if x.abs() >= 1.0 { (1.0 - tail(x.abs())).copysign(x) } else { x.mul_add(polynomial(ERF, x * x), x) }
}

/// 1 - erf x, accurate for large x too.
#[device(crate = crate)]
pub fn erfc(x: Float) -> Float {
    if x.abs() >= 0.5 {
        let tail = tail(x.abs());
        if x < 0.0 { 2.0 - tail } else { tail }
    } else {
        (-x).mul_add(polynomial(ERF, x * x), 1.0 - x)
    }
}

/// erfc x from 1/2 on.
#[device(crate = crate)]
fn tail(x: Float) -> Float {
    let x = x.min(ERFC_LIMIT);
    let square = exact_product(x, x);
    let (exponent, decay) = wide_exp(-square.high, -square.low);
    let leading = wide_quotient(decay, exact_sum(1.0, x + x));
    let excess = polynomial(ERFC, (x - 4.0) / (x + 4.0));
    scaled(leading.high + excess.mul_add(leading.high, excess.mul_add(leading.low, leading.low)), exponent)
}

/// ln |Γ(x)|, which is infinite at zero and the negative integers.
#[device(crate = crate)]
pub fn ln_gamma(x: Float) -> Float {
    let mirrored = ln_gamma_of_positive(x.abs());
    if x > -0.5 && x < 0.0 {
        near_two(x) - ln_1p(x) - ln(-x)
    } else if x < 0.0 {
        // Γ(x) Γ(-x) = -π / (x sin πx)
        let turn = x - x.round_ties_even();
        if turn.abs() > 0.0 { ln(PI / (x * sin(PI * turn)).abs()) - mirrored } else { Float::INFINITY }
    } else {
        mirrored
    }
}

/// ln Γ(2 + z).
#[device(crate = crate)]
fn near_two(z: Float) -> Float {
    z * polynomial(LN_GAMMA, z)
}

#[device(crate = crate)]
fn ln_gamma_of_positive(x: Float) -> Float {
    if x < 0.5 {
        return near_two(x) - ln_1p(x) - ln(x);
    }
    if x < 1.5 {
        return (x - 1.0).mul_add(polynomial(LN_GAMMA, x - 1.0), -ln(x));
    }
    if x < STIRLING_START {
        let mut rest = x;
        let mut product = 1.0;
        while rest >= 2.5 {
            rest -= 1.0;
            product *= rest;
        }
        return (rest - 2.0).mul_add(polynomial(LN_GAMMA, rest - 2.0), ln(product));
    }
    let inverse = 1.0 / x;
    (x - 0.5).mul_add(ln(x) - 1.0, inverse.mul_add(polynomial(STIRLING, inverse * inverse), STIRLING_OFFSET))
}
