//! The errors of `erf`, `erfc` and `ln_gamma`, against `libm` in `f64`, which is itself within about one ulp.

use isokern_core::maths::{double, single};

const SAMPLES: usize = 200_000;

/// Evenly spaced, and then of every size.
fn arguments(range: f64) -> impl Iterator<Item = f64> {
    let shares = (0..SAMPLES).map(|at| (at as f64 + 0.381) / SAMPLES as f64);
    shares.clone().map(move |share| range * share).chain(shares.map(|share| (1400.0 * share - 700.0).exp()))
}

macro_rules! precision {
    ($module:ident, $float:ident) => {
        /// In ulp of the true value, or of `least` if that is greater.
        fn $float(
            own: fn($float) -> $float,
            oracle: fn(f64) -> f64,
            points: impl Iterator<Item = f64>,
            least: f64,
        ) -> f64 {
            let error = |x: f64| {
                let (found, expected) = (own(x as $float), oracle((x as $float).into()));
                if found == expected as $float {
                    return 0.0;
                }
                let size = expected.abs().max(least) as $float;
                (f64::from(found) - expected).abs() / f64::from(size.next_up() - size)
            };
            points.map(error).inspect(|error| assert!(!error.is_nan())).fold(0.0, f64::max)
        }

        #[test]
        fn $module() {
            let signed = |range| arguments(range).flat_map(|x| [x, -x]);
            let errors = [
                $float($module::erf, libm::erf, signed(7.0), 0.0),
                $float($module::erfc, libm::erfc, signed(28.0), 0.0),
                $float($module::ln_gamma, libm::lgamma, arguments(20.0), 0.0),
                $float($module::ln_gamma, libm::lgamma, arguments(20.0).map(|x| -x), 8.0),
            ];
            println!("{errors:.2?}");
            assert!(errors.into_iter().zip([2.0, 4.0, 6.0, 4.0]).all(|(error, most)| error <= most));
            assert!(
                [$module::erf, $module::erfc, $module::ln_gamma].iter().all(|it| it($float::NAN).is_nan())
            );
            assert_eq!([1.0, 2.0].map($module::ln_gamma), [0.0; 2]);
            assert_eq!(
                [0.0, -0.0, -2.0, $float::INFINITY, $float::NEG_INFINITY].map($module::ln_gamma),
                [$float::INFINITY; 5]
            );
            assert!($module::erf(-0.0).is_sign_negative());
        }
    };
}

precision!(single, f32);
precision!(double, f64);
