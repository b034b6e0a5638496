//! A kernel's `x.sin()` and the rest give the bits that the host gets from `isokern::maths`.

use isokern::maths::{double, single};
use isokern::prelude::*;

const SAMPLES: u64 = 6000;

macro_rules! same_bits {
    ($test:ident, $kernel:ident, $float:ident, $bits:ident, $host:ident) => {
        same_bits!($test, $kernel, $float, $bits, $host,
            sin cos tan asin acos atan exp exp2 exp_m1 ln ln_1p log2 log10 cbrt sinh cosh tanh asinh acosh atanh);
    };
    ($test:ident, $kernel:ident, $float:ident, $bits:ident, $host:ident, $($unary:ident)*) => {
        struct $kernel;

        #[kernel]
        impl Kernel for $kernel {
            fn thread(t: Thread, arguments: &[($float, $float)], results: Out<[$float; 26]>) {
                for (i, result) in t.own(results) {
                    let (x, y) = arguments[i];
                    let (sine, cosine) = x.sin_cos();
                    *result = [$(x.$unary(),)* sine, cosine, x.atan2(y), x.hypot(y), x.powf(y), x.powi(y as i32)];
                }
            }
        }

        #[test]
        fn $test() {
            let special = [0.0, 0.5, 1.0, 3.0, $float::from_bits(1), $float::MAX, $float::INFINITY, $float::NAN];
            let special: Vec<$float> = special.into_iter().flat_map(|x| [x, -x]).collect();
            let spread = |i: u64, kind: u64| {
                let bits = i.wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let unit = bits as i64 as $float / i64::MAX as $float;
                [unit, 9.0 * unit, 800.0 * unit, $float::from_bits(bits as $bits)][kind as usize % 4]
            };
            let pairs = special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y)));
            let arguments: Vec<_> = pairs.chain((0..SAMPLES).map(|i| (spread(i, i), spread(i * i, i / 4)))).collect();

            let (device, stream) = (crate::device(), crate::device().stream().unwrap());
            let (input, mut results) = (device.upload(&arguments).unwrap(), device.zeros(arguments.len()).unwrap());
            launch!(stream, $kernel, Grid::auto(), (&input, &mut results)).unwrap();
            let results: Vec<[$float; 26]> = stream.download(&results).unwrap();

            for ((x, y), found) in arguments.into_iter().zip(results) {
                let expected = [
                    $((stringify!($unary), $host::$unary(x)),)*
                    ("sin_cos", $host::sin(x)),
                    ("sin_cos", $host::cos(x)),
                    ("atan2", $host::atan2(x, y)),
                    ("hypot", $host::hypot(x, y)),
                    ("powf", $host::powf(x, y)),
                    ("powi", $host::powi(x, y as i32)),
                ];
                for (found, (name, expected)) in found.into_iter().zip(expected) {
                    let same = found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan());
                    assert!(same, "{name} of ({x:e}, {y:e}) is {found:e}, but {expected:e} on the host");
                }
            }
        }
    };
}

same_bits!(single_precision_has_the_hosts_bits, Single, f32, u32, single);
same_bits!(double_precision_has_the_hosts_bits, Double, f64, u64, double);
