//! The standard library as kernels see it.
//!
//! A kernel's call of `x.min(y)` goes to a twin, and this module has the twins of the standard types'
//! methods. Most are ordinary kernel code that serves every backend. `#[builtin(Name)]` makes a function
//! stand for an operation of the IR, and `#[on_gpu(body)]` gives GPUs another body; with either, the
//! CPU runs the function as it is written.
#![allow(missing_docs, clippy::all)]

mod attempt;
mod convert;
mod float;
pub(crate) mod foreign;
pub mod functions;
pub(crate) mod integer;
pub(crate) mod intrinsics;
pub(crate) mod iteration;
mod iterator;
mod iterator_order;
mod lacking;
pub(crate) mod option;
mod order;
pub(crate) mod range;
pub(crate) mod shares;
mod slice;
mod slice_parts;
pub mod sources;
mod try_convert;
pub(crate) mod unmarked;
pub(crate) mod walk;
mod wrapping;

pub(crate) use intrinsics::Any;

/// The twins of methods.
pub mod methods {
    pub use super::attempt::{AttemptMethods as _, ControlFlowMethods as _, ControlFlowTwins as _};
    pub use super::convert::*;
    pub use super::float::*;
    #[allow(unused_imports)]
    pub use super::foreign::methods::*;
    pub use super::integer::methods::*;
    pub use super::iterator::IteratorMethods as _;
    pub use super::iterator::PeekableMethods as _;
    pub use super::iterator::{ExactSizeMethods as _, IntoIteratorMethods as _};
    pub use super::iterator_order::SequenceMethods as _;
    pub use super::lacking::{
        LackingInCollections as _, LackingInIterators as _, LackingInPointers as _, LackingInSlices as _,
    };
    pub use super::option::*;
    pub use super::order::*;
    pub use super::range::{InclusiveMethods as _, RangeMethods as _};
    pub use super::slice::*;
    pub use super::slice_parts::{FlatteningMethods as _, PartMethods as _};
    pub use super::try_convert::{TryFromMethods as _, TryIntoMethods as _};
    pub use super::unmarked::{Named as _, ResultTwins as _, SomeTwin as _, Twinless as _};
    pub use super::wrapping::WrappingMethods as _;
    pub use crate::__private::OtherReceiver as _;
    pub use crate::kernel::owned::OneRun as _;
}

/// The traits whose twins the macros name by their paths.
pub mod named {
    pub use super::convert::*;
    pub use super::float::*;
    pub use super::integer::methods::*;
    pub use super::order::*;
    pub use super::try_convert::{TryFromMethods, TryIntoMethods};
}

/// A value that the host works out while it describes the kernel.
macro_rules! on_host {
    ($value:expr) => {
        $value
    };
}
use on_host;

/// The description of a marked function.
macro_rules! callee {
    ($($function:ident)::+) => {{
        use $crate::library::methods::*;
        let slot = $crate::__private::Slot::new();
        let _ = $($function)::+::__device.__device_plain(slot);
        slot.to_callee()
    }};
}
pub(crate) use callee;

/// Gives GPUs the body of an operator or conversion that another crate implements. The CPU runs that crate's.
macro_rules! foreign_operator {
    (
        $(#[$attribute:meta])* [$($parameter:ident: $bound:path),*] $op:ident<$right:ty> for $left:ty,
        |$($argument:tt: $ty:ty),*| -> $result:ty $body:block
    ) => {
        const _: () = {
            #[$crate::device(crate = crate)]
            $(#[$attribute])*
            fn operator<$($parameter: $bound),*>($($argument: $ty),*) -> $result $body

            impl<$($parameter: $bound),*> $crate::__private::Operator<$crate::__private::op::$op, $right> for $left {
                fn implementation() -> $crate::__private::Fact {
                    let slot = $crate::__private::Slot::new();
                    let _ = || operator::__device::<$($parameter),*>($($crate::__private::any::<$ty>()),*).tied(slot);
                    slot.callee()
                }
            }
        };
    };
}
pub(crate) use foreign_operator;
