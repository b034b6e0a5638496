//! The types that kernels can hold.

use std::cell::Cell;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::num::FpCategory;
use std::ops::ControlFlow;

use isokern_ir::source::{Fact, Operator, Operators};
use isokern_ir::{BinaryOp, Constant, Identity, Layout, Record, Scalar, Type};

use super::for_each_tuple;
use crate::__private::{Kind, Operand, Shape, record, show, variant};
use crate::library::{Any, option};

/// A type that kernels can build and use as a constant. `#[device]` on a type implements it.
///
/// Generic code needs this bound only for a constant of type `T`, such as `T::ZERO` or `T::default()`.
#[diagnostic::on_unimplemented(
    message = "kernels cannot use the type `{Self}`",
    note = "put `#[device]` on the type or derive `Data`; a type parameter needs the bound `Value`"
)]
pub trait Value {
    #[doc(hidden)]
    fn __type() -> Type;

    /// Never called for types that only exist while a kernel runs.
    #[doc(hidden)]
    fn __constant(&self) -> Constant {
        unreachable!("no constant has this type")
    }
}

macro_rules! primitives {
    ($($ty:ident)*) => {$(
        impl Value for $ty {
            fn __type() -> Type {
                Scalar::named(stringify!($ty)).map_or(Type::Unknown, Type::Scalar)
            }

            fn __constant(&self) -> Constant {
                Constant::Scalar(show(self).expect("a primitive can be shown"))
            }
        }
    )*};
}
primitives!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

impl<T: Value, const N: usize> Value for [T; N] {
    fn __type() -> Type {
        Type::Array(T::__type().into(), N)
    }

    fn __constant(&self) -> Constant {
        self.as_slice().__constant()
    }
}

macro_rules! references {
    ($($reference:ty, $slice:ty;)*) => {$(
        impl<T: Value> Value for $reference {
            fn __type() -> Type {
                T::__type().pointer()
            }

            fn __constant(&self) -> Constant {
                T::__constant(self)
            }
        }

        impl<T: Value> Value for $slice {
            fn __type() -> Type {
                T::__type().slice()
            }

            fn __constant(&self) -> Constant {
                Constant::Elements(self.iter().map(T::__constant).collect())
            }
        }
    )*};
}
references!(&T, &[T]; &mut T, &mut [T];);

impl<T: Value> Value for Cell<T> {
    fn __type() -> Type {
        T::__type()
    }
}

impl<T: ?Sized> Value for PhantomData<T> {
    fn __type() -> Type {
        <()>::__type()
    }

    fn __constant(&self) -> Constant {
        ().__constant()
    }
}

macro_rules! tuple {
    ($(($field:ident $given:ident $index:tt))*) => {
        impl<$($field: Value),*> Value for ($($field,)*) {
            fn __type() -> Type {
                let offsets = vec![$(std::mem::offset_of!(Self, $index)),*];
                let layout = Some(Layout { size: size_of::<Self>(), align: align_of::<Self>(), offsets });
                Record { layout, ..Record::positional(Identity::Tuple, "tuple", vec![$($field::__type()),*]) }.into()
            }

            fn __constant(&self) -> Constant {
                Constant::Record(0, vec![$(self.$index.__constant()),*])
            }
        }

        impl<Op, $($field: Operand<Op>),*> Operand<Op> for ($($field,)*) {}
    };
}
for_each_tuple!(tuple);

/// One of the standard enums. `Id` is the same for all its instances, so that an `Option<Any>` of the
/// library is the `Option` that a kernel expects.
fn standard_enum<Id>(
    name: &'static str,
    variants: [(&'static str, Option<Type>); 2],
    operators: Operators,
) -> Type {
    let variants = variants
        .into_iter()
        .zip(0..)
        .map(|((name, field), tag)| variant(name, tag, field.into_iter().map(|ty| ("", ty)).collect()));
    record::<Id>(name, Kind::Enum, variants.collect(), operators)
}

/// The layout is right if the option is `Data`, and is not used otherwise.
fn option_of(field: Type, layout: Layout) -> Type {
    let variants = [("None", None), ("Some", Some(field))];
    let Type::Record(record) = standard_enum::<Option<()>>("Option", variants, option::operators_of_option)
    else {
        unreachable!("an enum is a record")
    };
    Record { layout: Some(layout), ..std::sync::Arc::unwrap_or_clone(record) }.into()
}

impl<T: Value> Value for Option<T> {
    fn __type() -> Type {
        let offsets = vec![super::variants::offset_in_option::<T>()];
        let layout = Layout { size: size_of::<Self>(), align: align_of::<Self>(), offsets };
        option_of(T::__type(), layout)
    }

    fn __constant(&self) -> Constant {
        Constant::Record(self.is_some().into(), self.iter().map(T::__constant).collect())
    }
}

impl<T> Shape for Option<T> {
    fn shape() -> Type {
        <Option<Any>>::__type()
    }

    fn empty_variant(&self) -> Option<usize> {
        self.is_none().then_some(0)
    }
}

impl<T: Value, E: Value> Value for Result<T, E> {
    fn __type() -> Type {
        standard_enum::<Result<(), ()>>(
            "Result",
            [("Ok", Some(T::__type())), ("Err", Some(E::__type()))],
            option::operators_of_result,
        )
    }

    fn __constant(&self) -> Constant {
        Constant::Record(self.is_err().into(), vec![self.as_ref().map_or_else(E::__constant, T::__constant)])
    }
}

impl<T, E> Shape for Result<T, E> {
    fn shape() -> Type {
        <Result<Any, Any>>::__type()
    }
}

impl Value for Ordering {
    fn __type() -> Type {
        let variants =
            [("Less", -1), ("Equal", 0), ("Greater", 1)].map(|(name, tag)| variant(name, tag, vec![]));
        record::<Self>("Ordering", Kind::Numbered, variants.into(), |_| vec![(None, Fact::Derived)])
    }

    fn __constant(&self) -> Constant {
        Constant::Record((*self as i8 + 1) as usize, Vec::new())
    }
}

impl Value for FpCategory {
    fn __type() -> Type {
        let all = [("Nan", Self::Nan), ("Infinite", Self::Infinite), ("Zero", Self::Zero)];
        let all = all.into_iter().chain([("Subnormal", Self::Subnormal), ("Normal", Self::Normal)]);
        let variants = all.map(|(name, category)| variant(name, category as i128, vec![]));
        record::<Self>("FpCategory", Kind::Numbered, variants.collect(), |_| vec![(None, Fact::Derived)])
    }

    fn __constant(&self) -> Constant {
        Constant::Record(*self as usize, Vec::new())
    }
}

impl<Op> Operand<Op> for FpCategory {}

impl<B: Value, C: Value> Value for ControlFlow<B, C> {
    fn __type() -> Type {
        let variants = [("Continue", Some(C::__type())), ("Break", Some(B::__type()))];
        standard_enum::<ControlFlow<()>>("ControlFlow", variants, |operator| match operator {
            Operator::Binary(BinaryOp::Eq) => vec![(None, Fact::Derived)],
            _ => Vec::new(),
        })
    }

    fn __constant(&self) -> Constant {
        match self {
            Self::Continue(value) => Constant::Record(0, vec![value.__constant()]),
            Self::Break(value) => Constant::Record(1, vec![value.__constant()]),
        }
    }
}

impl<B, C> Shape for ControlFlow<B, C> {
    fn shape() -> Type {
        <ControlFlow<Any, Any>>::__type()
    }
}

impl<Op, B: Operand<Op>, C: Operand<Op>> Operand<Op> for ControlFlow<B, C> {}
