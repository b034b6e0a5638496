//! How the elements of a page are stored.

use half::f16;

use crate::column::Scalar;
use crate::error::{Result, sound, unsupported};

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Signed,
    Unsigned,
    /// A float of 16, 32 or 64 bits.
    Real,
    /// Where a list ends, counted from the start of the cluster.
    Offset,
    /// The leading bits of a float.
    Truncated,
    /// A number of steps from the first value to the second.
    Quantised(f64, f64),
}

#[derive(Clone, Copy)]
pub struct Encoding {
    pub element: Element,
    bits: usize,
    /// The first bytes of all elements come first. Signed ones are then in zigzag, and offsets are differences.
    is_split: bool,
}

impl Encoding {
    pub fn new(code: u16, bits: u16, range: Option<(f64, f64)>) -> Result<Self> {
        use Element::*;
        let (element, allowed_bits) = match (code, range) {
            (0x00, _) => (Unsigned, 1..=1),
            (0x02 | 0x03, _) => (Signed, 8..=8),
            (0x01 | 0x04, _) => (Unsigned, 8..=8),
            (0x05 | 0x11, _) => (Signed, 16..=16),
            (0x06 | 0x12, _) => (Unsigned, 16..=16),
            (0x07 | 0x13, _) => (Signed, 32..=32),
            (0x08 | 0x14, _) => (Unsigned, 32..=32),
            (0x09 | 0x15, _) => (Signed, 64..=64),
            (0x0a | 0x16, _) => (Unsigned, 64..=64),
            (0x0b | 0x17, _) => (Real, 16..=16),
            (0x0c | 0x18, _) => (Real, 32..=32),
            (0x0d | 0x19, _) => (Real, 64..=64),
            (0x0e | 0x1a, _) => (Offset, 32..=32),
            (0x0f | 0x1b, _) => (Offset, 64..=64),
            (0x1c, _) => (Truncated, 10..=31),
            (0x1d, Some((min, max))) => (Quantised(min, max), 1..=32),
            _ => return Err(unsupported!("a column of the type {code:#04x}")),
        };
        sound!(allowed_bits.contains(&bits), "a column of the type {code:#04x} has {bits} bits");
        Ok(Self { element, bits: bits.into(), is_split: (0x11..=0x1b).contains(&code) })
    }

    pub fn page_bytes(self, count: usize) -> usize {
        count.saturating_mul(self.bits).div_ceil(8)
    }

    /// What stands for an element from before its column was added.
    pub fn zero(self) -> Scalar<'static> {
        match self.element {
            Element::Signed => Scalar::Signed(0),
            Element::Unsigned | Element::Offset => Scalar::Unsigned(0),
            _ => Scalar::Real(0.0),
        }
    }

    /// `page` must have [`Self::page_bytes`] for `count`.
    pub fn decode(self, page: &[u8], count: usize) -> impl Iterator<Item = Scalar<'static>> {
        let mut offset = 0_u64;
        (0..count).map(move |index| {
            let raw = self.raw(page, count, index);
            let spare_bits = 64 - self.bits;
            match self.element {
                Element::Signed if self.is_split => {
                    Scalar::Signed((raw >> 1).cast_signed() ^ -(raw & 1).cast_signed())
                }
                Element::Signed => Scalar::Signed((raw << spare_bits).cast_signed() >> spare_bits),
                Element::Offset if self.is_split => {
                    offset = offset.wrapping_add(raw);
                    Scalar::Unsigned(offset)
                }
                Element::Unsigned | Element::Offset => Scalar::Unsigned(raw),
                Element::Real if self.bits == 16 => Scalar::Real(f16::from_bits(raw as u16).into()),
                Element::Real if self.bits == 64 => Scalar::Real(f64::from_bits(raw)),
                Element::Real | Element::Truncated => {
                    Scalar::Real(f32::from_bits((raw as u32) << (32 - self.bits)).into())
                }
                Element::Quantised(min, max) => {
                    let step = (max - min) / (u64::MAX >> spare_bits) as f64;
                    Scalar::Real(raw as f64 * step + min)
                }
            }
        })
    }

    /// The bits of an element. Both bytes and bits start with the least significant.
    fn raw(self, page: &[u8], count: usize, index: usize) -> u64 {
        let append = |sum: u64, byte: u8| sum << 8 | u64::from(byte);
        if self.is_split {
            return (0..self.bits / 8).rev().map(|plane| page[plane * count + index]).fold(0, append);
        }
        let first_bit = index * self.bits;
        let bytes = &page[first_bit / 8..(first_bit + self.bits).div_ceil(8)];
        (bytes.iter().rev().copied().fold(0, append) >> (first_bit % 8)) & (u64::MAX >> (64 - self.bits))
    }
}
