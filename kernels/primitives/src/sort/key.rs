//! Sort keys as unsigned integers.

use std::ops::Range;

use isokern::Result;
use isokern::prelude::*;

use crate::call::require;

/// A value that can be sorted.
///
/// Floats sort as `-∞ < -0.0 < 0.0 < ∞ < NaN`, and all NaNs are equal.
#[device]
pub trait Key: Data {
    /// How many of the low bits of [`ordered_bits`](Self::ordered_bits) matter; at most 64.
    const KEY_BITS: u32;

    /// An integer that orders as the key does. For an unsigned integer it is the value itself.
    fn ordered_bits(self) -> u64;
}

macro_rules! integer_keys {
    ($($integer:ident as $unsigned:ident),*) => {$(
        #[device]
        impl Key for $integer {
            const KEY_BITS: u32 = $integer::BITS;

            fn ordered_bits(self) -> u64 {
                (self ^ $integer::MIN) as $unsigned as u64
            }
        }
    )*};
}

integer_keys!(u8 as u8, u16 as u16, u32 as u32, u64 as u64, usize as usize);
integer_keys!(i8 as u8, i16 as u16, i32 as u32, i64 as u64, isize as usize);

macro_rules! float_keys {
    ($($float:ident as $unsigned:ident),*) => {$(
        #[device]
        impl Key for $float {
            const KEY_BITS: u32 = $unsigned::BITS;

            fn ordered_bits(self) -> u64 {
                // In device code `to_bits` gives every NaN the same, positive, bits.
                let bits = self.to_bits();
                let sign = 1 << ($unsigned::BITS - 1);
                (if bits & sign == 0 { bits | sign } else { !bits }) as u64
            }
        }
    )*};
}

float_keys!(f32 as u32, f64 as u64);

/// A range of the ordered bits of keys.
#[derive(Clone, Copy, Data)]
pub(crate) struct BitField {
    pub(super) start: u32,
    pub(super) mask: u64,
}

impl BitField {
    /// The bits that the caller chose, or all that `K` has.
    pub(super) fn chosen<K: Key>(bits: &Option<Range<u32>>) -> Result<Self> {
        let most = K::KEY_BITS.min(u64::BITS);
        let Range { start, end } = bits.clone().unwrap_or(0..K::KEY_BITS);
        require(start <= end && end <= most, || {
            format!(
                "key bits {start}..{end} are not within the 0..{most} of `{}`",
                std::any::type_name::<K>()
            )
        })?;
        Ok(Self { start, mask: u64::MAX.unbounded_shr(u64::BITS - (end - start)) })
    }

    pub(super) fn width(self) -> usize {
        self.mask.count_ones() as usize
    }
}

#[device]
impl BitField {
    pub(super) fn of<K: Key>(self, key: K) -> u64 {
        (key.ordered_bits() >> self.start) & self.mask
    }
}
