//! Which of the portable functions stands for each of the IR's.

use std::any::TypeId;

use isokern_ir::Maths;

use super::{double, single};
use crate::library::callee;

macro_rules! named {
    ($($function:ident: $name:ident,)*) => {
        vec![$((callee!(single::$function).id, Maths::$name), (callee!(double::$function).id, Maths::$name)),*]
    };
}

/// The identity of each function, in both precisions.
pub(crate) fn functions() -> Vec<(TypeId, Maths)> {
    let elementary = named! {
        sin: Sin, cos: Cos, sin_cos: SinCos, tan: Tan,
        asin: Asin, acos: Acos, atan: Atan, atan2: Atan2,
        exp: Exp, exp2: Exp2, exp_m1: ExpM1,
        ln: Ln, ln_1p: Ln1p, log2: Log2, log10: Log10,
        powf: Powf, cbrt: Cbrt, hypot: Hypot,
        sinh: Sinh, cosh: Cosh, tanh: Tanh,
        asinh: Asinh, acosh: Acosh, atanh: Atanh,
    };
    [elementary, conversions()].concat()
}

#[cfg(feature = "half")]
fn conversions() -> Vec<(TypeId, Maths)> {
    use crate::library::foreign::half::{from_f16, to_bf16, to_f16};
    vec![
        (callee!(to_f16).id, Maths::ToF16),
        (callee!(from_f16).id, Maths::FromF16),
        (callee!(to_bf16).id, Maths::ToBf16),
    ]
}

#[cfg(not(feature = "half"))]
fn conversions() -> Vec<(TypeId, Maths)> {
    Vec::new()
}
