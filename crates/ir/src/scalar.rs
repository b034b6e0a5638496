//! The primitive types and their values.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A primitive type. `usize` and `isize` are the 64-bit integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Scalar {
    /// The type with this Rust name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "u8" => Self::U8,
            "u16" => Self::U16,
            "u32" => Self::U32,
            "u64" | "usize" => Self::U64,
            "i8" => Self::I8,
            "i16" => Self::I16,
            "i32" => Self::I32,
            "i64" | "isize" => Self::I64,
            "f32" => Self::F32,
            "f64" => Self::F64,
            _ => return None,
        })
    }

    /// The size in bytes.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The size in bits.
    #[inline]
    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    /// Whether this is `f32` or `f64`.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether this is an integer, signed or not.
    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    /// Whether this is a signed integer.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A value of a primitive type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    /// Its type.
    pub ty: Scalar,
    /// Its bits, extended with zeros.
    pub bits: u64,
}

impl Literal {
    /// The value whose bits are the low ones of `bits`.
    pub fn new(ty: Scalar, bits: u64) -> Self {
        Self { ty, bits: bits & (u64::MAX >> (64 - ty.bits())) }
    }

    /// A `usize`.
    pub fn index(value: usize) -> Self {
        Self::new(Scalar::U64, value as u64)
    }

    /// A `bool`.
    pub fn truth(value: bool) -> Self {
        Self::new(Scalar::Bool, value.into())
    }

    /// Reads decimal text as rustc does: floats are rounded once, straight to their type.
    pub fn parse(ty: Scalar, text: &str) -> Option<Self> {
        let bits = match ty {
            Scalar::Bool => text.parse::<bool>().ok()?.into(),
            Scalar::F32 => text.parse::<f32>().ok()?.to_bits().into(),
            Scalar::F64 => text.parse::<f64>().ok()?.to_bits(),
            _ => text.parse::<i128>().ok()? as u64,
        };
        Some(Self::new(ty, bits))
    }

    /// The bits as a signed number of this width.
    pub fn signed(self) -> i64 {
        let unused = 64 - self.ty.bits();
        (self.bits << unused) as i64 >> unused
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Scalar::Bool => write!(f, "{}", self.bits != 0),
            Scalar::F32 => write!(f, "{:?}", f32::from_bits(self.bits as u32)),
            Scalar::F64 => write!(f, "{:?}", f64::from_bits(self.bits)),
            ty if ty.is_signed() => write!(f, "{}", self.signed()),
            _ => write!(f, "{}", self.bits),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_rounded_once() {
        // Just above the midpoint of two f32 values, but on it as an f64.
        let literal = Literal::parse(Scalar::F32, "1.00000005960464477539062500001").unwrap();
        assert_eq!(literal.bits, u64::from(1.0f32.to_bits() + 1));
    }

    #[test]
    fn negative_numbers_keep_their_width() {
        let literal = Literal::parse(Scalar::I8, "-128").unwrap();
        assert_eq!((literal.bits, literal.to_string()), (0x80, "-128".into()));
    }
}
