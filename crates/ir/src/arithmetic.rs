//! The IR's operations on scalars.
//!
//! A scalar is the low bits of a `u64`. The others hold anything, in operands and in results.

use crate::{BinaryOp, Intrinsic, Scalar, UnaryOp};

/// The value of a scalar, with the other bits cleared.
#[inline(always)]
pub fn unsigned(ty: Scalar, bits: u64) -> u64 {
    bits & (u64::MAX >> (64 - ty.bits()))
}

#[inline(always)]
fn signed(ty: Scalar, bits: u64) -> i64 {
    (bits << (64 - ty.bits())) as i64 >> (64 - ty.bits())
}

#[inline(always)]
fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

/// Evaluates one expression over operands that are both floats of type `ty`.
macro_rules! with_floats {
    ($ty:expr, |$($name:ident),*| $value:expr) => {
        if $ty == Scalar::F32 {
            $(let $name = single($name);)*
            u64::from($value.to_bits())
        } else {
            $(let $name = f64::from_bits($name);)*
            $value.to_bits()
        }
    };
}

/// An operation on one scalar.
#[inline(always)]
pub fn unary(op: UnaryOp, ty: Scalar, a: u64) -> u64 {
    match op {
        UnaryOp::Neg if ty.is_float() => with_floats!(ty, |a| -a),
        UnaryOp::Neg => a.wrapping_neg(),
        UnaryOp::Not if ty == Scalar::Bool => a ^ 1,
        UnaryOp::Not => !a,
    }
}

#[inline(always)]
fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> u64 {
    u64::from(match op {
        BinaryOp::Eq => a == b,
        BinaryOp::Ne => a != b,
        BinaryOp::Lt => a < b,
        BinaryOp::Le => a <= b,
        BinaryOp::Gt => a > b,
        _ => a >= b,
    })
}

/// A zero divisor gives 0. Only code that a failed check has cut off has one, when it is folded.
#[inline(always)]
pub fn binary(op: BinaryOp, ty: Scalar, a: u64, b: u64) -> u64 {
    use BinaryOp::*;
    let count = b as u32 & (ty.bits() - 1);
    match op {
        Add if ty.is_float() => with_floats!(ty, |a, b| a + b),
        Sub if ty.is_float() => with_floats!(ty, |a, b| a - b),
        Mul if ty.is_float() => with_floats!(ty, |a, b| a * b),
        Div if ty.is_float() => with_floats!(ty, |a, b| a / b),
        Rem if ty.is_float() => with_floats!(ty, |a, b| a % b),
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        Div if ty.is_signed() => signed(ty, a).checked_div(signed(ty, b)).unwrap_or(0) as u64,
        Rem if ty.is_signed() => signed(ty, a).checked_rem(signed(ty, b)).unwrap_or(0) as u64,
        Div => unsigned(ty, a).checked_div(unsigned(ty, b)).unwrap_or(0),
        Rem => unsigned(ty, a).checked_rem(unsigned(ty, b)).unwrap_or(0),
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        Shl => a << count,
        Shr if ty.is_signed() => (signed(ty, a) >> count) as u64,
        Shr => unsigned(ty, a) >> count,
        _ if ty == Scalar::F32 => compare(op, single(a), single(b)),
        _ if ty == Scalar::F64 => compare(op, f64::from_bits(a), f64::from_bits(b)),
        _ if ty.is_signed() => compare(op, signed(ty, a), signed(ty, b)),
        _ => compare(op, unsigned(ty, a), unsigned(ty, b)),
    }
}

/// Rust's `as`.
#[inline(always)]
pub fn cast(from: Scalar, to: Scalar, a: u64) -> u64 {
    macro_rules! convert {
        ($value:expr) => {
            match to {
                Scalar::F32 => ($value as f32).to_bits().into(),
                Scalar::F64 => ($value as f64).to_bits(),
                Scalar::Bool | Scalar::U8 => $value as u8 as u64,
                Scalar::U16 => $value as u16 as u64,
                Scalar::U32 => $value as u32 as u64,
                Scalar::U64 => $value as u64,
                Scalar::I8 => $value as i8 as u64,
                Scalar::I16 => $value as i16 as u64,
                Scalar::I32 => $value as i32 as u64,
                Scalar::I64 => $value as i64 as u64,
            }
        };
    }
    match from {
        Scalar::F32 => convert!(single(a)),
        Scalar::F64 => convert!(f64::from_bits(a)),
        _ if from.is_signed() => convert!(signed(from, a)),
        _ => convert!(unsigned(from, a)),
    }
}

/// An intrinsic that only computes. `ty` is the type of its first operand.
#[inline]
pub fn function(op: Intrinsic, ty: Scalar, [a, b, c]: [u64; 3]) -> u64 {
    use Intrinsic::*;
    match op {
        Sqrt => with_floats!(ty, |a| a.sqrt()),
        MulAdd => with_floats!(ty, |a, b, c| a.mul_add(b, c)),
        Abs => with_floats!(ty, |a| a.abs()),
        Floor => with_floats!(ty, |a| a.floor()),
        Ceil => with_floats!(ty, |a| a.ceil()),
        Trunc => with_floats!(ty, |a| a.trunc()),
        Round => with_floats!(ty, |a| a.round()),
        RoundTiesEven => with_floats!(ty, |a| a.round_ties_even()),
        CountOnes => unsigned(ty, a).count_ones().into(),
        LeadingZeros => (unsigned(ty, a).leading_zeros() - (64 - ty.bits())).into(),
        ReverseBits => a.reverse_bits() >> (64 - ty.bits()),
        MulHigh => ((u128::from(a) * u128::from(b)) >> 64) as u64,
        _ => unreachable!("{op:?} does more than compute"),
    }
}
