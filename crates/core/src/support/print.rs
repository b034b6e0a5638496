//! What a print in a kernel calls.

use std::fmt;

use isokern_ir::Format;
use isokern_ir::source::Fact;

use super::Slot;

/// Prints from a kernel on the CPU, or from a marked function that the host has called.
#[cold]
pub fn print(to_stderr: bool, text: fmt::Arguments<'_>) {
    crate::backend::transcript::print(to_stderr, text);
}

/// A width or precision, limited to what Rust formats without a panic.
pub fn count(count: &usize) -> usize {
    (*count).min(usize::from(u16::MAX) - 1)
}

/// A named type, such as `Cell<u32>`, may be a number to the IR and yet have a text of its own.
pub fn format_of<T>(_: Slot<T>, format: Format) -> Fact {
    if std::any::type_name::<T>().contains("::") { Fact::Absent } else { Fact::Format(format) }
}
