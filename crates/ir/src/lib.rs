//! The typed IR that every GPU backend runs, and the lowering that builds it.
//!
//! This crate is an internal part of isokern and follows no compatibility promise of its own.
//!
//! The macros store each function as an untyped [`tree`], next to the [`source::Fact`]s that only
//! rustc knows. [`lower()`] starts at a kernel, instantiates each function for the types that it is
//! called with, and returns a [`Program`].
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
//! a local, a static, shared memory or a buffer. There is no recursion.
//!
//! **Control** is structured. [`Statement::Break`] leaves the enclosing block or loop with that label.
//! A function returns its `result` local when its body ends.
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
//! Each [`Intrinsic`] is specified where it is declared.

pub mod arithmetic;
mod awareness;
mod constant;
mod device;
mod effects;
mod intrinsic;
mod layout;
mod lower;
mod maths;
mod print;
mod program;
mod scalar;
pub mod source;
pub mod tree;
mod types;

pub use awareness::{Among, Awareness, Role};
pub use constant::Constant;
pub use device::{DeviceField, DeviceRecord, DeviceType, DeviceVariant, WORD};
pub use effects::Effects;
pub use intrinsic::Intrinsic;
pub use layout::Layouts;
pub use lower::{LowerError, lower};
pub use maths::Maths;
pub use print::{Format, MAX_PRINT_VALUES, Print, Shown};
pub use program::*;
pub use scalar::{Literal, Scalar};
pub use types::{Field, Identity, Layout, Record, Type, Variant};
