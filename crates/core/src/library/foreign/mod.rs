//! Other crates' types as kernels see them, each behind a feature.
//!
//! As for the standard library, methods are written again in the kernel language and serve every backend. The CPU runs
//! the crate's own operators, so the bodies that GPUs get for those must round in the same order.

/// Makes a `#[repr(C)]` struct `Data`. `$make` builds it from its fields.
#[allow(unused_macros)]
macro_rules! data {
    ($ty:ty, |$this:ident| { $($field:ident: $field_type:ty = $get:expr),* } => $make:expr) => {
        impl $crate::Value for $ty {
            fn __type() -> isokern_ir::Type {
                use $crate::__private::probes::*;
                use $crate::__private::{Kind, record, variant};

                let fields = vec![$((stringify!($field), <$field_type as $crate::Value>::__type())),*];
                let sizes = [$(size_of::<$field_type>()),*];
                let offsets = (0..sizes.len()).map(|field| sizes[..field].iter().sum()).collect();
                const { assert!(size_of::<$ty>() == 0 $(+ size_of::<$field_type>())*, "it has only these fields") };
                let variants = vec![variant("", 0, fields)];
                record::<Self>(stringify!($ty), Kind::Laid(offsets), variants, $crate::__operators!($ty))
            }

            fn __constant(&self) -> isokern_ir::Constant {
                let $this = self;
                isokern_ir::Constant::Record(0, vec![$($crate::Value::__constant(&$get)),*])
            }
        }

        // SAFETY: it is its fields in this order, with nothing between them, and takes any values of them.
        #[allow(unused_assignments)]
        unsafe impl $crate::Data for $ty {
            #[inline(always)]
            unsafe fn __load(from: *const Self) -> Self {
                let mut at = from;
                $(
                    // SAFETY: the caller's promise covers each field.
                    let $field = unsafe { <$field_type as $crate::Data>::__load(at.cast()) };
                    at = at.wrapping_byte_add(size_of::<$field_type>());
                )*
                $make
            }

            #[inline(always)]
            unsafe fn __store(to: *mut Self, $this: Self) {
                let mut at = to;
                $(
                    // SAFETY: the caller's promise covers each field.
                    unsafe { <$field_type as $crate::Data>::__store(at.cast(), $get) };
                    at = at.wrapping_byte_add(size_of::<$field_type>());
                )*
            }
        }
        $crate::__pass_by_value!([] $ty []);

        // SAFETY: its fields are numbers, or are made of them.
        unsafe impl $crate::AnyBits for $ty {}
    };
    ($ty:ty, { $($field:ident: $field_type:ty),* } => $make:expr) => {
        data!($ty, |this| { $($field: $field_type = this.$field),* } => $make);
    };
}

/// Gives GPUs `left op right` and `left op= right`.
#[allow(unused_macros)]
macro_rules! arithmetic {
    ($($(#[$attribute:meta])* $op:ident $update:ident |$a:ident: $left:ty, $b:ident: $right:ty| $result:expr;)*) => {$(
        $crate::library::foreign_operator!($(#[$attribute])* [] $op<$right> for $left, |$a: $left, $b: $right| -> $left { $result });
        $crate::library::foreign_operator!($(#[$attribute])* [] $update<$right> for $left, |target: &mut $left, $b: $right| -> () {
            let $a = *target;
            *target = $result;
        });
    )*};
}

/// Lets GPUs compare a type field by field.
#[allow(unused_macros)]
macro_rules! equality {
    ($ty:ty) => {
        impl $crate::__private::Operand<$crate::__private::op::PartialEq> for $ty {}

        impl $crate::__private::Operator<$crate::__private::op::PartialEq, $ty> for $ty {
            fn implementation() -> $crate::__private::Fact {
                $crate::__private::Fact::Derived
            }
        }
    };
}

/// Lets `sum` and `product` make a type from its values, or from references to them.
#[allow(unused_macros)]
macro_rules! total {
    ($ty:ty, $zero:expr, $one:expr) => {
        total!(@[] $ty, $ty, $zero, $one, |item| item);
        total!(@['a] $ty, &'a $ty, $zero, $one, |item| *item);
    };
    (@[$($life:lifetime)?] $ty:ty, $item:ty, $zero:expr, $one:expr, |$given:ident| $value:expr) => {
        #[$crate::device(crate = crate)]
        impl<$($life)?> $crate::library::iterator::Total<$item> for $ty {
            fn zero() -> Self { $zero }
            fn one() -> Self { $one }
            fn plus(self, $given: $item) -> Self { self + $value }
            fn times(self, $given: $item) -> Self { self * $value }
        }
    };
}

#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "num-traits")]
pub mod float;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "half")]
pub mod half;

/// The twins of their methods.
pub mod methods {
    #[cfg(feature = "num-complex")]
    pub use super::complex::ComplexMethods as _;
    #[cfg(feature = "glam")]
    pub use super::glam::{matrix::*, quaternion::*, vector::*};
    #[cfg(feature = "half")]
    pub use super::half::{Bf16Methods as _, F16Methods as _};
}
