//! What a sum needs to know of a float's type.

use crate::{Atomic, Float, Shared, device};

/// The lowest bits of the first word are unused. That puts 1 in the middle of a word, so most sums use only that one.
pub(super) const UNUSED_BITS: u32 = 18;

/// `f32` or `f64`, as a tally adds them.
#[device(crate = crate)]
pub trait Addend: Float {
    #[doc(hidden)]
    type Words: Shared;
    #[doc(hidden)]
    const FRACTION_BITS: u32;
    /// The exponent of the infinities.
    #[doc(hidden)]
    const TOP_EXPONENT: u32;
    /// Those that floats reach, two for carries, and one that notes infinities and NaNs.
    #[doc(hidden)]
    const WORDS: usize;

    #[doc(hidden)]
    fn all_words(words: &Self::Words) -> &[Atomic<i64>];
    /// Its sign, exponent and fraction.
    #[doc(hidden)]
    fn fields(self) -> (bool, u32, u64);
    #[doc(hidden)]
    fn with_bits(bits: u64) -> Self;
    #[doc(hidden)]
    fn nearest(integer: i64) -> Self;
}

macro_rules! addends {
    ($($float:ident $bits:ident $words:literal;)*) => {$(
        #[device(crate = crate)]
        impl Addend for $float {
            type Words = [Atomic<i64>; $words];
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const TOP_EXPONENT: u32 = 2 * $float::MAX_EXP as u32 - 1;
            const WORDS: usize = $words;

            fn all_words(words: &[Atomic<i64>; $words]) -> &[Atomic<i64>] {
                words
            }

            fn fields(self) -> (bool, u32, u64) {
                let bits = self.to_bits();
                let exponent = (bits >> Self::FRACTION_BITS) as u32 & Self::TOP_EXPONENT;
                (bits.cast_signed() < 0, exponent, (bits & ((1 << Self::FRACTION_BITS) - 1)) as u64)
            }

            fn with_bits(bits: u64) -> Self {
                $float::from_bits(bits as $bits)
            }

            fn nearest(integer: i64) -> Self {
                integer as $float
            }
        }
    )*};
}

addends! {
    f32 u32 12;
    f64 u64 69;
}
