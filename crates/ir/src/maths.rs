//! The elementary functions.

/// An elementary function of `f32` or `f64`, which means what Rust's method of that name means.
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
}

impl Maths {
    /// How many floats it takes.
    pub fn arity(self) -> usize {
        if matches!(self, Self::Atan2 | Self::Powf | Self::Hypot) { 2 } else { 1 }
    }
}
