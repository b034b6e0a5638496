//! Other crates' types, against those crates. Each case is compiled marked and plain.

use glam::*;
use half::{bf16, f16};
use isokern::prelude::*;
use isokern::{Result, map};
use num_complex::Complex;

use super::{stream, upload};

/// A case's result, as up to 16 numbers.
type Numbers = [f64; 16];

#[device]
trait Flat {
    fn flat(self) -> Numbers;
}

#[device]
fn padded<T: Flat + Copy, const N: usize>(parts: [T; N], each: usize) -> Numbers {
    let mut all = [0.0; 16];
    for at in 0..N {
        all[at * each..][..each].copy_from_slice(&parts[at].flat()[..each]);
    }
    all
}

macro_rules! flat {
    ($($($ty:ty),* => |$value:ident| $numbers:expr;)*) => {$($(
        #[device]
        impl Flat for $ty {
            fn flat(self) -> Numbers {
                let $value = self;
                $numbers
            }
        }
    )*)*};
}

flat! {
    f64 => |it| { let mut all = [0.0; 16]; all[0] = it; all };
    f32, i32, u32, u16 => |it| f64::from(it).flat();
    bool => |it| (it as u32).flat();
    f16, bf16 => |it| it.to_f64().flat();
    Complex<f32>, Complex<f64> => |it| padded([it.re, it.im], 1);
    Vec2, Vec3, Vec4, DVec2, DVec3, DVec4, IVec3, UVec2, Quat, DQuat => |it| padded(it.to_array(), 1);
    Mat2, DMat2 => |it| padded([it.x_axis, it.y_axis], 2);
    Mat3, DMat3 => |it| padded([it.x_axis, it.y_axis, it.z_axis], 3);
    Mat4, DMat4 => |it| padded([it.x_axis, it.y_axis, it.z_axis, it.w_axis], 4);
}

/// Compares the bits, or lets the results differ by a share where they use elementary functions.
macro_rules! cases {
    ($test:ident within $tolerance:literal, |$input:ident: $ty:ty| $setup:tt $($case:expr;)*) => {
        #[test]
        #[allow(clippy::all, unused_variables, unused_parens)]
        fn $test() -> Result<()> {
            const CASES: &[&str] = &[$(stringify!($case)),*];
            cases!(@function #[device] marked $input: $ty, $setup $($case;)*);
            cases!(@function #[inline] plain $input: $ty, $setup $($case;)*);

            let inputs = Vec::from_iter((0..60).map(|seed| <$ty as Sample>::sample(&mut fastrand::Rng::with_seed(seed))));
            let stream = stream();
            let found = map!(stream, |input: $ty| marked(input), (&upload(inputs.clone())))?;
            for (found, input) in stream.download(&found)?.into_iter().zip(inputs) {
                for ((found, expected), case) in found.into_iter().zip(plain(input)).zip(CASES) {
                    assert!(agree(found, expected, $tolerance), "{case} is {found:?}\nand not {expected:?}\nfor {input:?}");
                }
            }
            Ok(())
        }
    };
    (@function #[$mark:meta] $name:ident $input:ident: $ty:ty, { $($setup:tt)* } $($case:expr;)*) => {
        #[$mark]
        fn $name($input: $ty) -> [Numbers; CASES.len()] {
            $($setup)*
            [$(($case).flat()),*]
        }
    };
}

fn agree(found: Numbers, expected: Numbers, tolerance: f64) -> bool {
    let size = expected.iter().fold(0.0, |size, it| it.abs().max(size));
    found.into_iter().zip(expected).all(|(found, expected)| {
        found.to_bits() == expected.to_bits()
            || (found.is_nan() && expected.is_nan())
            || (found - expected).abs() < tolerance * size
    })
}

trait Sample {
    fn sample(rng: &mut fastrand::Rng) -> Self;
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn sample(rng: &mut fastrand::Rng) -> Self {
        std::array::from_fn(|_| T::sample(rng))
    }
}

macro_rules! samples {
    ($($($ty:ty),* => |$rng:ident| $value:expr;)*) => {$($(
        impl Sample for $ty {
            fn sample($rng: &mut fastrand::Rng) -> Self {
                $value
            }
        }
    )*)*};
}

samples! {
    f32, f64 => |rng| (if rng.u8(..8) == 0 { f64::from(rng.i8(-4..4)) / 2.0 } else { 8.0 * rng.f64() - 4.0 }) as _;
    f16, bf16 => |rng| Self::from_bits(rng.u16(..));
    Complex<f32>, Complex<f64> => |rng| Self::new(Sample::sample(rng), Sample::sample(rng));
    Vec2, Vec3, Vec4, DVec2, DVec3, DVec4, Quat, DQuat => |rng| Self::from_array(Sample::sample(rng));
    Mat2, Mat3, Mat4, DMat2, DMat3, DMat4 => |rng| Self::from_cols_array(&Sample::sample(rng));
}

macro_rules! vectors {
    ($($test:ident $ty:ident, |$a:ident, $b:ident| { $($own:expr;)* })*) => {$(
        cases!($test within 0.0, |input: [$ty; 3]| { let [$a, $b, c] = input; let s = c.x; }
            $a + $b; $a - $b; $a * $b; $a / $b; $a + s; $a - s; $a * s; $a / s; s + $a; s - $a; s * $a; s / $a; -$a; $a == $b;
            { let mut it = $a; it += $b; it *= s; it -= c; it /= $b; it[1] = $b[0]; it.x = it.y + s; it };
            $ty::splat(s); $ty::from($a.to_array()); $a.map(|it| it * s); input.iter().sum::<$ty>(); input.into_iter().product::<$ty>();
            $a.min($b); $a.max($b); $a.clamp($b.min(c), $b.max(c)); $a.min_element(); $a.max_element(); $a.element_sum();
            $a.element_product(); $a.dot($b); $a.length(); $a.length_squared(); $a.length_recip(); $a.distance($b); $a.distance_squared($b);
            $a.abs(); $a.signum(); $a.fract_gl(); $a.recip(); $a.rem_euclid($b);
            // The sign of these zeros is not the same in glam's code for SSE2 as in its other code.
            $a.floor() + 0.0; $a.ceil() + 0.0; $a.trunc() + 0.0; $a.round() + 0.0; $a.fract() + 0.0;
            ($a / $b).is_finite(); (0.0 / $b).is_nan(); $a.normalize(); $a.normalize_or($b); ($a * 0.0).normalize_or_zero();
            $a.is_normalized(); $a.normalize().is_normalized(); $a.clamp_length_max(s.abs()); $a.lerp($b, s); $a.midpoint($b); $a.project_onto($b); $a.reject_from($b); $a.reflect($b); $($own;)*
        );
    )*};
}

vectors! {
    vectors_of_two DVec2, |a, b| { a.perp(); a.perp_dot(b); a.rotate(b); a.extend(b.x); a.as_vec2(); a.as_uvec2().as_dvec2(); }
    vectors_of_three Vec3, |a, b| {
        a.cross(b); a.truncate(); a.extend(b.x); a.as_dvec3(); Vec3 { z: b.x, ..a };
        a.as_ivec3().wrapping_mul(IVec3::MAX).wrapping_sub(IVec3::splat(3)).clamp(IVec3::new(-2, -1, 0), IVec3::ONE);
    }
    vectors_of_four Vec4, |a, b| { a.truncate(); a.as_dvec4().dot(b.as_dvec4()); a.as_dvec4().normalize(); }
}

macro_rules! matrices {
    ($($test:ident $ty:ident, |$a:ident, $b:ident| { $($own:expr;)* })*) => {$(
        cases!($test within 0.0, |input: [$ty; 2]| { let [$a, $b] = input; let v = $b.y_axis; }
            $a + $b; $a - $b; $a * $b; $a * v; $a * v.x; v.x * $a; $a / v.x; -$a; $a == $b; $a.transpose(); $a.row(1); $a.col(1);
            $ty::from_diagonal(v); $ty::from_cols_array_2d(&$a.to_cols_array_2d()); $ty::IDENTITY * v; $($own;)*
        );
    )*};
}

matrices! {
    matrices_of_two Mat2, |a, b| { a.determinant(); }
    matrices_of_three DMat3, |a, b| { a.determinant(); a.inverse(); DMat3::from_quat(DQuat::from_vec4(b.x_axis.extend(b.y_axis.x))); }
    matrices_of_four Mat4, |a, b| {
        a.transform_point3(b.x_axis.truncate()); a.transform_vector3(b.x_axis.truncate()); Mat4::from_translation(b.w_axis.truncate());
    }
}

macro_rules! quaternions {
    ($($test:ident $ty:ident),*) => {$(
        cases!($test within 0.0, |input: [$ty; 2]| { let [a, b] = input; }
            a + b; a - b; a * b; a * b.x; a / b.x; -a; a * b.xyz(); a.conjugate(); a.inverse(); a.dot(b); a.length(); a.normalize();
        );
    )*};
}

quaternions!(quaternions_of_singles Quat, quaternions_of_doubles DQuat);

cases!(glams_elementary_functions within 1e-6, |a: Vec3| {}
    a.exp(); a.abs().powf(a.x); Vec2::from_angle(a.x); a.truncate().to_angle(); Mat2::from_angle(a.x);
    Quat::from_axis_angle(a, a.y); Quat::from_rotation_x(a.x); Quat::from_rotation_y(a.x); Quat::from_rotation_z(a.x);
);

cases!(complex_arithmetic within 0.0, |input: [Complex<f32>; 2]| { let [a, b] = input; let s = b.re; }
    a + b; a - b; a * b; a / b; a + s; a - s; a * s; a / s; s + a; s - a; s * a; s / a; -a; a == b; Complex::<f32>::from(s);
    { let mut it = a; it *= b; it += s; it /= b; it -= a; it }; a * Complex::i(); Complex::new(s, 2.0); input.iter().sum::<Complex<f32>>();
    a.conj(); a.inv(); a.norm_sqr(); a.l1_norm(); a.scale(s); a.unscale(s); (a / s).is_finite(); (a * 0.0 / s).is_nan();
);

cases!(complex_functions within 1e-14, |a: Complex<f64>| {}
    a.norm(); a.arg(); a.to_polar().1; a.exp(); a.ln(); a.sin(); a.cos(); a.sqrt(); Complex::cis(a.re); Complex::from_polar(a.re, a.im);
    Complex::new(a.re, -0.0).sqrt(); Complex::new(0.0, a.im).sqrt(); Complex::new(a.re / 0.0, 0.0).exp(); (a / 0.0).exp();
);

macro_rules! halves {
    ($($test:ident $conversions:ident $ty:ident),*) => {$(
        cases!($test within 0.0, |input: [$ty; 2]| { let [a, b] = input; }
            a + b; a - b; a * b; a / b; a % b; -a; a == b; a < b; a >= b; { let mut it = a; it += b; it *= $ty::PI; it };
            f32::from(a); a.is_nan(); a.is_finite(); (a * b).is_infinite(); a.signum(); a.min(b); a.max(b);
            a.min($ty::ONE).is_sign_negative(); a.copysign(b.min($ty::ONE)); a.clamp($ty::NEG_ONE, $ty::ONE); a.max($ty::MIN).to_bits();
        );

        /// Every value, and the floats on both sides of every tie.
        #[test]
        fn $conversions() -> Result<()> {
            let wide = Vec::from_iter((0..=u16::MAX).map(|bits| $ty::from_bits(bits).to_f32()));
            let ties = wide.windows(2).map(|pair| pair[0] / 2.0 + pair[1] / 2.0).chain([65520.0, f32::MAX]);
            let floats = Vec::from_iter(ties.flat_map(|tie| [tie.next_down(), tie, tie.next_up()]));
            let stream = stream();
            let widened = map!(stream, |bits: usize| $ty::from_bits(bits as u16).to_f32(), (0..wide.len()))?;
            let narrowed = map!(stream, |float: f32| $ty::from_f32(float), (&upload(floats.clone())))?;
            let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
            assert!(stream.download(&widened)?.into_iter().zip(wide).all(|(found, expected)| same(found, expected)));
            for (found, float) in stream.download(&narrowed)?.into_iter().zip(floats) {
                assert!(same(found.to_f32(), $ty::from_f32(float).to_f32()), "{float:e}");
            }
            Ok(())
        }
    )*};
}

halves!(f16_arithmetic f16_conversions f16, bf16_arithmetic bf16_conversions bf16);

mod generic {
    use isokern::num_traits::Float;

    use super::*;

    macro_rules! formula {
        ($(#[$mark:meta] $name:ident: $bound:path),*) => {$(
            #[$mark]
            fn $name<T: $bound>(x: T) -> [T; 8] {
                let half = T::from(0.5).unwrap();
                let y = x.abs() + T::one();
                [
                    x.mul_add(half, T::from(3).unwrap()), x.sin() * y.ln(), y.sqrt().powi(3), x.max(T::zero()).min(half), x.round().copysign(-y),
                    x.atan2(y) + T::epsilon(), if (x / T::zero()).is_nan() { T::max_value() } else { x.clamp(-half, half) },
                    T::from(x.to_f64().unwrap().floor()).unwrap(),
                ]
            }
        )*};
    }

    formula!(#[device] marked: Float, #[inline] plain: num_traits::Float);

    #[test]
    fn num_traits_float_is_a_bound_in_kernels() -> Result<()> {
        let points = [-2.5, -0.3, 0.0, 0.7, 3.0];
        let stream = stream();
        let found = map!(stream, |x: f64| (marked(x as f32), marked(x)), (&upload(points)))?;
        for ((single, double), x) in stream.download(&found)?.into_iter().zip(points) {
            assert_eq!((single, double), (marked(x as f32), marked(x)));
            assert!(
                single.into_iter().zip(plain(x as f32)).all(|(a, b)| agree(a.flat(), b.flat(), 1e-6)),
                "{x}"
            );
            assert!(double.into_iter().zip(plain(x)).all(|(a, b)| agree(a.flat(), b.flat(), 1e-15)), "{x}");
        }
        Ok(())
    }
}
