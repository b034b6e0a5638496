//! Under fast maths, a GPU's own elementary functions stand in for the portable ones.

use isokern_ir::{Maths, Scalar};

/// The expression in C's terms that gives a function's result from its parameters.
pub fn native(function: Maths, float: Scalar, parameters: &[String]) -> String {
    let call = |name: &str| format!("IK_F{}({name})({})", float.bits(), parameters.join(", "));
    call(match function {
        Maths::SinCos => return format!("{{{}, {}}}", call("sin"), call("cos")),
        Maths::ToF16 | Maths::ToBf16 | Maths::FromF16 => unreachable!("a conversion has no fast form"),
        Maths::Sin => "sin",
        Maths::Cos => "cos",
        Maths::Tan => "tan",
        Maths::Asin => "asin",
        Maths::Acos => "acos",
        Maths::Atan => "atan",
        Maths::Atan2 => "atan2",
        Maths::Exp => "exp",
        Maths::Exp2 => "exp2",
        Maths::ExpM1 => "expm1",
        Maths::Ln => "log",
        Maths::Ln1p => "log1p",
        Maths::Log2 => "log2",
        Maths::Log10 => "log10",
        Maths::Powf => "pow",
        Maths::Cbrt => "cbrt",
        Maths::Hypot => "hypot",
        Maths::Sinh => "sinh",
        Maths::Cosh => "cosh",
        Maths::Tanh => "tanh",
        Maths::Asinh => "asinh",
        Maths::Acosh => "acosh",
        Maths::Atanh => "atanh",
    })
}
