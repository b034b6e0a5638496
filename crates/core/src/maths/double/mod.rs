//! The portable functions of `f64`.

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
pub(super) mod wide;

pub use exponential::{exp, exp_m1, exp2};
pub use hyperbolic::{acosh, asinh, atanh, cosh, sinh, tanh};
pub use inverse_trig::{acos, asin, atan, atan2};
pub use log::{ln, ln_1p, log2, log10};
pub use power::{cbrt, hypot, powf, powi};
pub use special::{erf, erfc, ln_gamma};
pub use trig::{cos, sin, sin_cos, tan};

use core::f64::consts;

use crate::device;

type Float = f64;
type Bits = u64;

const FRACTION_BITS: u32 = 52;
const EXPONENT_BIAS: i32 = 1023;

// What rounding to `f64` takes from each constant.
pub(super) const FRAC_PI_2_LOW: f64 = 6.123233995736766e-17;
const FRAC_PI_2_LOWEST: f64 = -1.4973849048591698e-33;
const LN_2_LOW: f64 = 2.3190468138462996e-17;
const LOG2_E_LOW: f64 = 2.0355273740931033e-17;
const LOG10_E_LOW: f64 = 1.098319650216765e-17;
const LOG10_2_LOW: f64 = -2.8037281277851704e-18;
const TWO_THIRDS_LOW: f64 = 3.700743415417188e-17;
const TWO_FIFTHS_LOW: f64 = -2.2204460492503132e-17;

/// Up to this angle, three floats hold enough of π/2 to reduce it.
const HUGE_ANGLE: f64 = f64::from_bits((1023 + 30) << FRACTION_BITS);
/// Beyond ± this, eˣ / 2 is infinite or eˣ is zero.
const EXP_LIMIT: f64 = 750.0;
/// Beyond ± this, 2ˣ is infinite or zero.
const EXP2_LIMIT: f64 = 1080.0;
/// Below this, x² is lost beside 1.
const SMALL: f64 = f64::from_bits((1023 - 27) << FRACTION_BITS);
/// Between this and its reciprocal, squares and their rounding errors stay in range.
const SQUARE_LIMIT: f64 = f64::from_bits((1023 + 450) << FRACTION_BITS);
/// Brings any value from outside those limits to within them; a power of 8.
const RESCALE: f64 = f64::from_bits((1023 + 630) << FRACTION_BITS);
const CBRT_RESCALE: f64 = f64::from_bits((1023 + 210) << FRACTION_BITS);
/// Less a third of the bits of x, this is the bits of 1 / ∛x to within 3.5%.
const INVERSE_CBRT_SEED: Bits = 0x553ef11e00000000;

#[device(crate = crate)]
fn from_bits(bits: Bits) -> f64 {
    f64::from_bits(bits)
}

/// The bits as they are. Those of a NaN differ between devices, so they must only go into another NaN.
#[device(crate = crate)]
#[builtin(Bitcast)]
fn raw_bits(x: f64) -> Bits {
    x.to_bits()
}
