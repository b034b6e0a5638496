//! What rustc makes of a path: a function, a constructor or a constant.

use std::marker::PhantomData;

use isokern_ir::Constant;
use isokern_ir::source::Fact;

use super::shadow::{is_within, origin};
use super::slot::conjure;
use super::{Describe, Shape, Slot, Twin, never};
use crate::Value;
use crate::kernel::for_each_tuple;

/// A closure `F` that gives a constant of type `T`.
pub struct Evaluated<F, T>(PhantomData<(F, T)>);

/// Ties a slot to a closure that gives a constant.
pub fn evaluate<T, F: Fn() -> T + Copy>(_: Slot<Evaluated<F, T>>, constant: F) -> T {
    constant()
}

#[inline(never)]
fn constant<T: Value, F: Fn() -> T + Copy>() -> Fact {
    Fact::Constant(T::__type(), conjure::<F>()().__constant())
}

/// Tried first on a `&&Slot`.
pub trait WholeConstant {
    fn __constant_fact(&self) -> Fact;
}

impl<T: Value, F: Fn() -> T + Copy> WholeConstant for &Slot<Evaluated<F, T>> {
    fn __constant_fact(&self) -> Fact {
        constant::<T, F>()
    }
}

/// Tried second: generic code can tell a variant without fields, such as `None`, whatever the type's parameters are.
pub trait EmptyVariant {
    fn __constant_fact(&self) -> Fact;
}

impl<T: Shape, F: Fn() -> T + Copy> EmptyVariant for Slot<Evaluated<F, T>> {
    fn __constant_fact(&self) -> Fact {
        match conjure::<F>()().empty_variant() {
            Some(variant) => Fact::Constant(T::shape(), Constant::Record(variant, Vec::new())),
            None => Fact::Absent,
        }
    }
}

/// Tried last, for its error message.
pub trait NoConstant<T>: Sized {
    fn __constant_fact(self) -> Fact
    where
        T: Value,
    {
        never()
    }
}

impl<T, F> NoConstant<T> for Slot<Evaluated<F, T>> {}

/// What stands in for the twin of a name that is no marked function.
#[derive(Clone, Copy)]
pub struct NoFunction;

#[allow(non_upper_case_globals)]
impl NoFunction {
    pub const __device: Self = Self;

    #[inline(always)]
    pub fn __device_value<T, F: Fn() -> T>(self, _: Slot<Evaluated<F, T>>, constant: F) -> T {
        constant()
    }
}

/// What a name that is used as a value or called stands for.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use this function or constant",
    note = "put `#[device]` on the function, or on the constant's type"
)]
pub trait Target {
    /// The type that it constructs, if any.
    type Made;

    /// `written` is the type of the name.
    fn fact(written: &'static str) -> Fact;

    /// Whether it belongs to the function of this name.
    fn origin(_written: &'static str) -> Fact {
        Fact::Absent
    }
}

impl<D: Describe> Target for D {
    type Made = ();

    fn fact(_: &'static str) -> Fact {
        Fact::Callee(Slot::<D>::new().to_callee())
    }

    fn origin(written: &'static str) -> Fact {
        origin(written, std::any::type_name::<D>())
    }
}

#[diagnostic::do_not_recommend]
impl<T: Value, F: Fn() -> T + Copy> Target for Evaluated<F, T> {
    type Made = ();

    fn fact(_: &'static str) -> Fact {
        constant::<T, F>()
    }
}

/// What the twin of a constructor of `T` names.
pub struct Constructor<T>(PhantomData<T>);

impl<T> Target for Constructor<T> {
    type Made = T;

    fn fact(written: &'static str) -> Fact {
        if is_within(written, std::any::type_name::<T>()) {
            Fact::Variant(variant_name(written))
        } else {
            Fact::Shadowed(written)
        }
    }
}

/// A constructor of a `Made`, with any number of fields.
pub trait Makes<Fields, Made> {}

macro_rules! makes {
    ($(($field:ident $given:ident $index:tt))*) => {
        impl<$($field,)* Made, Maker: Fn($($field),*) -> Made> Makes<($($field,)*), Made> for Maker {}
    };
}
for_each_tuple!(makes);

/// Ties a slot to a constructor, and stands for what that makes.
pub fn made_by<Fields, Made, Maker: Makes<Fields, Made>>(_: Slot<Maker>, _: Maker) -> Made {
    never()
}

/// A variant's own name, from the name of its constructor's type.
#[inline(never)]
fn variant_name(constructor: &'static str) -> &'static str {
    constructor.rsplit("::").find(|segment| !segment.starts_with('{')).unwrap_or(constructor)
}

/// A function or constructor of type `F`, whose twin names `D`.
pub struct Called<F, D>(PhantomData<(F, D)>);

impl<F, D> Slot<Called<F, D>> {
    pub fn applied<R, Takes: ?Sized>(self, _written: F, _result: R, _twin: Twin<R, D, Takes>) {}
}

impl<F, D: Target> Slot<Called<F, D>> {
    pub fn target(self, may_be_shadowed: bool) -> Fact {
        let written = std::any::type_name::<F>();
        match D::origin(written) {
            shadowed @ Fact::Shadowed(_) if may_be_shadowed => shadowed,
            _ => D::fact(written),
        }
    }

    pub fn made(self) -> Slot<D::Made> {
        Slot::new()
    }
}

impl<T> Slot<T> {
    pub fn callee(self) -> Fact
    where
        T: Target,
    {
        T::fact("")
    }

    /// For the twin or value of a path that is not called, and the type of that path.
    pub fn origin_of<F>(self, _: Slot<F>) -> Fact {
        let found = std::any::type_name::<T>();
        let is_constant = is_within(found, std::any::type_name::<Evaluated<(), ()>>());
        if is_constant { Fact::Absent } else { origin(std::any::type_name::<F>(), found) }
    }

    pub fn constructor(self) -> Fact {
        Fact::Variant(variant_name(std::any::type_name::<T>()))
    }
}

/// The judge where a name has found one of the standard library's twins.
pub struct Standard;

/// The judge where it has found a marked function's.
pub struct Marked;

#[diagnostic::on_unimplemented(
    message = "this has the name of an item of the standard library, but is another, which kernels cannot use",
    note = "put `#[device]` on a function; give a trait another name"
)]
pub trait Is<Standard> {}

impl<T> Is<T> for T {}

impl Standard {
    pub fn confirm<S, I, W: Is<S>>(self, _standard: S, _instance: I, _written: W) {}
}

impl Marked {
    pub fn confirm<S, W>(self, _standard: S, _instance: S, _written: W) {}
}

/// The standard macros that kernels know. Importing them makes a user's macro of the same name ambiguous.
pub mod macros {
    pub use std::{
        assert, assert_eq, assert_ne, cfg, column, debug_assert, debug_assert_eq, debug_assert_ne, eprint,
        eprintln, line, matches, panic, print, println, todo, unimplemented, unreachable,
    };
}

#[cfg(test)]
mod tests {
    use super::variant_name;

    #[test]
    fn variants_follow_this_compilers_type_names() {
        use Result::Ok as Fine;
        assert_eq!(variant_name(std::any::type_name_of_val(&Fine::<Option<u8>, Vec<u8>>)), "Ok");
    }
}
