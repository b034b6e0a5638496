//! The typed IR that every GPU backend runs, and the lowering that builds it.
//!
//! This crate is an internal part of isokern and follows no compatibility promise of its own.
//!
//! The macros store each function as an untyped [`tree`], next to the [`source::Fact`]s that only
//! rustc knows. [`lower()`] starts at a kernel, instantiates each function for the types that it is
//! called with, and returns a [`Program`]. That prints as text, with `{:#}` for the lines of Rust.
//!
//! # Meaning
//!
//! A program is run once by each thread of a grid. It has no undefined behaviour but data races:
//! lowering has put an explicit [`Statement::Fail`] in front of every operation that needs one.
//!
//! **Values** are scalars, arrays, records (tuples, structs, enums and closures), pointers and slices.
//! All are copied bit by bit, and nothing is dropped. An enum holds a tag and the fields of the variant
//! that it names. Each has a [`DeviceType`], whose size and offsets [`Layouts`] has decided for all
//! backends. A [`Type`] is what the source says, and may have open parts; no program holds one.
//!
//! **Locals** live for a whole call and are assigned before they are read. A pointer is the address of
//! a local, a static, shared memory or a buffer. That of a local must not be followed once its call has
//! returned; the `check` backend reports it. There is no recursion.
//!
//! **Control** is structured. [`Statement::Break`] leaves the enclosing block or loop with that label.
//! A [`Statement::Count`] is a loop over a [`Counter`]. A function returns its `result` local when its
//! body ends.
//!
//! **Integers** are two's complement. `Add`, `Sub`, `Mul` and `Neg` wrap. Shifts take their count
//! modulo the width of the left operand, and `Shr` keeps the sign of a signed one. `Div` and `Rem`
//! truncate, and never see a zero divisor or `MIN / -1`.
//!
//! **Floats** are IEEE 754 with round to nearest and subnormals. No two operations are fused, and `Rem`
//! is the exact `fmod`. The sign and payload of a NaN result are unspecified.
//!
//! **Casts** are Rust's `as`: integers are truncated or extended, floats round to nearest, and float to
//! integer saturates with NaN giving 0.
//!
//! **Failure** ends the thread and records the first [`Site`] with its values. The other threads of the
//! block end at their next barrier, and a loop that waits for another thread ends once any has failed.
//!
//! **Prints** of one launch are put in order by block, then phase of the block form, then thread.
//!
//! Each [`Intrinsic`] is specified where it is declared. A function may stand for one of [`Maths`].
//!
//! # Validity
//!
//! [`Program::new`] is the only way to a program, and it refuses a [`Module`] that breaks one of these
//! rules. So a backend may rely on them, and asks [`Program::typed`] for the types that they promise.
//!
//! - Each local, static, function, record, site and print that is named exists.
//! - Nothing converts implicitly. Operands, places and results have exactly the types that their
//!   operation, intrinsic, callee, site or print asks for. Indices and lengths are `u64`.
//! - A local with bits is used only after a statement that assigns it, or a part of it, in the order of
//!   the text.
//! - A function calls only earlier ones. The last takes the kernel's parameters.
//! - A function's labels differ, and a break is inside the block or loop that it names.
//! - The body of a counted loop leaves its counter alone.
//! - Parameters, shared memory and statics hold no pointers. A static has its type's shape, and no
//!   statement names it as the place to write.
//! - A record's fields are aligned, lie inside it and do not overlap, and its variants' tags differ.

pub mod arithmetic;
#[cfg(not(target_pointer_width = "64"))]
compile_error!(
    "isokern needs a 64-bit target, as `usize` has 64 bits on every backend; build for one such as x86_64 or aarch64"
);

mod awareness;
mod constant;
mod device;
mod effects;
mod footprint;
mod function;
mod intrinsic;
mod layout;
mod lower;
mod maths;
mod print;
mod program;
mod scalar;
mod scope;
pub mod source;
mod text;
pub mod tree;
mod types;
mod validate;

pub use awareness::{Among, Role};
pub use constant::Constant;
pub use device::{DeviceField, DeviceRecord, DeviceType, DeviceVariant, WORD};
pub use effects::Effects;
pub use footprint::{Footprint, MAX_LOCAL_BYTES};
pub use function::*;
pub use intrinsic::Intrinsic;
pub use layout::Layouts;
pub use lower::{LowerError, lower};
pub use maths::Maths;
pub use print::{Format, MAX_PRINT_VALUES, Print, Shown};
pub use program::*;
pub use scalar::{Literal, Scalar};
pub use scope::{Part, Route, Typed};
pub use types::{Field, Identity, Layout, Record, Type, Variant};
