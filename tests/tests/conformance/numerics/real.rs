//! Code that is generic over floats, its derivatives, and the special functions.

use isokern::maths::{double, single};
use isokern::prelude::*;
use isokern::{Dual, Real, Result, map};

use super::{stream, upload};

const FUNCTIONS: usize = 31;

/// Each is smooth from 0.2 to 0.8.
#[device]
fn all<T: Real>(x: T) -> [T; FUNCTIONS] {
    let y = x * x + T::of(1.5);
    let mut updated = x;
    updated += y;
    updated *= y;
    updated -= x;
    updated /= -y;
    [
        (-x).abs(),
        x.floor(),
        x.recip(),
        x.sqrt(),
        x.cbrt(),
        x.exp(),
        x.exp_m1(),
        x.ln(),
        x.ln_1p(),
        x.sin(),
        x.cos(),
        x.tan(),
        x.asin(),
        x.acos(),
        x.atan(),
        x.sinh(),
        x.cosh(),
        x.tanh(),
        x.erf(),
        y.erfc(),
        x.ln_gamma(),
        (x - y - T::ONE).ln_gamma(),
        x.min(y),
        x.max(y),
        x.powf(y),
        x.atan2(y),
        x.hypot(y),
        x.powi(-3),
        x.mul_add(y, x),
        updated,
        if x < y { x / y } else { T::ZERO },
    ]
}

#[test]
fn duals_give_values_and_derivatives_everywhere() -> Result<()> {
    let points = [0.2, 0.37, 0.65, 0.8];
    let stream = stream();
    let found = map!(stream, |x: f64| all(Dual::variable(x)), (&upload(points)))?;
    for (found, x) in stream.download(&found)?.into_iter().zip(points) {
        let bits = |all: [Dual<f64>; FUNCTIONS]| all.map(|it| [it.value.to_bits(), it.slope.to_bits()]);
        assert_eq!(bits(found), bits(all(Dual::variable(x))));
        assert_eq!(found.map(|it| it.value), all(x));
        let step = 1e-6;
        for (at, (above, below)) in all(x + step).into_iter().zip(all(x - step)).enumerate() {
            let slope = (above - below) / (2.0 * step);
            assert!((found[at].slope - slope).abs() < 1e-7 * (1.0 + slope.abs()), "function {at} at {x}");
        }
    }
    Ok(())
}

#[test]
fn duals_nest_and_mix_with_plain_floats() -> Result<()> {
    let stream = stream();
    let second = map!(
        stream,
        |x: f32| {
            let x = Dual::variable(Dual::variable(x));
            ((x * x * x).slope.slope, (x.value * 3.0 + 1.0).slope, (x.value + Dual::ZERO.sqrt()).slope)
        },
        (&upload([2.0]))
    )?;
    assert_eq!(stream.download(&second)?, [(12.0, 3.0, 1.0)]);
    Ok(())
}

#[device]
fn special<T: Real>(x: T) -> [T; 3] {
    [x.erf(), x.erfc(), x.ln_gamma()]
}

#[test]
fn special_functions_have_the_hosts_bits() -> Result<()> {
    let edges = [0.0, -0.0, 1e-40, 1e30, -1e30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let points = Vec::from_iter((-600..600).map(|at| f64::from(at) / 20.0).chain(edges));
    let both = |x: f64| (special(x as f32), special(x));
    let bits = |(single, double): ([f32; 3], [f64; 3])| {
        [single.map(f64::from), double].map(|all| all.map(|it| if it.is_nan() { 1 } else { it.to_bits() }))
    };
    let stream = stream();
    let found = map!(stream, |x: f64| (special(x as f32), special(x)), (&upload(points.clone())))?;
    assert!(stream.download(&found)?.into_iter().map(bits).eq(points.into_iter().map(both).map(bits)));
    assert_eq!((single::erf(f32::INFINITY), double::ln_gamma(-3.0)), (1.0, f64::INFINITY));
    Ok(())
}
