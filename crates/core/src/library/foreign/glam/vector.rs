//! Vectors of two, three and four numbers.

use glam::{DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4, Vec2, Vec3, Vec4};

use super::is_packed;
use crate::device;
use crate::library::foreign_operator;

/// Combines a vector's elements from the first on, or in pairs.
#[device(crate = crate)]
fn folded<T: Copy, const N: usize>(elements: [T; N], in_pairs: bool, op: impl Fn(T, T) -> T) -> T {
    if in_pairs {
        return op(op(elements[0], elements[1]), op(elements[N - 2], elements[N - 1]));
    }
    let mut result = elements[0];
    for at in 1..N {
        result = op(result, elements[at]);
    }
    result
}

/// A vector of floats with its operators and elementary methods. `$own` are further methods.
macro_rules! vector {
    ($ty:ident $methods:ident $number:ident $len:literal [$($axis:ident)*] { $($own:tt)* }) => {
        data!($ty, { $($axis: $number),* } => $ty::new($($axis),*));
        equality!($ty);
        total!($ty, $ty::ZERO, $ty::ONE);

        arithmetic! {
            Add AddAssign |a: $ty, b: $ty| $ty::new($(a.$axis + b.$axis),*);
            Sub SubAssign |a: $ty, b: $ty| $ty::new($(a.$axis - b.$axis),*);
            Mul MulAssign |a: $ty, b: $ty| $ty::new($(a.$axis * b.$axis),*);
            Div DivAssign |a: $ty, b: $ty| $ty::new($(a.$axis / b.$axis),*);
            Add AddAssign |a: $ty, b: $number| $ty::new($(a.$axis + b),*);
            Sub SubAssign |a: $ty, b: $number| $ty::new($(a.$axis - b),*);
            Mul MulAssign |a: $ty, b: $number| $ty::new($(a.$axis * b),*);
            Div DivAssign |a: $ty, b: $number| $ty::new($(a.$axis / b),*);
        }
        foreign_operator!([] Add<$ty> for $number, |a: $number, b: $ty| -> $ty { b + a });
        foreign_operator!([] Sub<$ty> for $number, |a: $number, b: $ty| -> $ty { $ty::splat(a) - b });
        foreign_operator!([] Mul<$ty> for $number, |a: $number, b: $ty| -> $ty { b * a });
        foreign_operator!([] Div<$ty> for $number, |a: $number, b: $ty| -> $ty { $ty::splat(a) / b });
        foreign_operator!([] From<[$number; $len]> for $ty, |all: [$number; $len]| -> $ty { $ty::from_array(all) });
        foreign_operator!(#[track_caller] [] Index<usize> for $ty, |a: &$ty, at: usize| -> &$number { [$(&a.$axis),*][at] });
        foreign_operator!(#[track_caller] [] IndexMut<usize> for $ty, |a: &$ty, at: usize| -> &$number { [$(&a.$axis),*][at] });

        #[device(crate = crate, extension)]
        impl $methods for $ty {
            #[on_gpu({ let mut made = $ty::ZERO; $(made.$axis = $axis;)* made })]
            fn new($($axis: $number),*) -> $ty { $ty::new($($axis),*) }
            fn splat(value: $number) -> $ty { $ty::from_array([value; $len]) }
            fn from_array([$($axis),*]: [$number; $len]) -> $ty { $ty::new($($axis),*) }
            fn to_array(&self) -> [$number; $len] { [$(self.$axis),*] }
            fn map(self, f: impl Fn($number) -> $number) -> $ty { $ty::new($(f(self.$axis)),*) }

            fn min(self, other: $ty) -> $ty { $ty::new($(if self.$axis < other.$axis { self.$axis } else { other.$axis }),*) }
            fn max(self, other: $ty) -> $ty { $ty::new($(if self.$axis > other.$axis { self.$axis } else { other.$axis }),*) }
            fn clamp(self, min: $ty, max: $ty) -> $ty { self.max(min).min(max) }

            fn element_sum(self) -> $number { folded(self.to_array(), const { is_packed::<$ty>() }, |a, b| a + b) }
            fn element_product(self) -> $number { folded(self.to_array(), const { is_packed::<$ty>() }, |a, b| a * b) }
            fn min_element(self) -> $number {
                folded(self.to_array(), const { is_packed::<$ty>() }, |a, b| if a < b { a } else { b })
            }
            fn max_element(self) -> $number {
                folded(self.to_array(), const { is_packed::<$ty>() }, |a, b| if a > b { a } else { b })
            }
            fn dot(self, other: $ty) -> $number {
                let mut products = [$(self.$axis * other.$axis),*];
                if const { is_packed::<$ty>() } {
                    products.swap(1, $len - 2);
                }
                folded(products, const { is_packed::<$ty>() }, |a, b| a + b)
            }
            fn length_squared(self) -> $number { self.dot(self) }

            $($own)*
        }
    };
}

/// `$cast`s make other vectors of as many elements.
macro_rules! floats {
    ($ty:ident $methods:ident $float:ident $len:literal $axes:tt [$($cast:ident $other:ident)*] { $($own:tt)* }) => {
        foreign_operator!([] Neg<()> for $ty, |a: $ty| -> $ty { a.map(|element| -element) });

        vector!($ty $methods $float $len $axes {
            $(fn $cast(self) -> $other { $other::from_array(self.to_array().map(|element| element as _)) })*

            fn abs(self) -> $ty { self.map(|element| element.abs()) }
            fn signum(self) -> $ty { self.map(|element| element.signum()) }
            fn floor(self) -> $ty { self.map(|element| element.floor()) }
            fn ceil(self) -> $ty { self.map(|element| element.ceil()) }
            fn trunc(self) -> $ty { self.map(|element| element.trunc()) }
            fn round(self) -> $ty { self.map(|element| element.round()) }
            fn exp(self) -> $ty { self.map(|element| element.exp()) }
            fn powf(self, exponent: $float) -> $ty { self.map(|element| element.powf(exponent)) }
            fn fract(self) -> $ty { self - self.trunc() }
            fn fract_gl(self) -> $ty { self - self.floor() }
            fn recip(self) -> $ty { 1.0 / self }
            fn is_finite(self) -> bool { self.to_array().iter().all(|element| element.is_finite()) }
            fn is_nan(self) -> bool { self.to_array().iter().any(|element| element.is_nan()) }
            fn rem_euclid(self, other: $ty) -> $ty {
                $ty::from_array(std::array::from_fn(|at| self.to_array()[at].rem_euclid(other.to_array()[at])))
            }

            fn length(self) -> $float { self.dot(self).sqrt() }
            fn length_recip(self) -> $float { 1.0 / self.length() }
            fn distance(self, other: $ty) -> $float { (self - other).length() }
            fn distance_squared(self, other: $ty) -> $float { (self - other).length_squared() }
            fn normalize(self) -> $ty { if const { is_packed::<$ty>() } { self / self.length() } else { self * self.length_recip() } }
            fn try_normalize(self) -> Option<$ty> {
                let factor = self.length_recip();
                (factor > 0.0 && factor < $float::INFINITY).then_some(self * factor)
            }
            fn normalize_or(self, fallback: $ty) -> $ty { self.try_normalize().unwrap_or(fallback) }
            fn normalize_or_zero(self) -> $ty { self.normalize_or($ty::ZERO) }
            fn is_normalized(self) -> bool { (self.length_squared() - 1.0).abs() <= 2e-4 }
            fn clamp_length_max(self, max: $float) -> $ty { if self.length_squared() > max * max { max * (self / self.length()) } else { self } }
            fn lerp(self, other: $ty, share: $float) -> $ty { self * (1.0 - share) + other * share }
            fn midpoint(self, other: $ty) -> $ty { (self + other) * 0.5 }
            fn project_onto(self, other: $ty) -> $ty { other * (self.dot(other) / other.dot(other)) }
            fn reject_from(self, other: $ty) -> $ty { self - self.project_onto(other) }
            fn reflect(self, normal: $ty) -> $ty { self - normal * (2.0 * self.dot(normal)) }

            $($own)*
        });
    };
}

macro_rules! precision {
    ($float:ident: $two:ident $three:ident $four:ident, $($cast:ident $other:ident)*) => { paste::paste! {
        precision!(@ $float: $two $three $four, [$([<$cast 2>] [<$other 2>])*] [$([<$cast 3>] [<$other 3>])*] [$([<$cast 4>] [<$other 4>])*]
            [<$two Methods>] [<$three Methods>] [<$four Methods>]);
    }};
    (@ $float:ident: $two:ident $three:ident $four:ident, $casts2:tt $casts3:tt $casts4:tt $of2:ident $of3:ident $of4:ident) => {
        floats!($two $of2 $float 2 [x y] $casts2 {
            fn extend(self, z: $float) -> $three { $three::new(self.x, self.y, z) }
            fn from_angle(angle: $float) -> $two { $two::new(angle.cos(), angle.sin()) }
            fn to_angle(self) -> $float { self.y.atan2(self.x) }
            fn perp(self) -> $two { $two::new(-self.y, self.x) }
            fn perp_dot(self, other: $two) -> $float { self.x * other.y - self.y * other.x }
            fn rotate(self, other: $two) -> $two { self * other.x + self.perp() * other.y }
        });
        floats!($three $of3 $float 3 [x y z] $casts3 {
            fn extend(self, w: $float) -> $four { $four::new(self.x, self.y, self.z, w) }
            fn truncate(self) -> $two { $two::new(self.x, self.y) }
            fn cross(self, other: $three) -> $three {
                let turned = |it: $three| $three::new(it.y, it.z, it.x);
                turned(self * turned(other) - turned(self) * other)
            }
        });
        floats!($four $of4 $float 4 [x y z w] $casts4 {
            fn truncate(self) -> $three { $three::new(self.x, self.y, self.z) }
        });
    };
}

precision!(f32: Vec2 Vec3 Vec4, as_dvec DVec as_ivec IVec as_uvec UVec);
precision!(f64: DVec2 DVec3 DVec4, as_vec Vec as_ivec IVec as_uvec UVec);

/// Vectors of integers can be stored, built, compared and converted. They have no arithmetic, as glam's does not wrap.
macro_rules! integers {
    ($($ty:ident $methods:ident $number:ident $len:literal [$($axis:ident)*] [$($cast:ident $other:ident)*];)*) => {$(
        data!($ty, { $($axis: $number),* } => $ty::new($($axis),*));
        equality!($ty);

        #[device(crate = crate, extension)]
        impl $methods for $ty {
            fn new($($axis: $number),*) -> $ty { $ty { $($axis),* } }
            fn splat(value: $number) -> $ty { $ty::from_array([value; $len]) }
            fn from_array([$($axis),*]: [$number; $len]) -> $ty { $ty { $($axis),* } }
            fn to_array(&self) -> [$number; $len] { [$(self.$axis),*] }
            fn min(self, other: $ty) -> $ty { $ty::new($(self.$axis.min(other.$axis)),*) }
            fn max(self, other: $ty) -> $ty { $ty::new($(self.$axis.max(other.$axis)),*) }
            fn clamp(self, min: $ty, max: $ty) -> $ty { self.max(min).min(max) }
            fn wrapping_add(self, other: $ty) -> $ty { $ty::new($(self.$axis + other.$axis),*) }
            fn wrapping_sub(self, other: $ty) -> $ty { $ty::new($(self.$axis - other.$axis),*) }
            fn wrapping_mul(self, other: $ty) -> $ty { $ty::new($(self.$axis * other.$axis),*) }
            $(fn $cast(self) -> $other { $other::from_array(self.to_array().map(|element| element as _)) })*
        }
    )*};
}

integers! {
    IVec2 IVec2Methods i32 2 [x y] [as_vec2 Vec2 as_dvec2 DVec2];
    IVec3 IVec3Methods i32 3 [x y z] [as_vec3 Vec3 as_dvec3 DVec3];
    IVec4 IVec4Methods i32 4 [x y z w] [as_vec4 Vec4 as_dvec4 DVec4];
    UVec2 UVec2Methods u32 2 [x y] [as_vec2 Vec2 as_dvec2 DVec2];
    UVec3 UVec3Methods u32 3 [x y z] [as_vec3 Vec3 as_dvec3 DVec3];
    UVec4 UVec4Methods u32 4 [x y z w] [as_vec4 Vec4 as_dvec4 DVec4];
}
