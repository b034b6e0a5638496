//! What the macros' output uses. None of this is public interface.
#![allow(missing_docs)]

mod failure;
mod lookup;
pub mod operator;
mod print;
mod question;
mod receiver;
mod record;
mod resolve;
mod shadow;
mod slot;
pub mod wrapping;

pub use failure::{fail, show};
pub use isokern_ir::source::{Callee, Fact, ParameterShape, Source};
pub use isokern_ir::{Constant, Type};
pub use isokern_macros::{check_methods, closure, no_methods};
pub use lookup::{Lookup, NoFlag, NoReceiver, not_hidden, unclaimed};
pub use operator::{Operand, Operator, op};
pub use print::{count, format_of, print};
pub use receiver::{OtherReceiver, Receiver};
pub use record::{KernelsCannotRunDrop, Kind, NumericInstance, Shape, described, record, variant};
pub use resolve::{Constructor, Marked, NoFunction, Standard, evaluate, macros, made_by};
pub(crate) use slot::conjure;
pub use slot::{Describe, Slot, Twin, after, any, never, number, same, tie};

pub use crate::closures::value::closure_of;
pub use crate::host::arguments::Arguments;
pub use crate::kernel::data::{load_whole, store_whole};
pub use crate::kernel::owned::InRuns;
pub use crate::kernel::param::{Cursor, Within};
pub use crate::kernel::variants::{first_byte, load_variant, offset_in, store_variant};
pub use crate::library::unmarked::{Decoy, Impossible, OwnMethodIsMarked, UnmarkedFunction};
pub use crate::library::{functions, methods, named as library, sources};
pub use crate::{
    __numeric_operators as numeric_operators, __operators as operators, __pass_by_value as pass_by_value,
    AnyBits, Arg, Data, Param, Shared, Value,
};

/// Traits whose methods pick the best fact that holds for a type, by how many references they take off.
pub mod probes {
    pub use super::lookup::{Earlier as _, Passable as _};
    pub use super::operator::{IndexProbe as _, NoOperator as _, OwnOperator as _};
    pub use super::question::{
        BothPrimitive as _, Converted as _, Dereferences as _, MarkedIterator as _, Moves as _,
        NotBothPrimitive as _, Opaque as _, OtherItems as _, OwnItems as _, Stays as _, Unconverted as _,
    };
    pub use super::record::{Complete as _, Neither as _, Partial as _};
    pub use super::resolve::{EmptyVariant as _, NoConstant as _, WholeConstant as _};
    pub use super::shadow::Unify as _;
}

/// The result of a function pointer: the one place where elided lifetimes can be given a name.
pub trait Returns {
    type Type;
}

impl<A, R> Returns for fn(A) -> R {
    type Type = R;
}
