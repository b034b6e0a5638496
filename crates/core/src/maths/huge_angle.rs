//! Reduction of huge angles, after Payne and Hanek: of the bits of 2/π, only a window that depends on
//! the angle's exponent affects its product with the angle modulo 4.

use core::f64::consts::FRAC_PI_2;

use super::double::FRAC_PI_2_LOW;
use super::double::wide::{Wide, ordered_sum, wide_product};
use crate::device;

/// 2/π in fixed point, most significant word first; word 0 is its integer part.
const TWO_OVER_PI: [u64; 20] = [
    0x0000_0000_0000_0000,
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_6bab,
];

const TWO_TO_MINUS_64: f64 = 1.0 / 18_446_744_073_709_551_616.0;

/// Splits `x`, at least 1 in size, into a count of quarter turns (modulo 4) and a remainder within ±π/4.
/// The remainder of an infinity or NaN is NaN.
#[device(crate = crate)]
#[cold]
#[inline(never)]
pub(super) fn reduce_huge_angle(x: f64) -> (i32, Wide) {
    if !x.is_finite() {
        return (0, Wide { high: f64::NAN, low: 0.0 });
    }
    let bits = x.abs().to_bits();
    let significand = (bits & ((1 << 52) - 1)) | (1 << 52);
    let exponent = (bits >> 52) as i32 - 1075;

    // |x| · 2/π modulo 4, with 126 bits after the point. No `f64` comes nearer than 2⁻⁶² to an integer.
    let start = (exponent + 62) as usize;
    let (first, second, third) = (window(start), window(start + 64), window(start + 128));
    let carried = high_product(significand, third);
    let lower = significand.wrapping_mul(second).wrapping_add(carried);
    let upper = significand
        .wrapping_mul(first)
        .wrapping_add(high_product(significand, second))
        .wrapping_add((lower < carried) as u64);

    // Reading the fraction as signed measures it from the nearest quarter turn.
    let quarters = (upper.wrapping_add(1 << 61) >> 62) as i32;
    let fraction = ((upper << 2) | (lower >> 62)) as i64;
    let leading = fraction as f64;
    let rest = ((lower << 2) as f64).mul_add(TWO_TO_MINUS_64, (fraction - leading as i64) as f64);
    let angle = wide_product(ordered_sum(leading, rest), Wide { high: FRAC_PI_2, low: FRAC_PI_2_LOW });
    let unit = TWO_TO_MINUS_64.copysign(x);
    (if x < 0.0 { -quarters } else { quarters }, ordered_sum(angle.high * unit, angle.low * unit))
}

/// The 64 bits of the table from bit `start` on.
#[device(crate = crate)]
fn window(start: usize) -> u64 {
    let (word, shift) = (start / 64, start % 64);
    (TWO_OVER_PI[word] << shift) | ((TWO_OVER_PI[word + 1] >> 1) >> (63 - shift))
}

/// The upper half of the 128-bit product.
#[device(crate = crate)]
fn high_product(a: u64, b: u64) -> u64 {
    let (a_high, a_low) = (a >> 32, a & 0xffff_ffff);
    let (b_high, b_low) = (b >> 32, b & 0xffff_ffff);
    let middle = a_high * b_low + ((a_low * b_low) >> 32);
    let other = a_low * b_high + (middle & 0xffff_ffff);
    a_high * b_high + (middle >> 32) + (other >> 32)
}
