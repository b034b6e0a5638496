//! Minimax polynomials for `f32`.
//!
//! Each was fitted to 220-bit values by the Remez exchange (by Lawson's reweighted least squares where the
//! interval spans zero), for the least relative error in the function that it serves. Coefficients were
//! rounded one at a time from the lowest degree, and the rest fitted again. The stated error is that of the
//! fit, before rounding errors in its evaluation.

use crate::device;

/// (sin r - r) / r³ at z = r², for |r| ≤ 0.79. Error 2^-27.8.
#[device(crate = crate)]
pub(super) fn sin_series(z: f32) -> f32 {
    z.mul_add(-1.950789e-4, 0.008332106).mul_add(z, -0.16666654)
}

/// (cos r - 1 + z / 2) / z² at z = r², for |r| ≤ 0.79. Error 2^-32.9.
#[device(crate = crate)]
pub(super) fn cos_series(z: f32) -> f32 {
    z.mul_add(2.4431201e-5, -0.0013887304).mul_add(z, 0.041666646)
}

/// (asin r - r) / r³ at z = r², for |r| ≤ 1/2. Error 2^-27.6.
#[device(crate = crate)]
pub(super) fn asin_series(z: f32) -> f32 {
    z.mul_add(0.042158395, 0.024184745).mul_add(z, 0.045469154).mul_add(z, 0.074953094).mul_add(z, 0.16666752)
}

/// (atan r - r) / r³ at z = r², for |r| ≤ 1. Error 2^-28.5.
#[device(crate = crate)]
pub(super) fn atan_series(z: f32) -> f32 {
    z.mul_add(-0.001782159, 0.0108663235)
        .mul_add(z, -0.031093601)
        .mul_add(z, 0.057878908)
        .mul_add(z, -0.08399209)
        .mul_add(z, 0.10950861)
        .mul_add(z, -0.14264014)
        .mul_add(z, 0.1999853)
        .mul_add(z, -0.333333)
}

/// (eʳ - 1 - r) / r², for |r| ≤ 0.347. Error 2^-26.1.
#[device(crate = crate)]
pub(super) fn exp_series(r: f32) -> f32 {
    r.mul_add(0.0013870727, 0.008366277).mul_add(r, 0.041667435).mul_add(r, 0.16666546).mul_add(r, 0.49999997)
}

/// (2ʳ - 1) / r, for |r| ≤ 1/2. Error 2^-28.3.
#[device(crate = crate)]
#[allow(clippy::approx_constant, reason = "a fitted coefficient")]
pub(super) fn exp2_series(r: f32) -> f32 {
    r.mul_add(1.5326464e-4, 0.0013390806)
        .mul_add(r, 0.009618506)
        .mul_add(r, 0.0555036)
        .mul_add(r, 0.24022648)
        .mul_add(r, 0.6931472)
}

/// (sinh r - r) / r³ at z = r², for |r| ≤ 1. Error 2^-31.6.
#[device(crate = crate)]
pub(super) fn sinh_series(z: f32) -> f32 {
    z.mul_add(2.7822118e-6, 1.9842896e-4).mul_add(z, 0.0083333105).mul_add(z, 0.16666667)
}

/// (tanh r - r) / r³ at z = r², for |r| ≤ 3/4. Error 2^-29.1.
#[device(crate = crate)]
pub(super) fn tanh_series(z: f32) -> f32 {
    z.mul_add(0.001741779, -0.0076658283)
        .mul_add(z, 0.021457795)
        .mul_add(z, -0.053894535)
        .mul_add(z, 0.1333272)
        .mul_add(z, -0.33333316)
}

/// (ln(1 + f) - f) / f², for √½ ≤ 1 + f ≤ √2. Error 2^-27.8.
#[device(crate = crate)]
fn ln_series(f: f32) -> f32 {
    f.mul_add(-0.076233394, 0.12914756)
        .mul_add(f, -0.13247468)
        .mul_add(f, 0.14180593)
        .mul_add(f, -0.16608432)
        .mul_add(f, 0.20002013)
        .mul_add(f, -0.2500161)
        .mul_add(f, 0.33333325)
        .mul_add(f, -0.49999988)
}

/// (2 atanh s - 2s - 2s³/3 - 2s⁵/5) / s⁷ at z = s², for |s| ≤ 3 - √8. Error 2^-35.3.
#[device(crate = crate)]
pub(super) fn wide_ln_series(z: f32) -> f32 {
    z.mul_add(0.23137021, 0.28560475)
}

/// ln(1 + f) - f, for √½ ≤ 1 + f ≤ √2.
#[device(crate = crate)]
pub(super) fn ln_tail(f: f32) -> f32 {
    f * f * ln_series(f)
}
