//! Literals, arithmetic and casts. The oracle spells out wrapping and the meaning of NaNs.

use crate::state::Generator;
use crate::text::{either, tight};
use crate::types::{BOOL, Type, U32};

const FLOATS: [&str; 14] = [
    "0.0",
    "-0.0",
    "1.0",
    "-1.0",
    "0.5",
    "0.1",
    "2.5",
    "-3.75",
    "255.5",
    "1e-40",
    "3e38",
    "16777217.0",
    "4294967296.0",
    "-9223372036854775808.0",
];

/// The oracle's `left op right`.
pub fn plain_operation(ty: &Type, left: &str, op: &str, right: &str) -> String {
    match op {
        "+" if ty.is_integer() => format!("{ty}::wrapping_add({left}, {right})"),
        "-" if ty.is_integer() => format!("{ty}::wrapping_sub({left}, {right})"),
        "*" if ty.is_integer() => format!("{ty}::wrapping_mul({left}, {right})"),
        "<<" => format!("{ty}::wrapping_shl({left}, {right} as u32)"),
        ">>" => format!("{ty}::wrapping_shr({left}, {right} as u32)"),
        _ => format!("{left} {op} {right}"),
    }
}

impl Generator<'_> {
    pub fn integer(&mut self, ty: &Type) -> i128 {
        let (least, greatest) = ty.limits();
        let value = match self.rng.u8(..10) {
            0 => least + self.rng.i128(0..2),
            1 => greatest - self.rng.i128(0..2),
            2 => self.rng.i128(least..=greatest),
            3 => self.pick(&[7, 8, 15, 16, 31, 32, 33, 63, 64, 127]),
            _ => self.rng.i128(-3..8),
        };
        if value < least { -value } else { value }
    }

    /// A literal of a scalar type, which the context must decide.
    pub fn literal(&mut self, ty: &Type) -> String {
        match ty {
            _ if ty.is_integer() => self.integer(ty).to_string(),
            _ if ty.is_float() => self.pick(&FLOATS).into(),
            _ => self.rng.bool().to_string(),
        }
    }

    pub fn scalar_constant(&mut self, ty: &Type) -> String {
        match self.rng.u8(..8) {
            0 if ty.is_float() => format!("{ty}::{}", self.pick(&["NAN", "INFINITY", "MIN", "MIN_POSITIVE"])),
            0 if ty.is_integer() => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            _ if ty.is_number() => format!("{}{ty}", self.literal(ty)),
            _ => self.literal(ty),
        }
    }

    /// An operator for a scalar type, and its right operand. A divisor is seldom zero.
    pub fn operation(&mut self, ty: &Type) -> (&'static str, String) {
        let op = self.pick(match ty {
            _ if ty.is_integer() => &["+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>"][..],
            _ if ty.is_float() => &["+", "+", "-", "-", "*", "*", "/", "/", "%"],
            _ => &["&", "|", "^"],
        });
        let right = match op {
            "<<" | ">>" => {
                let count = self.integer_type();
                self.operand(&count)
            }
            "/" | "%" if ty.is_integer() => self.divisor(ty),
            _ => tight(&self.inferred(ty)),
        };
        (op, right)
    }

    fn divisor(&mut self, ty: &Type) -> String {
        match self.rng.u8(..10) {
            0 | 1 => tight(&self.leaf(ty)),
            2..5 => (self.integer(ty) | 1).to_string(),
            _ => format!("({} | 1)", self.operand(ty)),
        }
    }

    pub fn binary(&mut self, ty: &Type) -> Option<String> {
        let left = self.operand(ty);
        let (op, right) = self.operation(ty);
        Some(either(&format!("{left} {op} {right}"), &plain_operation(ty, &left, op, &right)))
    }

    pub fn unary(&mut self, ty: &Type) -> Option<String> {
        let operand = self.operand(ty);
        Some(match ty {
            _ if ty.is_float() => format!("-{operand}"),
            _ if ty.is_signed() && self.chance(70) => {
                either(&format!("-{operand}"), &format!("{operand}.wrapping_neg()"))
            }
            _ => format!("!{operand}"),
        })
    }

    pub fn cast(&mut self, ty: &Type) -> Option<String> {
        let from = match self.used_type() {
            from if from.is_number() || (ty.is_integer() && (from == BOOL || from.is_numbered())) => from,
            _ => self.number_type(),
        };
        Some(format!("{} as {ty}", self.operand(&from)))
    }

    pub fn method(&mut self, ty: &Type) -> Option<String> {
        Some(if ty.is_float() { self.float_method(ty) } else { self.integer_method(ty) })
    }

    fn integer_method(&mut self, ty: &Type) -> String {
        if self.chance(10) {
            let float = Type::Scalar(self.pick(&["f32", "f64"]));
            return format!("{}.«¦plain_»to_bits() as {ty}", self.operand(&float));
        }
        let receiver = self.operand(ty);
        match self.rng.u8(..12) {
            0..3 => {
                let name = self.pick(&["min", "max", "saturating_add", "saturating_sub", "saturating_mul"]);
                format!("{receiver}.{name}({})", self.inferred(ty))
            }
            3 | 4 => {
                let name = self.pick(&["count_ones", "leading_zeros", "trailing_zeros", "leading_ones"]);
                format!("{receiver}.{name}() as {ty}")
            }
            5 => {
                format!("{receiver}.{}({})", self.pick(&["rotate_left", "rotate_right"]), self.inferred(&U32))
            }
            6 => format!("{receiver}.«¦wrapping_»pow({})", self.inferred(&U32)),
            7 => format!("{receiver}.abs_diff({}) as {ty}", self.inferred(ty)),
            8 => {
                let name = self.pick(&["div_euclid", "rem_euclid"]);
                format!("{receiver}.{name}({} | 2)", self.operand(ty))
            }
            9 | 10 if ty.is_signed() => format!("{receiver}.{}()", self.pick(&["«¦wrapping_»abs", "signum"])),
            9 => format!("{receiver}.isqrt()"),
            _ => format!("{receiver}.{}()", self.pick(&["reverse_bits", "swap_bytes"])),
        }
    }

    fn float_method(&mut self, ty: &Type) -> String {
        if self.chance(10) {
            let bits = Type::Scalar(if *ty == Type::Scalar("f32") { "u32" } else { "u64" });
            return format!("{ty}::from_bits({})", self.inferred(&bits));
        }
        let receiver = self.operand(ty);
        match self.rng.u8(..10) {
            0 | 1 => format!("{receiver}.mul_add({}, {})", self.inferred(ty), self.inferred(ty)),
            2..5 => {
                let name = self.pick(&["«¦plain_»min", "«¦plain_»max", "«¦plain_»copysign", "rem_euclid"]);
                format!("{receiver}.{name}({})", self.inferred(ty))
            }
            _ => {
                let names =
                    ["sqrt", "abs", "floor", "ceil", "trunc", "round", "round_ties_even", "fract", "signum"];
                format!("{receiver}.{}()", self.pick(&names))
            }
        }
    }
}
