//! Closures as kernels' arguments, and the launches that are no more than a closure.

mod columns;
mod each;
mod reduce;
pub(crate) mod value;

pub use columns::{Columns, Items};
pub use each::{for_each, map};
pub use reduce::{reduce, sum};
pub use value::{Closure, Function};
