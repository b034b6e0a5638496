//! Counter-based random numbers.

use std::ops::Range;

use super::Real;
use crate::library::integer::width::{Integer, cast};
use crate::{Data, device};

const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
const KEY_STEPS: [u32; 2] = [0x9e37_79b9, 0xbb67_ae85];

/// Philox4x32-10, by Salmon, Moraes, Dror and Shaw (2011): four random words for each counter and key.
#[device(crate = crate)]
pub fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    let [mut a, mut b, mut c, mut d] = counter;
    let [mut first_key, mut second_key] = key;
    #[unroll]
    for _ in 0..10 {
        let first = MULTIPLIERS[0] * a as u64;
        let second = MULTIPLIERS[1] * c as u64;
        a = (second >> 32) as u32 ^ b ^ first_key;
        b = second as u32;
        c = (first >> 32) as u32 ^ d ^ second_key;
        d = first as u32;
        first_key = first_key.wrapping_add(KEY_STEPS[0]);
        second_key = second_key.wrapping_add(KEY_STEPS[1]);
    }
    [a, b, c, d]
}

/// A sequence of random numbers, with the same bits in every kernel and on the host.
///
/// Making one costs nothing, so give each item of work its own: then no result depends on which thread gets an item.
/// It is not for secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Data)]
#[isokern(crate = crate)]
pub struct Random {
    seed: u64,
    sequence: u64,
    /// The number of the next block of four words.
    block: u64,
    /// The first `left` are still to be given.
    words: [u32; 4],
    left: u32,
}

/// `f32` or `f64`.
#[device(crate = crate)]
pub trait Float: Real + sealed::Sealed {
    #[doc(hidden)]
    fn uniform_from(random: &mut Random) -> Self;
}

#[device(crate = crate)]
impl Float for f32 {
    fn uniform_from(random: &mut Random) -> f32 {
        (random.next_u32() >> 8) as f32 * (f32::EPSILON / 2.0)
    }
}

#[device(crate = crate)]
impl Float for f64 {
    fn uniform_from(random: &mut Random) -> f64 {
        (random.next_u64() >> 11) as f64 * (f64::EPSILON / 2.0)
    }
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// An integer of up to 64 bits.
pub trait Whole: Integer {}

impl<T: Integer> Whole for T {}

#[device(crate = crate)]
impl Random {
    /// Sequence number `sequence` of a seed. Each pair gives an independent one, of 2⁶⁶ words.
    pub fn new(seed: u64, sequence: u64) -> Self {
        Self { seed, sequence, block: 0, words: [0; 4], left: 0 }
    }

    /// 32 random bits.
    pub fn next_u32(&mut self) -> u32 {
        if self.left == 0 {
            let halves = |whole: u64| [whole as u32, (whole >> 32) as u32];
            let [a, b] = halves(self.block);
            let [c, d] = halves(self.sequence);
            self.words = philox([a, b, c, d], halves(self.seed));
            self.block = self.block.wrapping_add(1);
            self.left = 4;
        }
        // Indexing by `left` would take the words out of a GPU's registers.
        let [next, b, c, d] = self.words;
        self.words = [b, c, d, 0];
        self.left -= 1;
        next
    }

    /// Two words, with the first as the low half.
    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32() as u64;
        (self.next_u32() as u64) << 32 | low
    }

    /// A float from 0 to just below 1, in steps of 2⁻²⁴ or 2⁻⁵³.
    pub fn uniform<T: Float>(&mut self) -> T {
        T::uniform_from(self)
    }

    /// A float with the density e⁻ˣ.
    pub fn exponential<T: Float>(&mut self) -> T {
        T::ZERO - (T::ONE - self.uniform::<T>()).ln()
    }

    /// A normally distributed float with mean 0 and variance 1. It lies within ±5.8 as an `f32`, and ±8.6 as an `f64`.
    pub fn normal<T: Float>(&mut self) -> T {
        let radius = (T::of(2.0) * self.exponential::<T>()).sqrt();
        radius * (T::of(std::f64::consts::TAU) * self.uniform::<T>()).cos()
    }

    /// Any integer of a range, each as likely as the others. An empty range fails.
    #[track_caller]
    pub fn range<T: Whole>(&mut self, range: Range<T>) -> T {
        assert!(range.start < range.end, "cannot draw from an empty range");
        let start = cast::<T, u64>(range.start);
        let count = cast::<T, u64>(range.end).wrapping_sub(start);
        loop {
            let (fraction, offset) = self.next_u64().carrying_mul(count, 0);
            // The lowest fractions would make some offsets more likely.
            if fraction >= count || fraction >= count.wrapping_neg() % count {
                return cast::<u64, T>(start.wrapping_add(offset));
            }
        }
    }
}

#[cfg(feature = "rand_core")]
mod with_rand_core {
    use std::convert::Infallible;

    use rand_core::{SeedableRng, TryRng};

    use super::Random;

    impl TryRng for Random {
        type Error = Infallible;

        fn try_next_u32(&mut self) -> Result<u32, Infallible> {
            Ok(self.next_u32())
        }

        fn try_next_u64(&mut self) -> Result<u64, Infallible> {
            Ok(self.next_u64())
        }

        fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
            rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u32())
        }
    }

    /// The bytes are the seed and then the sequence, little-endian.
    impl SeedableRng for Random {
        type Seed = [u8; 16];

        fn from_seed(bytes: [u8; 16]) -> Self {
            let both = u128::from_le_bytes(bytes);
            Self::new(both as u64, (both >> 64) as u64)
        }
    }
}
