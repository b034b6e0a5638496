//! Accuracy and special cases of the portable maths functions.
//!
//! `f32` results are compared with `std`'s `f64` functions, and `f64` results with `astro-float`. The
//! ignored tests measure the figures in `docs/maths.md`.

use astro_float_num::{BigFloat, Consts, RoundingMode, Sign};
use isokern_core::maths::{double, single};
use rayon::prelude::*;

const MOST_ULP: f64 = 2.0;
const PRECISION: usize = 128;
const NEAREST: RoundingMode = RoundingMode::ToEven;

/// A function in all its forms. Those of one argument ignore `y`.
struct Function {
    name: &'static str,
    /// Draws the second argument to suit the first and the largest binary exponent of the format.
    second: Option<fn(&mut Random, f64, f64) -> f64>,
    single: fn(f32, f32) -> f32,
    double: fn(f64, f64) -> f64,
    std: fn(f64, f64) -> f64,
    exact: fn(&BigFloat, &BigFloat, &mut Consts) -> BigFloat,
}

macro_rules! unary {
    ($name:ident) => {
        unary!($name, f64::$name, |x, _, constants| x.$name(PRECISION, NEAREST, constants))
    };
    ($name:ident, $std:expr, $exact:expr) => {
        Function {
            name: stringify!($name),
            second: None,
            single: |x, _| single::$name(x),
            double: |x, _| double::$name(x),
            std: |x, _| $std(x),
            exact: $exact,
        }
    };
}

macro_rules! binary {
    ($name:ident, $second:expr, $exact:expr) => {
        Function {
            name: stringify!($name),
            second: Some($second),
            single: single::$name,
            double: double::$name,
            std: f64::$name,
            exact: $exact,
        }
    };
}

fn functions() -> Vec<Function> {
    vec![
        unary!(sin),
        unary!(cos),
        unary!(tan),
        unary!(asin),
        unary!(acos),
        unary!(atan),
        unary!(exp),
        unary!(exp2, f64::exp2, |x, _, constants| exact_power(&big(2.0), x, constants)),
        unary!(exp_m1, f64::exp_m1, |x, _, constants| {
            let bits = PRECISION + x.exponent().unwrap_or(0).min(0).unsigned_abs() as usize;
            x.exp(bits, NEAREST, constants).sub(&big(1.0), PRECISION, NEAREST)
        }),
        unary!(ln),
        unary!(ln_1p, f64::ln_1p, |x, _, constants| {
            x.add(&big(1.0), 1280, NEAREST).ln(PRECISION, NEAREST, constants)
        }),
        unary!(log2),
        unary!(log10),
        unary!(cbrt, f64::cbrt, |x, _, _| x.cbrt(PRECISION, NEAREST)),
        unary!(sinh),
        unary!(cosh),
        unary!(tanh, f64::tanh, |x, _, constants| {
            x.clamp(&big(-100.0), &big(100.0)).tanh(PRECISION, NEAREST, constants)
        }),
        // `std` overflows in these two near `f64::MAX`, and its `atanh` loses accuracy near -1.
        unary!(asinh, |x: f64| x.clamp(-1e300, 1e300).asinh() + x * 1e-308, |x, _, constants| {
            x.asinh(PRECISION, NEAREST, constants)
        }),
        unary!(
            acosh,
            |x: f64| if x < 1.0 { f64::NAN } else { x.min(1e300).acosh() + x * 1e-308 },
            |x, _, constants| { x.acosh(PRECISION, NEAREST, constants) }
        ),
        unary!(atanh, |x: f64| x.abs().atanh().copysign(x), |x, _, constants| {
            x.atanh(PRECISION, NEAREST, constants)
        }),
        binary!(atan2, of_like_size, |y, x, constants| {
            let angle = y.div(x, PRECISION, NEAREST).atan(PRECISION, NEAREST, constants);
            let half_turns = if x.is_positive() {
                0.0
            } else if y.is_positive() {
                1.0
            } else {
                -1.0
            };
            let offset = constants.pi(PRECISION, NEAREST).mul(&big(half_turns), PRECISION, NEAREST);
            angle.add(&offset, PRECISION, NEAREST)
        }),
        binary!(hypot, of_like_size, |x, y, _| {
            let square = |v: &BigFloat| v.mul(v, PRECISION, NEAREST);
            square(x).add(&square(y), PRECISION, NEAREST).sqrt(PRECISION, NEAREST)
        }),
        binary!(powf, exponent_for, exact_power),
        Function {
            name: "powi",
            second: Some(|random, x, range| f64::from(exponent_for(random, x, range) as i32)),
            single: |x, n| single::powi(x, n as i32),
            double: |x, n| double::powi(x, n as i32),
            std: |x, n| x.powf(f64::from(n as i32)),
            exact: exact_power,
        },
    ]
}

fn exact_power(x: &BigFloat, y: &BigFloat, constants: &mut Consts) -> BigFloat {
    let logarithm = x.abs().ln(PRECISION, NEAREST, constants).mul(y, PRECISION, NEAREST);
    let size = logarithm.exp(PRECISION, NEAREST, constants);
    if x.is_negative() && rounded(y) % 2.0 != 0.0 { size.neg() } else { size }
}

fn of_like_size(random: &mut Random, x: f64, _: f64) -> f64 {
    if random.next().is_multiple_of(8) { random.argument(100.0) } else { x / random.between(-3.0, 3.0) }
}

/// An exponent that spreads the power over the whole range of the format.
fn exponent_for(random: &mut Random, x: f64, range: f64) -> f64 {
    let reach = if random.next().is_multiple_of(4) { 8.0 } else { range * 1.2 };
    let y = random.between(-reach, reach) / x.abs().log2();
    if x < 0.0 { y.round() } else { y }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.next() as f64 / u64::MAX as f64)
    }

    /// A mixture of everyday values, values of any size, and the places where cancellation threatens.
    fn argument(&mut self, range: f64) -> f64 {
        let size = match self.next() % 8 {
            0 | 1 => self.between(0.0, 1.0),
            2 => self.between(0.0, 4.0),
            3 => self.between(0.0, range * 1.1),
            4 => self.between(1.0, 2.0) * self.between(-40.0, 40.0).exp2(),
            5 => self.between(1.0, 2.0) * self.between(-range - 52.0, range - 1.0).exp2(),
            6 => 1.0 + self.between(-1.0, 1.0) * self.between(-53.0, 0.0).exp2(),
            _ => self.between(0.0, 34.0).exp2().round() * std::f64::consts::FRAC_PI_2,
        };
        if self.next().is_multiple_of(3) { -size } else { size }
    }

    fn arguments(&mut self, function: &Function, range: f64) -> (f64, f64) {
        let x = self.argument(range);
        (x, function.second.map_or(0.0, |second| second(self, x, range)))
    }
}

fn big(x: f64) -> BigFloat {
    // Scaling keeps subnormal values out of the conversion.
    let scale = if x.abs() < 1.0 { 2f64.powi(100) } else { 1.0 };
    BigFloat::from_f64(x * scale, 64).div(&BigFloat::from_f64(scale, 64), 64, NEAREST)
}

fn rounded(x: &BigFloat) -> f64 {
    let (words, _, sign, exponent, _) = x.as_raw_parts().expect("the oracle's result is finite");
    let fraction = words.last().map_or(0.0, |&top| top as f64 / 2f64.powi(64));
    let size = fraction * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    if sign == Sign::Neg { -size } else { size }
}

fn same_special(found: f64, expected: f64) -> f64 {
    let same = found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan());
    if same { 0.0 } else { f64::INFINITY }
}

/// The power of two at or below `|x|`, or zero for a subnormal.
fn binade(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & f64::INFINITY.to_bits())
}

fn single_error(function: &Function, x: f32, y: f32) -> f64 {
    let found = f64::from((function.single)(x, y));
    let expected = (function.std)(x.into(), y.into());
    if expected == 0.0 || !(expected as f32).is_finite() || !found.is_finite() {
        return same_special(found, f64::from(expected as f32));
    }
    (found - expected).abs() / (binade(expected).max(f32::MIN_POSITIVE.into()) * f64::from(f32::EPSILON))
}

fn double_error(function: &Function, x: f64, y: f64, constants: &mut Consts) -> f64 {
    let (found, estimate) = ((function.double)(x, y), (function.std)(x, y));
    let zero_argument = x == 0.0 || (y == 0.0 && function.second.is_some());
    if zero_argument || estimate == 0.0 || ![x, y, found, estimate].iter().all(|v| v.is_finite()) {
        return same_special(found, estimate);
    }
    let exact = (function.exact)(&big(x), &big(y), constants);
    let exponent = exact.exponent().expect("the oracle's result is finite").max(f64::MIN_EXP);
    let mut ulp = big(1.0);
    ulp.set_exponent(exponent - 52);
    rounded(&big(found).sub(&exact, PRECISION, NEAREST).div(&ulp, 64, NEAREST)).abs()
}

/// Prints each function's worst error, given as (ulp, x, y), and fails if any is too great.
fn check<I: Iterator<Item = (f64, f64, f64)>>(errors: impl Fn(Function) -> I) {
    let mut failed = Vec::new();
    for function in functions() {
        let name = function.name;
        let Some((ulp, x, y)) = errors(function).max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        println!("{name:7} {ulp:.3} ulp at ({x:e}, {y:e})");
        if ulp > MOST_ULP {
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "{failed:?} are out by more than {MOST_ULP} ulp");
}

fn check_single(cases: impl Fn(&Function) -> Box<dyn Iterator<Item = (f64, f64)>>) {
    check(|f| cases(&f).map(move |(x, y)| (single_error(&f, x as f32, y as f32), x, y)));
}

fn check_double(cases: impl Fn(&Function) -> Box<dyn Iterator<Item = (f64, f64)>>) {
    check(|f| {
        let mut constants = Consts::new().unwrap();
        cases(&f).map(move |(x, y)| (double_error(&f, x, y, &mut constants), x, y))
    });
}

fn sample(function: &Function, count: usize, range: f64) -> Box<dyn Iterator<Item = (f64, f64)>> {
    let mut random = Random(1);
    Box::new((0..count).map(|_| random.arguments(function, range)).collect::<Vec<_>>().into_iter())
}

/// Each of these and of the usual suspects, with either sign, in every pair.
fn edges(function: &Function, extremes: [f64; 4]) -> Box<dyn Iterator<Item = (f64, f64)>> {
    let sizes = [0.0, 0.5, 1.0, 2.0, 3.0, 2.5, f64::INFINITY, f64::NAN];
    let xs: Vec<f64> = sizes.into_iter().chain(extremes).flat_map(|x| [x, -x]).collect();
    let ys = match function.name {
        "powi" => [i32::MIN, -3, -2, -1, 0, 1, 2, 3, 4, 5, i32::MAX].map(f64::from).to_vec(),
        _ if function.second.is_some() => xs.clone(),
        _ => vec![0.0],
    };
    Box::new(xs.into_iter().flat_map(move |x| ys.clone().into_iter().map(move |y| (x, y))))
}

#[test]
fn single_is_within_two_ulp() {
    check_single(|function| sample(function, 100_000, 128.0));
}

#[test]
fn double_is_within_two_ulp() {
    check_double(|function| sample(function, 300, 1024.0));
}

#[test]
fn single_has_the_special_cases_of_std() {
    // The last is the `f32` nearest to a multiple of π/2.
    let extremes = [f32::from_bits(1), f32::MIN_POSITIVE, f32::MAX, 16_367_173.0 * 2f32.powi(72)];
    check_single(|function| edges(function, extremes.map(f64::from)));
}

#[test]
fn double_has_the_special_cases_of_std() {
    // The last is the `f64` nearest to a multiple of π/2.
    let extremes = [f64::from_bits(1), f64::MIN_POSITIVE, f64::MAX, 6_381_956_970_095_103.0 * 2f64.powi(797)];
    check_double(|function| edges(function, extremes));
}

#[test]
fn representable_results_are_exact() {
    for k in -126..128 {
        let power = 2f64.powi(k);
        assert_eq!((single::exp2(k as f32), single::log2(power as f32)), (power as f32, k as f32));
        assert_eq!((double::exp2(k.into()), double::log2(power)), (power, k.into()));
    }
    for k in 0..=22 {
        assert_eq!(double::log10(10u128.pow(k) as f64), k.into());
        assert_eq!(single::log10(10u128.pow(k) as f32), k as f32);
    }
    for base in 1..=255u32 {
        assert_eq!(single::cbrt(base.pow(3) as f32), base as f32);
        assert_eq!(double::cbrt(base.pow(3).into()), base.into());
        for n in (0..=24).filter(|&n| base.checked_pow(n).is_some_and(|power| power <= 1 << 24)) {
            assert_eq!(single::powf(base as f32, n as f32), base.pow(n) as f32, "{base}^{n}");
            assert_eq!(double::powi(base.into(), n as i32), base.pow(n).into(), "{base}^{n}");
        }
    }
}

#[test]
fn powi_keeps_every_bit_of_a_long_exponent() {
    let (x, n) = (1.0 - f32::EPSILON / 2.0, 1_000_000_031);
    let expected = f64::from(x).powf(n.into());
    assert!((f64::from(single::powi(x, n)) / expected - 1.0).abs() < f32::EPSILON.into());
    assert_eq!(single::powi(-1.0, n), -1.0);
}

#[test]
#[ignore = "takes an hour of one core; run with --release and -C target-cpu=native"]
fn single_over_every_input() {
    check(|function| {
        let error =
            |bits| (single_error(&function, f32::from_bits(bits), 0.0), f32::from_bits(bits).into(), 0.0);
        let worst = || (0..=u32::MAX).into_par_iter().map(error).max_by(|a, b| a.0.total_cmp(&b.0));
        function.second.is_none().then(worst).flatten().into_iter()
    });
}

#[test]
#[ignore = "takes a minute; run with --release"]
fn single_over_a_large_sample() {
    check_single(|function| sample(function, 20_000_000, 128.0));
}

#[test]
#[ignore = "takes minutes; run with --release"]
fn double_over_a_large_sample() {
    check_double(|function| sample(function, 50_000, 1024.0));
}
