//! Minimax polynomials for `f64`.
//!
//! Each was fitted to 220-bit values by the Remez exchange (by Lawson's reweighted least squares where the
//! interval spans zero), for the least relative error in the function that it serves. Coefficients were
//! rounded one at a time from the lowest degree, and the rest fitted again. The stated error is that of the
//! fit, before rounding errors in its evaluation.

use crate::device;

/// (sin r - r) / r³ at z = r², for |r| ≤ 0.79. Error 2^-57.8.
#[device(crate = crate)]
pub(super) fn sin_series(z: f64) -> f64 {
    z.mul_add(1.589345289783269e-10, -2.5050700870169474e-8)
        .mul_add(z, 2.755731332902851e-6)
        .mul_add(z, -0.00019841269828769532)
        .mul_add(z, 0.008333333333321126)
        .mul_add(z, -0.16666666666666627)
}

/// (cos r - 1 + z / 2) / z² at z = r², for |r| ≤ 0.79. Error 2^-63.8.
#[device(crate = crate)]
pub(super) fn cos_series(z: f64) -> f64 {
    z.mul_add(-1.1357265800959543e-11, 2.0875676860978788e-9)
        .mul_add(z, -2.7557314007463126e-7)
        .mul_add(z, 2.4801587288274925e-5)
        .mul_add(z, -0.0013888888888872167)
        .mul_add(z, 0.04166666666666659)
}

/// (asin r - r) / r³ at z = r², for |r| ≤ 1/2. Error 2^-55.9.
#[device(crate = crate)]
pub(super) fn asin_series(z: f64) -> f64 {
    z.mul_add(0.03191403977527672, -0.016226852374216488)
        .mul_add(z, 0.01952993858303552)
        .mul_add(z, 0.006527355058471046)
        .mul_add(z, 0.012169357780499223)
        .mul_add(z, 0.013885212680152888)
        .mul_add(z, 0.017359707132063022)
        .mul_add(z, 0.022371757889290484)
        .mul_add(z, 0.030381959143794563)
        .mul_add(z, 0.04464285682816529)
        .mul_add(z, 0.07500000000337192)
        .mul_add(z, 0.16666666666665408)
}

/// (atan r - r) / r³ at z = r², for |r| ≤ 1. Error 2^-57.6.
#[device(crate = crate)]
pub(super) fn atan_series(z: f64) -> f64 {
    z.mul_add(1.323002738005564e-5, -0.0001522114275626398)
        .mul_add(z, 0.0008315610590443193)
        .mul_add(z, -0.0028856142604126835)
        .mul_add(z, 0.00719789555476852)
        .mul_add(z, -0.013902592273519645)
        .mul_add(z, 0.02198709117592714)
        .mul_add(z, -0.029905755691480813)
        .mul_add(z, 0.03664316335846066)
        .mul_add(z, -0.04219243654670827)
        .mul_add(z, 0.047223483599793024)
        .mul_add(z, -0.052535267718624656)
        .mul_add(z, 0.058805298039414505)
        .mul_add(z, -0.0666640442219249)
        .mul_add(z, 0.07692279888686014)
        .mul_add(z, -0.09090907007766369)
        .mul_add(z, 0.11111111007338968)
        .mul_add(z, -0.1428571428258792)
        .mul_add(z, 0.19999999999951745)
        .mul_add(z, -0.3333333333333307)
}

/// (eʳ - 1 - r) / r², for |r| ≤ 0.347. Error 2^-55.6.
#[device(crate = crate)]
pub(super) fn exp_series(r: f64) -> f64 {
    r.mul_add(2.506193513345137e-8, 2.7626067062444e-7)
        .mul_add(r, 2.755737740910198e-6)
        .mul_add(r, 2.480150518626868e-5)
        .mul_add(r, 0.00019841269759663519)
        .mul_add(r, 0.001388888893170731)
        .mul_add(r, 0.008333333333366014)
        .mul_add(r, 0.041666666666575536)
        .mul_add(r, 0.16666666666666638)
        .mul_add(r, 0.5000000000000006)
}

/// (2ʳ - 1) / r, for |r| ≤ 1/2. Error 2^-57.8.
#[device(crate = crate)]
#[allow(clippy::approx_constant, reason = "a fitted coefficient")]
pub(super) fn exp2_series(r: f64) -> f64 {
    r.mul_add(4.4389588344967913e-10, 7.073233733877104e-9)
        .mul_add(r, 1.017815938032981e-7)
        .mul_add(r, 1.3215438831524604e-6)
        .mul_add(r, 1.5252733635633042e-5)
        .mul_add(r, 0.00015403530449045077)
        .mul_add(r, 0.0013333558146544553)
        .mul_add(r, 0.009618129107601599)
        .mul_add(r, 0.05550410866482173)
        .mul_add(r, 0.24022650695910108)
        .mul_add(r, 0.6931471805599453)
}

/// (sinh r - r) / r³ at z = r², for |r| ≤ 1. Error 2^-61.8.
#[device(crate = crate)]
pub(super) fn sinh_series(z: f64) -> f64 {
    z.mul_add(7.776595129388014e-13, 1.6056659296778156e-10)
        .mul_add(z, 2.5052130997580477e-8)
        .mul_add(z, 2.755731910676082e-6)
        .mul_add(z, 0.00019841269841593405)
        .mul_add(z, 0.008333333333332912)
        .mul_add(z, 0.16666666666666669)
}

/// (tanh r - r) / r³ at z = r², for |r| ≤ 3/4. Error 2^-59.2.
#[device(crate = crate)]
pub(super) fn tanh_series(z: f64) -> f64 {
    z.mul_add(-1.4861426751471082e-6, 9.494101361714653e-6)
        .mul_add(z, -3.3619724670568695e-5)
        .mul_add(z, 9.344543129282725e-5)
        .mul_add(z, -0.00023762157365710406)
        .mul_add(z, 0.0005895600768510324)
        .mul_add(z, -0.0014557313887040716)
        .mul_add(z, 0.0035921121525441095)
        .mul_add(z, -0.008863233867180347)
        .mul_add(z, 0.02186948842394817)
        .mul_add(z, -0.05396825396377909)
        .mul_add(z, 0.13333333333324343)
        .mul_add(z, -0.3333333333333327)
}

/// (2 atanh s - 2s) / s³ at z = s², for |s| ≤ 3 - √8. Error 2^-59.5.
#[device(crate = crate)]
fn ln_series(z: f64) -> f64 {
    z.mul_add(0.14798251699386034, 0.1531383282441812)
        .mul_add(z, 0.18183572330266595)
        .mul_add(z, 0.22222198429438164)
        .mul_add(z, 0.28571428743682215)
        .mul_add(z, 0.3999999999940937)
        .mul_add(z, 0.6666666666666735)
}

/// (2 atanh s - 2s - 2s³/3 - 2s⁵/5) / s⁷ at z = s², for |s| ≤ 3 - √8. Error 2^-72.8.
#[device(crate = crate)]
pub(super) fn wide_ln_series(z: f64) -> f64 {
    z.mul_add(0.11912270412707418, 0.11684896899844062)
        .mul_add(z, 0.13335769629905495)
        .mul_add(z, 0.15384572749150574)
        .mul_add(z, 0.18181818607286884)
        .mul_add(z, 0.2222222222000099)
        .mul_add(z, 0.2857142857143319)
}

/// ln(1 + f) - f, for √½ ≤ 1 + f ≤ √2.
#[device(crate = crate)]
pub(super) fn ln_tail(f: f64) -> f64 {
    // ln(1 + f) = 2 atanh s, and 2s = f - sf. A polynomial in f would need three times the terms.
    let s = f / (2.0 + f);
    let z = s * s;
    s * z.mul_add(ln_series(z), -f)
}
