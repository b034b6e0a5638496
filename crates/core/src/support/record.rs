//! The descriptions of structs and enums.

use std::any::TypeId;
use std::cell::RefCell;

use isokern_ir::source::{Fact, Operators};
use isokern_ir::{Field, Identity, Layout, Record, Scalar, Type, Variant};

use super::Slot;
use crate::Value;

/// A generic record as far as it is known without bounds on its parameters.
pub trait Shape {
    fn shape() -> Type;

    /// The number of this value's variant, if that has no fields.
    fn empty_variant(&self) -> Option<usize> {
        None
    }
}

/// A generic record whose operators can be looked up for each common number as its parameter.
pub trait NumericInstance {
    fn operators() -> Option<Operators>;
}

/// Each type that kernels can hold implements this, which conflicts with an `impl Drop`.
pub trait KernelsCannotRunDrop {}

#[allow(drop_bounds)]
impl<T: Drop> KernelsCannotRunDrop for T {}

pub enum Kind {
    Struct,
    /// A struct that crosses from the host, with the offsets of its fields.
    Laid(Vec<usize>),
    Enum,
    /// An enum with fields that crosses from the host, with the offsets of the fields of each variant in turn.
    LaidEnum(Vec<usize>),
    /// An enum without fields, whose tag is all of it.
    Numbered,
}

/// Describes the type `T`. Where that turns out to hold itself, it stops with a record that lowering refuses.
pub fn described<T>(name: &'static str, describe: fn() -> Type) -> Type {
    described_as(typeid::of::<T>(), name, describe)
}

fn described_as(id: TypeId, name: &'static str, describe: fn() -> Type) -> Type {
    thread_local! {
        static OPEN: RefCell<Vec<TypeId>> = const { RefCell::new(Vec::new()) };
    }
    if OPEN.with_borrow(|open| open.contains(&id)) {
        return Record::plain(Identity::Endless, name, Vec::new()).into();
    }
    OPEN.with_borrow_mut(|open| open.push(id));
    let ty = describe();
    OPEN.with_borrow_mut(Vec::pop);
    ty
}

#[inline(never)]
pub fn variant(name: &'static str, tag: i128, fields: Vec<(&'static str, Type)>) -> Variant {
    Variant { name, tag, fields: fields.into_iter().map(|(name, ty)| Field { name, ty }).collect() }
}

#[inline(never)]
pub fn record<T>(name: &'static str, kind: Kind, variants: Vec<Variant>, operators: Operators) -> Type {
    use Scalar::*;
    let signed = variants.iter().any(|variant| variant.tag < 0);
    let tags = if signed { [I8, I16, I32, I64] } else { [U8, U16, U32, U64] };
    let laid = |offsets| Some(Layout { size: size_of::<T>(), align: align_of::<T>(), offsets });
    let (tag, layout) = match kind {
        Kind::Struct => (None, None),
        Kind::Laid(offsets) => (None, laid(offsets)),
        Kind::LaidEnum(offsets) => (Some(U32), laid(offsets)),
        Kind::Enum if variants.iter().all(|variant| i32::try_from(variant.tag).is_ok()) => {
            (Some(tags[2]), None)
        }
        Kind::Enum => (Some(tags[3]), None),
        Kind::Numbered => (tags.into_iter().find(|tag| tag.size() == size_of::<T>()).or(Some(tags[3])), None),
    };
    Record { identity: Identity::Named(typeid::of::<T>()), name, tag, variants, layout, operators }.into()
}

/// Tried first on a `&&Slot`.
pub trait Complete {
    fn __partial_type(&self) -> Type;

    #[inline(never)]
    fn __required_type(&self) -> Fact {
        Fact::Type(self.__partial_type())
    }

    fn __complete_type(&self) -> Fact {
        self.__required_type()
    }
}

impl<T: Value> Complete for &Slot<T> {
    fn __partial_type(&self) -> Type {
        T::__type()
    }
}

/// Tried second.
pub trait Partial {
    fn __partial_type(&self) -> Type;
    fn __required_type(&self) -> Fact;
}

/// Tried last.
pub trait Neither<T>: Sized {
    fn __partial_type(self) -> Type {
        Type::Unknown
    }

    /// Only here for its error message.
    fn __required_type(self) -> Fact
    where
        T: Value,
    {
        Fact::Type(T::__type())
    }

    fn __complete_type(self) -> Fact {
        Fact::Absent
    }
}

impl<T: Shape> Partial for Slot<T> {
    fn __partial_type(&self) -> Type {
        T::shape()
    }

    fn __required_type(&self) -> Fact {
        Fact::Type(T::shape())
    }
}

impl<T> Neither<T> for Slot<T> {}
