//! The portable functions of `f32`.

#[path = "../exponential.rs"]
mod exponential;
#[path = "../hyperbolic.rs"]
mod hyperbolic;
#[path = "../inverse_trig.rs"]
mod inverse_trig;
#[path = "../log.rs"]
mod log;
#[path = "../power.rs"]
mod power;
mod series;
#[path = "../special.rs"]
mod special;
mod tables;
#[path = "../trig.rs"]
mod trig;
#[path = "../wide.rs"]
mod wide;

pub use exponential::{exp, exp_m1, exp2};
pub use hyperbolic::{acosh, asinh, atanh, cosh, sinh, tanh};
pub use inverse_trig::{acos, asin, atan, atan2};
pub use log::{ln, ln_1p, log2, log10};
pub use power::{cbrt, hypot, powf, powi};
pub use special::{erf, erfc, ln_gamma};
pub use trig::{cos, sin, sin_cos, tan};

use core::f32::consts;

use crate::device;

type Float = f32;
type Bits = u32;

const FRACTION_BITS: u32 = 23;
const EXPONENT_BIAS: i32 = 127;

// What rounding to `f32` takes from each constant.
const FRAC_PI_2_LOW: f32 = -4.371139e-8;
const FRAC_PI_2_LOWEST: f32 = -1.7151245e-15;
const LN_2_LOW: f32 = -1.9046542e-9;
const LOG2_E_LOW: f32 = 1.925963e-8;
const LOG10_E_LOW: f32 = -1.010305e-8;
const LOG10_2_LOW: f32 = -1.4320989e-8;
const TWO_THIRDS_LOW: f32 = -1.9868216e-8;
const TWO_FIFTHS_LOW: f32 = -5.9604646e-9;

/// Up to this angle, three floats hold enough of π/2 to reduce it.
const HUGE_ANGLE: f32 = f32::from_bits((127 + 16) << FRACTION_BITS);
/// Beyond ± this, eˣ / 2 is infinite or eˣ is zero.
const EXP_LIMIT: f32 = 105.0;
/// Beyond ± this, 2ˣ is infinite or zero.
const EXP2_LIMIT: f32 = 152.0;
/// Below this, x² is lost beside 1.
const SMALL: f32 = f32::from_bits((127 - 12) << FRACTION_BITS);
/// Between this and its reciprocal, squares and their rounding errors stay in range.
const SQUARE_LIMIT: f32 = f32::from_bits((127 + 50) << FRACTION_BITS);
/// Brings any value from outside those limits to within them; a power of 8.
const RESCALE: f32 = f32::from_bits((127 + 99) << FRACTION_BITS);
const CBRT_RESCALE: f32 = f32::from_bits((127 + 33) << FRACTION_BITS);
/// Less a third of the bits of x, this is the bits of 1 / ∛x to within 3.5%.
const INVERSE_CBRT_SEED: Bits = 0x54a2339c;

#[device(crate = crate)]
fn from_bits(bits: Bits) -> f32 {
    f32::from_bits(bits)
}

/// The bits as they are. Those of a NaN differ between devices, so they must only go into another NaN.
#[device(crate = crate)]
#[builtin(Bitcast)]
fn raw_bits(x: f32) -> Bits {
    x.to_bits()
}
