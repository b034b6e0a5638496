//! Source text with two readings. `«a¦b»` is `a` in the kernel and `b` in the oracle.

use std::fmt;

/// Marks an item in the kernel only.
pub const DEVICE: &str = "«#[device] ¦»";

/// One of the two readings of a case.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// Goes through the macros.
    Kernel,
    /// Plain Rust that spells out what the kernel language fixes.
    Oracle,
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Kernel { "kernel" } else { "oracle" })
    }
}

impl Side {
    pub(crate) fn of(self, text: &str) -> String {
        let mut only = None;
        let keep = |&character: &char| {
            only = match character {
                '«' => Some(Self::Kernel),
                '¦' => Some(Self::Oracle),
                '»' => None,
                _ => return only.is_none_or(|side| side == self),
            };
            false
        };
        text.chars().filter(keep).collect()
    }
}

pub fn either(kernel: &str, oracle: &str) -> String {
    format!("«{}¦{}»", Side::Kernel.of(kernel), Side::Oracle.of(oracle))
}

/// An expression in parentheses, unless it binds as tightly as a method call.
pub fn tight(text: &str) -> String {
    let wrap = |side: Side| {
        let text = side.of(text);
        let mut depth = 0;
        let loose = text.chars().any(|character| {
            depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
            depth == 0 && character.is_whitespace()
        });
        if loose || text.starts_with(['-', '!', '*']) { format!("({text})") } else { text }
    };
    either(&wrap(Side::Kernel), &wrap(Side::Oracle))
}

pub fn indent(text: &str) -> String {
    let mut depth = 0;
    let line = |line: &str| {
        let level = depth - usize::from(line.starts_with('}'));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        format!("{}{line}\n", "    ".repeat(level))
    };
    text.lines().map(line).collect()
}
