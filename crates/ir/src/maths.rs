//! The elementary functions.

use crate::Scalar;

/// An elementary function of `f32` or `f64`, which means what Rust's method of that name means, or a conversion.
///
/// A function that [stands for one](crate::Function::maths) has a body that gives the same bits everywhere. Only
/// under fast maths may a backend use a form of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Maths {
    Sin,
    Cos,
    /// Gives a tuple of both.
    SinCos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Exp,
    Exp2,
    ExpM1,
    Ln,
    Ln1p,
    Log2,
    Log10,
    Powf,
    Cbrt,
    Hypot,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    /// The bits of the 16-bit float that is nearest to an `f32`, with ties to even. A NaN gives any NaN.
    ToF16,
    /// The same for the upper half of an `f32`.
    ToBf16,
    /// The `f32` that these bits of a 16-bit float stand for.
    FromF16,
}

impl Maths {
    /// The types of its argument and result, if it is a conversion. Those are exactly specified, so a backend may always
    /// use its own.
    pub fn conversion(self) -> Option<[Scalar; 2]> {
        match self {
            Self::ToF16 | Self::ToBf16 => Some([Scalar::F32, Scalar::U16]),
            Self::FromF16 => Some([Scalar::U16, Scalar::F32]),
            _ => None,
        }
    }

    /// How many floats it takes.
    pub fn arity(self) -> usize {
        if matches!(self, Self::Atan2 | Self::Powf | Self::Hypot) { 2 } else { 1 }
    }
}
