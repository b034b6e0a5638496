//! An integer's bits and bytes. Every device is little-endian.

use super::width::{Integer, as_slice, cast};
use crate::device;
use crate::library::intrinsics::{count_ones, leading_zeros, reverse_bits};

/// With zeros in front.
#[device(crate = crate)]
fn word<T: Integer>(value: T) -> T::Word {
    cast::<T::Unsigned, T::Word>(cast::<T, T::Unsigned>(value))
}

#[device(crate = crate, extension, numbers)]
#[rustfmt::skip]
impl<T: Integer> BitMethods<T> for T {
    #[on_gpu(count_ones(word(self)))]
    fn count_ones(self) -> u32 { self.counts()[0] }
    #[on_gpu(leading_zeros(word(self)) - const { T::Word::BITS - T::BITS })]
    fn leading_zeros(self) -> u32 { self.counts()[1] }
    #[on_gpu(self.reverse_bits().leading_zeros())]
    fn trailing_zeros(self) -> u32 { self.counts()[2] }
    #[on_gpu(cast::<T::Word, T>(reverse_bits(word(self)) >> const { T::Word::BITS - T::BITS }))]
    fn reverse_bits(self) -> T { self.reversed() }
    fn count_zeros(self) -> u32 { (!self).count_ones() }
    fn leading_ones(self) -> u32 { (!self).leading_zeros() }
    fn trailing_ones(self) -> u32 { (!self).trailing_zeros() }

    fn rotate_left(self, by: u32) -> T { self << by | cast::<T::Unsigned, T>(cast::<T, T::Unsigned>(self) >> (0 - by)) }
    fn rotate_right(self, by: u32) -> T { self.rotate_left(0 - by) }
    fn unbounded_shl(self, by: u32) -> T { self.checked_shl(by).unwrap_or(T::ZERO) }
    fn unbounded_shr(self, by: u32) -> T { self.checked_shr(by).unwrap_or(self >> (T::BITS - 1) >> 1) }

    fn to_le_bytes(self) -> T::Bytes {
        let mut bytes = T::ZERO_BYTES;
        for at in 0..T::BITS / 8 {
            as_slice(&mut bytes)[at as usize] = cast::<T, u8>(self >> (8 * at));
        }
        bytes
    }

    fn from_le_bytes(mut bytes: T::Bytes) -> T {
        let mut value = T::ZERO;
        for at in 0..T::BITS / 8 {
            value = value | cast::<u8, T>(as_slice(&mut bytes)[at as usize]) << (8 * at);
        }
        value
    }

    fn swap_bytes(self) -> T {
        let mut swapped = T::ZERO;
        for at in 0..T::BITS / 8 {
            swapped = swapped | cast::<u8, T>(cast::<T, u8>(self >> (8 * at))) << (T::BITS - 8 - 8 * at);
        }
        swapped
    }

    fn to_ne_bytes(self) -> T::Bytes { self.to_le_bytes() }
    fn to_be_bytes(self) -> T::Bytes { self.swap_bytes().to_le_bytes() }
    fn from_ne_bytes(bytes: T::Bytes) -> T { T::from_le_bytes(bytes) }
    fn from_be_bytes(bytes: T::Bytes) -> T { T::from_le_bytes(bytes).swap_bytes() }
    fn to_le(self) -> T { self }
    fn to_be(self) -> T { self.swap_bytes() }
    fn from_le(value: T) -> T { value }
    fn from_be(value: T) -> T { value.swap_bytes() }
}
