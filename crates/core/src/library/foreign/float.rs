//! Code that is generic over num-traits' `Float`.

use num_traits::{NumCast, ToPrimitive};

use crate::__private::operator::Primitive;
use crate::{Data, Value, device};

/// num-traits' `Float`, as a bound that kernels can use. Import it in place of that one: it has all the same methods.
///
/// `f32` and `f64` implement it. In marked code, their elementary functions are [isokern's](crate::maths).
pub trait Float: num_traits::Float + Data + Carrier + FloatTwins<Self> {}

impl Float for f32 {}
impl Float for f64 {}

/// What the twins know of a float. It has no methods, which could clash with those of num-traits.
pub trait Carrier: Copy + Value + NumCast {
    const __IS_SINGLE: bool = size_of::<Self>() == size_of::<f32>();
}

impl Carrier for f32 {}
impl Carrier for f64 {}

/// From any number to a float.
#[device(crate = crate)]
#[builtin(Convert)]
fn cast<A: ToPrimitive, B: NumCast + Value>(value: A) -> B {
    <B as NumCast>::from(value).expect("a float holds any number")
}

/// The twins are never in scope but through a bound, so they need no decoy as a plain `T` would get.
type Same<T> = T;

macro_rules! twins {
    (
        $($unary:ident)*; $($binary:ident)*; $($test:ident)*;
        $($constant:ident $name:ident)*
    ) => {
        #[device(crate = crate, extension)]
        impl<T: Carrier> FloatTwins<T> for Same<T> {
            $(fn $unary(self) -> T { either(self, |x| x.$unary(), |x| x.$unary()) })*
            $(fn $binary(self, other: T) -> T { either(self, |x| x.$binary(cast(other)), |x| x.$binary(cast(other))) })*
            $(fn $test(self) -> bool { if T::__IS_SINGLE { cast::<T, f32>(self).$test() } else { cast::<T, f64>(self).$test() } })*
            $(fn $constant() -> T { if T::__IS_SINGLE { cast(f32::$name) } else { cast(f64::$name) } })*

            fn zero() -> T { cast(0u8) }
            fn one() -> T { cast(1u8) }
            fn neg_zero() -> T { cast(-0.0f32) }
            fn is_zero(&self) -> bool { cast::<T, f64>(*self) == 0.0 }
            fn from<N: Primitive + ToPrimitive>(number: N) -> Option<T> { Some(cast(number)) }
            fn to_f32(&self) -> Option<f32> { Some(cast(*self)) }
            fn to_f64(&self) -> Option<f64> { Some(cast(*self)) }
            fn powi(self, exponent: i32) -> T { either(self, |x| x.powi(exponent), |x| x.powi(exponent)) }
            fn sin_cos(self) -> (T, T) { (self.sin(), self.cos()) }

            fn mul_add(self, a: T, b: T) -> T {
                either(self, |x| x.mul_add(cast(a), cast(b)), |x| x.mul_add(cast(a), cast(b)))
            }

            #[track_caller]
            fn clamp(self, min: T, max: T) -> T { cast(cast::<T, f64>(self).clamp(cast(min), cast(max))) }
        }
    };
}

#[device(crate = crate)]
fn either<T: Carrier>(value: T, single: impl FnOnce(f32) -> f32, double: impl FnOnce(f64) -> f64) -> T {
    if T::__IS_SINGLE { cast(single(cast(value))) } else { cast(double(cast(value))) }
}

twins! {
    abs signum floor ceil round trunc fract recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan
    sinh cosh tanh asinh acosh atanh to_degrees to_radians;
    min max powf log hypot atan2 copysign abs_sub;
    is_nan is_finite is_infinite is_normal is_subnormal is_sign_positive is_sign_negative;
    nan NAN infinity INFINITY neg_infinity NEG_INFINITY epsilon EPSILON min_value MIN max_value MAX
    min_positive_value MIN_POSITIVE
}
