//! The standard library as kernels see it.
//!
//! A kernel's call of `x.min(y)` goes to a twin, and this module has the twins of the standard types'
//! methods. Most are ordinary kernel code that serves every backend. `#[builtin(Name)]` makes a function
//! stand for an operation of the IR, and `#[on_gpu(body)]` gives GPUs another body; with either, the
//! CPU runs the function as it is written.
#![allow(missing_docs, clippy::all)]

mod convert;
mod float;
pub mod functions;
mod integer;
pub(crate) mod intrinsics;
pub(crate) mod iteration;
mod iterator;
mod lacking;
pub(crate) mod option;
mod order;
pub(crate) mod range;
pub(crate) mod shares;
mod slice;
pub(crate) mod unmarked;
pub(crate) mod walk;

pub(crate) use intrinsics::Any;

/// The twins of methods.
pub mod methods {
    pub use super::convert::*;
    pub use super::float::*;
    pub use super::integer::*;
    pub use super::iterator::IteratorMethods as _;
    pub use super::iterator::{ExactSizeMethods as _, IntoIteratorMethods as _};
    pub use super::lacking::{
        LackingInCollections as _, LackingInIterators as _, LackingInNumbers as _, LackingInPointers as _,
        LackingInSlices as _,
    };
    pub use super::option::*;
    pub use super::order::*;
    pub use super::range::{InclusiveMethods as _, RangeMethods as _};
    pub use super::slice::*;
    pub use super::unmarked::{Named as _, ResultTwins as _, SomeTwin as _, Twinless as _};
    pub use crate::__private::OtherReceiver as _;
}

/// The traits whose twins the macros name by their paths.
pub mod named {
    pub use super::convert::*;
    pub use super::float::*;
    pub use super::integer::*;
    pub use super::order::*;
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
