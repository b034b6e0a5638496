//! How a number is stored, with the packed forms of `Double32_t` and `Float16_t`.

use std::f64::consts::PI;

use crate::column::Scalar;
use crate::cursor::Cursor;
use crate::error::Result;

/// The bits of a `Float16_t`'s mantissa, unless its comment says otherwise.
const DEFAULT_MANTISSA_BITS: u32 = 12;
const MAX_MANTISSA_BITS: u32 = 14;
const FLOAT_MANTISSA_BITS: u32 = 23;
/// A `TObject` with this bit is followed by the number of a process.
const IS_REFERENCED: u32 = 1 << 4;

#[derive(Clone, Copy, Debug)]
pub enum Number {
    /// Of this many bytes.
    Signed(usize),
    Unsigned(usize),
    Float,
    Double,
    /// A whole number of steps above `min`. If `is_float`, it is rounded to 32 bits.
    Ranged {
        min: f64,
        steps_per_unit: f64,
        is_float: bool,
    },
    /// An exponent, and a mantissa of this many bits.
    Truncated(u32),
    /// The flags of a `TObject`.
    Bits,
}

impl Number {
    /// By the code of ROOT's `EDataType`. A packed type takes its range from the `comment`.
    pub fn of_code(code: i32, comment: &str) -> Option<Self> {
        Some(match code {
            1 | 10 => Self::Signed(1),
            2 => Self::Signed(2),
            3 | 6 => Self::Signed(4),
            4 | 16 => Self::Signed(8),
            11 | 18 => Self::Unsigned(1),
            12 => Self::Unsigned(2),
            13 => Self::Unsigned(4),
            14 | 17 => Self::Unsigned(8),
            5 => Self::Float,
            8 => Self::Double,
            9 => Self::packed(comment, false),
            19 => Self::packed(comment, true),
            15 => Self::Bits,
            _ => return None,
        })
    }

    /// By its name in C++. A `long` is always stored in 8 bytes.
    pub fn of_name(name: &str) -> Option<Self> {
        Some(match name {
            "char" | "signed char" | "Char_t" | "int8_t" => Self::Signed(1),
            "short" | "Short_t" | "int16_t" => Self::Signed(2),
            "int" | "Int_t" | "int32_t" => Self::Signed(4),
            "long" | "long long" | "Long_t" | "Long64_t" | "int64_t" => Self::Signed(8),
            "bool" | "Bool_t" | "unsigned char" | "UChar_t" | "uint8_t" => Self::Unsigned(1),
            "unsigned short" | "UShort_t" | "uint16_t" => Self::Unsigned(2),
            "unsigned" | "unsigned int" | "UInt_t" | "uint32_t" => Self::Unsigned(4),
            "unsigned long" | "unsigned long long" | "ULong_t" | "ULong64_t" | "uint64_t" => {
                Self::Unsigned(8)
            }
            "float" | "Float_t" => Self::Float,
            "double" | "Double_t" => Self::Double,
            "Double32_t" => Self::packed("", false),
            "Float16_t" => Self::packed("", true),
            _ => return None,
        })
    }

    /// A `Float16_t` or a `Double32_t`, whose comment may hold `[min,max]` or `[min,max,bits]`.
    pub fn packed(comment: &str, is_float: bool) -> Self {
        // The first brackets may give an array's length instead.
        let brackets = comment.split('[').skip(1).take(2).filter_map(|rest| Some(rest.split_once(']')?.0));
        let range = brackets.into_iter().find(|inside| inside.contains(',')).unwrap_or_default();
        let mut parts = range.split(',');
        let min = parts.next().map_or(0.0, bound);
        let max = parts.next().map_or(0.0, bound);
        let bits = parts.next().map(|bits| leading_number(bits.trim()) as u32);
        let bits = bits.filter(|bits| (2..=u32::BITS).contains(bits)).unwrap_or(u32::BITS);
        if min < max {
            let steps = 1_u32.checked_shl(bits).unwrap_or(u32::MAX);
            Self::Ranged { min, steps_per_unit: f64::from(steps) / (max - min), is_float }
        } else if bits <= MAX_MANTISSA_BITS {
            Self::Truncated(bits)
        } else if is_float {
            Self::Truncated(DEFAULT_MANTISSA_BITS)
        } else {
            Self::Float
        }
    }

    pub fn read(self, cursor: &mut Cursor) -> Result<Scalar<'static>> {
        let mut whole = |size| -> Result<u64> {
            Ok(cursor.take(size)?.iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
        };
        Ok(match self {
            Self::Signed(size) => {
                let spare_bits = 64 - 8 * size;
                Scalar::Signed((whole(size)? << spare_bits).cast_signed() >> spare_bits)
            }
            Self::Unsigned(size) => Scalar::Unsigned(whole(size)?),
            Self::Float => Scalar::Real(f32::from_bits(cursor.u32()?).into()),
            Self::Double => Scalar::Real(f64::from_bits(cursor.u64()?)),
            Self::Ranged { min, steps_per_unit, is_float } => {
                let value = f64::from(cursor.u32()?) / steps_per_unit + min;
                Scalar::Real(if is_float { (value as f32).into() } else { value })
            }
            Self::Truncated(bits) => {
                let exponent = u32::from(cursor.u8()?);
                let stored = u32::from(cursor.u16()?);
                let sign_bit = 1 << (bits + 1);
                let mantissa = (stored & (sign_bit - 1)) << (FLOAT_MANTISSA_BITS - bits);
                let size = f64::from(f32::from_bits(exponent << FLOAT_MANTISSA_BITS | mantissa));
                Scalar::Real(if stored & sign_bit == 0 { size } else { -size })
            }
            Self::Bits => {
                let bits = cursor.u32()?;
                if bits & IS_REFERENCED != 0 {
                    cursor.u16()?;
                }
                Scalar::Unsigned(bits.into())
            }
        })
    }
}

/// An end of a range, as ROOT understands it.
fn bound(text: &str) -> f64 {
    const MULTIPLES: [(&str, f64); 6] =
        [("2pi", 2.0), ("2*pi", 2.0), ("twopi", 2.0), ("pi/2", 0.5), ("pi/4", 0.25), ("pi", 1.0)];
    let text = text.to_lowercase().replace(' ', "");
    match MULTIPLES.iter().find(|(name, _)| text.contains(name)) {
        Some((_, multiple)) if text.contains('-') => -multiple * PI,
        Some((_, multiple)) => multiple * PI,
        None => leading_number(&text),
    }
}

/// As C's `sscanf`, this ignores what follows the number, such as the `f` of `1.5f`.
fn leading_number(text: &str) -> f64 {
    const MAX_DIGITS: usize = 64;
    (1..=MAX_DIGITS).rev().find_map(|end| text.get(..end)?.parse().ok()).unwrap_or(0.0)
}
