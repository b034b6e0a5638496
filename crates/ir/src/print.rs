//! Printing. A device records only numbers, and the host puts them into the text with Rust's own formatting.

use std::fmt;

use crate::{Literal, Scalar};

/// The most numbers that one print records.
pub const MAX_PRINT_VALUES: usize = 64;

/// Applies a format string to its arguments.
pub type Format = fn(&[Shown]) -> String;

/// A place where a thread prints.
#[derive(Clone, Debug)]
pub struct Print {
    /// Makes the text.
    pub format: Format,
    /// Whether that goes to standard error.
    pub to_stderr: bool,
    /// The arguments, with zeros for their numbers.
    pub arguments: Vec<Shown>,
    /// How many numbers those hold.
    pub values: usize,
}

impl Print {
    /// The types of the numbers.
    pub(crate) fn scalars(&self) -> Vec<Scalar> {
        self.arguments.iter().flat_map(Shown::scalars).collect()
    }

    /// The text for the recorded bits of the numbers.
    pub fn text(&self, bits: &[u64]) -> String {
        (self.format)(&filled(&self.arguments, &mut bits.iter().copied()))
    }
}

fn filled(items: &[Shown], bits: &mut impl Iterator<Item = u64>) -> Vec<Shown> {
    let fill = |item: &Shown| match item {
        Shown::Scalar(value) => Shown::Scalar(Literal::new(value.ty, bits.next().unwrap_or_default())),
        Shown::Array(items) => Shown::Array(filled(items, bits)),
        Shown::Tuple(items) => Shown::Tuple(filled(items, bits)),
    };
    items.iter().map(fill).collect()
}

/// An argument of a format string. It is formatted as the Rust value that it stands for.
#[derive(Clone)]
#[allow(missing_docs)]
pub enum Shown {
    Scalar(Literal),
    Array(Vec<Shown>),
    Tuple(Vec<Shown>),
}

impl Shown {
    /// Its value as a width or a precision.
    pub fn as_count(&self) -> usize {
        if let Self::Scalar(value) = self { value.bits as usize } else { 0 }
    }

    fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::Scalar(value) => vec![value.ty],
            Self::Array(items) | Self::Tuple(items) => items.iter().flat_map(Self::scalars).collect(),
        }
    }

    fn debug_parts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Array(items) => fmt::Debug::fmt(items, f),
            Self::Tuple(items) if items.is_empty() => fmt::Debug::fmt(&(), f),
            Self::Tuple(items) => {
                items.iter().fold(&mut f.debug_tuple(""), |tuple, it| tuple.field(it)).finish()
            }
            Self::Scalar(value) => fmt::Display::fmt(value, f),
        }
    }
}

/// Implements formatting traits for the integers and the listed types. rustc has refused any other use.
macro_rules! formats {
    ($($style:ident)*: $others:tt) => {
        $(formats!(@one $style, [U8 U16 U32 U64 I8 I16 I32 I64] $others);)*
    };
    (@one $style:ident, [$($integer:ident)*] [$($other:ident)*]) => {
        impl fmt::$style for Shown {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match *self {
                    $(Self::Scalar(Literal { ty: Scalar::$integer, bits }) => fmt::$style::fmt(&value::$integer(bits), f),)*
                    $(Self::Scalar(Literal { ty: Scalar::$other, bits }) => fmt::$style::fmt(&value::$other(bits), f),)*
                    _ => self.debug_parts(f),
                }
            }
        }
    };
}

formats!(Display Debug: [F32 F64 Bool]);
formats!(LowerExp UpperExp: [F32 F64]);
formats!(LowerHex UpperHex Octal Binary: []);

/// For each [`Scalar`], the Rust value with some bits.
#[allow(non_snake_case, clippy::unnecessary_cast)]
mod value {
    macro_rules! integers {
        ($($name:ident $ty:ty),*) => {$(pub fn $name(bits: u64) -> $ty { bits as $ty })*};
    }
    integers!(U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64);

    pub fn F32(bits: u64) -> f32 {
        f32::from_bits(bits as u32)
    }

    pub fn F64(bits: u64) -> f64 {
        f64::from_bits(bits)
    }

    pub fn Bool(bits: u64) -> bool {
        bits != 0
    }
}
