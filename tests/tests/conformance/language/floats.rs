//! Float operators and the methods whose results are exact.

macro_rules! test_width {
    ($($float:ident: $bits:ident),*) => {$(
        mod $float {
            use isokern::prelude::device;

            use crate::language::oracle::pairs;

            type Float = std::primitive::$float;

            fn edges() -> Vec<(Float, Float)> {
                let ordinary = [0.0, 0.1, 0.5, (0.5 as Float).next_down(), 1.0, 1.5, 2.5, 3.0, 1e10, 1.0 + Float::EPSILON];
                let extreme = [Float::from_bits(1), Float::MIN_POSITIVE, Float::MAX, Float::INFINITY, Float::NAN];
                pairs(ordinary.into_iter().chain(extreme).flat_map(|value| [value, -value]))
            }

            same_as_rust! {
                #[over(edges())]
                fn arithmetic_is_exact_and_never_fused((a, b): (Float, Float)) -> ([Float; 27], [bool; 10], i8) {
                    let mut assigned = a;
                    assigned *= b;
                    assigned += 0.1;
                    assigned /= 3.0;
                    assigned -= b;
                    let values = [
                        a + b, a - b, a * b, a / b, a % b, -a, assigned,
                        a * b - 1.0, a.mul_add(b, -1.0), a / 3.0, a + 0.0, (a + 1e10) - 1e10,
                        a.sqrt(), a.recip(), a.abs(), a.signum(), a.clamp(-1.0, 2.0),
                        a.floor(), a.ceil(), a.trunc(), a.round(), a.round_ties_even(), a.fract(),
                        a.to_degrees(), a.to_radians(), a.rem_euclid(b), a.div_euclid(b),
                    ];
                    let tests = [
                        a == b, a != b, a < b, a <= b, a > b, a >= b,
                        a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(),
                    ];
                    (values, tests, a.partial_cmp(&b).map_or(9, |order| order as i8))
                }
            }

            same_as_rust! {
                #[over(edges())]
                fn a_choice_between_two_zeros_is_not_a_maximum((a, b): (Float, Float)) -> [Float; 6] {
                    let whole = b as i32 as Float;
                    [
                        if a > -0.0 { a } else { -0.0 }, if a < 0.0 { a } else { 0.0 }, if a <= -0.0 { -0.0 } else { a },
                        if whole > -0.0 { whole } else { -0.0 }, if -whole < 0.0 { -whole } else { 0.0 },
                        if -whole >= whole { -whole } else { whole },
                    ]
                }
            }

            #[test]
            fn nan_and_signed_zero_have_one_meaning() {
                let canonical = |x: Float| if x.is_nan() { Float::from_bits(Float::INFINITY.to_bits() | 1 << (Float::MANTISSA_DIGITS - 2)) } else { x };
                assert_kernel!(
                    edges(),
                    |(a, b): (Float, Float)| {
                        let (min, max) = (if b < a || a.is_nan() { b } else { a }, if b > a || a.is_nan() { b } else { a });
                        let quotient = canonical(a / b);
                        (
                            [min, max, (2.0 as Float).copysign(quotient), a],
                            [canonical(a).to_bits(), quotient.to_bits()],
                            [quotient.is_sign_negative(), quotient.is_sign_positive()],
                            canonical(a).total_cmp(&quotient) as i8,
                        )
                    },
                    fn((a, b): (Float, Float)) -> ([Float; 4], [$bits; 2], [bool; 2], i8) {
                        let (quotient, two): (Float, Float) = (a / b, 2.0);
                        (
                            [a.min(b), a.max(b), two.copysign(quotient), Float::from_bits(a.to_bits())],
                            [a.to_bits(), quotient.to_bits()],
                            [quotient.is_sign_negative(), quotient.is_sign_positive()],
                            a.total_cmp(&quotient) as i8,
                        )
                    }
                );
            }

            #[device]
            fn portable_sin(x: Float) -> Float {
                x.sin()
            }

            #[test]
            fn every_spelling_of_sin_is_the_portable_one() {
                let inputs = || (1..3000).map(|i| i as Float * 0.37);
                assert!(inputs().all(|x| (portable_sin(x) - x.sin()).abs() <= 4.0 * Float::EPSILON));
                assert_kernel!(
                    inputs(),
                    |x| [portable_sin(x); 6],
                    fn(x: Float) -> [Float; 6] {
                        let (reference, option) = (&x, (x > 0.0).then_some(x));
                        let through_iterator = [x].into_iter().map($float::sin).sum();
                        [x.sin(), Float::sin(x), reference.sin(), [x].map($float::sin)[0], option.map_or(0.0, $float::sin), through_iterator]
                    }
                );
            }
        }
    )*};
}

test_width!(f32: u32, f64: u64);
