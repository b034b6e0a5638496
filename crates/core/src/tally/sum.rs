//! One exact sum: adding to its words, and rounding them.

use std::sync::atomic::Ordering::Relaxed;

use super::addend::{Addend, UNUSED_BITS};
use crate::{Atomic, device};

const LOW_HALF: i64 = 0xffff_ffff;

// The bits of the last word. A NaN counts as both infinities.
const ABOVE_ALL: i64 = 1;
const BELOW_ALL: i64 = 2;

/// Adds to a word, wrapping, and gives what carries out of it: -1, 0 or 1.
#[device(crate = crate)]
pub(super) fn add_to_word(word: &Atomic<i64>, term: i64, is_private: bool) -> i64 {
    let has_overflowed = exchange_sum(word, term, is_private).overflowing_add(term).1;
    if has_overflowed { term.signum() } else { 0 }
}

/// Gives the old value. No other thread uses a private word meanwhile, which makes it far cheaper on a CPU.
#[device(crate = crate)]
#[on_gpu(word.add(term))]
fn exchange_sum(word: &Atomic<i64>, term: i64, is_private: bool) -> i64 {
    if !is_private {
        return word.native().fetch_add(term, Relaxed);
    }
    let old = word.native().load(Relaxed);
    word.native().store(old.wrapping_add(term), Relaxed);
    old
}

/// The words of one sum, which lie at even distances among others.
#[device(crate = crate)]
#[derive(Clone, Copy)]
pub(super) struct Sum<'a> {
    pub all: &'a [Atomic<i64>],
    pub first: usize,
    pub distance: usize,
    pub is_private: bool,
}

#[device(crate = crate)]
impl<'a> Sum<'a> {
    pub fn word(self, number: usize) -> &'a Atomic<i64> {
        &self.all[self.first + number * self.distance]
    }

    pub fn add<T: Addend>(self, value: T) {
        let (is_negative, exponent, fraction) = value.fields();
        if exponent == T::TOP_EXPONENT {
            let sign = if is_negative { BELOW_ALL } else { ABOVE_ALL };
            return self.merge::<T>(T::WORDS - 1, if fraction == 0 { sign } else { ABOVE_ALL | BELOW_ALL });
        }
        let magnitude = if exponent == 0 { fraction } else { fraction | 1 << T::FRACTION_BITS } as i64;
        let mantissa = if is_negative { -magnitude } else { magnitude };
        let position = exponent.max(1) - 1 + UNUSED_BITS;
        if T::FRACTION_BITS < 32 {
            self.carry::<T>((position / 32) as usize, mantissa << (position % 32));
        } else {
            self.add_wide::<T>(mantissa, position);
        }
    }

    /// Adds a finite `f64` that is an exact sum of `T`s.
    pub fn add_partial<T: Addend>(self, partial: f64) {
        let (is_negative, exponent, fraction) = partial.fields();
        let magnitude = if exponent == 0 { fraction } else { fraction | 1 << f64::FRACTION_BITS } as i64;
        if magnitude == 0 {
            return;
        }
        // The powers of two from the least subnormal of an `f64` up to that of `T`.
        let finer = f64::TOP_EXPONENT / 2 + f64::FRACTION_BITS - T::TOP_EXPONENT / 2 - T::FRACTION_BITS;
        let zeros = magnitude.trailing_zeros();
        let mantissa = if is_negative { -magnitude } else { magnitude } >> zeros;
        self.add_wide::<T>(mantissa, exponent.max(1) - 1 + zeros - finer + UNUSED_BITS);
    }

    /// Adds a mantissa of more than 32 bits, whose lowest is at this position among the words' bits.
    fn add_wide<T: Addend>(self, mantissa: i64, position: u32) {
        let number = (position / 32) as usize;
        let shift = position % 32;
        self.carry::<T>(number, mantissa << shift & LOW_HALF);
        self.carry::<T>(number + 1, mantissa >> (32 - shift));
    }

    /// Adds a word of another sum.
    pub fn merge<T: Addend>(self, number: usize, word: i64) {
        if number < T::WORDS - 1 {
            self.carry::<T>(number, word);
        } else if word != 0 {
            self.word(number).or(word);
        }
    }

    /// The last two words could overflow only after more than 2⁶⁴ additions.
    fn carry<T: Addend>(self, number: usize, term: i64) {
        let mut carry = if term == 0 { 0 } else { add_to_word(self.word(number), term, self.is_private) };
        let mut above = number + 2;
        while carry != 0 && above < T::WORDS - 1 {
            carry = add_to_word(self.word(above), carry, self.is_private);
            above += 2;
        }
    }

    /// Calls `take` with each 32 bits of the sum times `sign`, from the lowest. Says whether that is negative.
    fn digits<T: Addend>(self, sign: i64, mut take: impl FnMut(u32, u64)) -> bool {
        let mut carry = 0;
        for number in 0..T::WORDS + 1 {
            let word = if number < T::WORDS - 1 { self.word(number).get() } else { 0 };
            let low = sign * (word & LOW_HALF) + carry;
            take(number as u32, (low & LOW_HALF) as u64);
            carry = sign * (word >> 32) + (low >> 32);
        }
        carry < 0
    }

    /// The nearest float, with ties to even.
    pub fn rounded<T: Addend>(self) -> T {
        match self.word(T::WORDS - 1).get() {
            0 => {}
            ABOVE_ALL => return T::of(f64::INFINITY),
            BELOW_ALL => return T::of(f64::NEG_INFINITY),
            _ => return T::of(f64::NAN),
        }
        let is_negative = self.digits::<T>(1, |_, _| {});
        let mut latest = Head { number: 0, digits: [0; 3], has_more: false };
        let mut highest = latest;
        self.digits::<T>(if is_negative { -1 } else { 1 }, |number, digit| {
            let [first, second, third] = latest.digits;
            latest = Head { number, digits: [digit, first, second], has_more: latest.has_more || third != 0 };
            if digit != 0 {
                highest = latest;
            }
        });
        let magnitude = T::with_bits(highest.float_bits::<T>());
        if is_negative { -magnitude } else { magnitude }
    }
}

/// A digit of a positive sum, and the two below it.
#[device(crate = crate)]
#[derive(Clone, Copy)]
struct Head {
    number: u32,
    digits: [u64; 3],
    /// Whether any lower digit is not zero.
    has_more: bool,
}

#[device(crate = crate)]
impl Head {
    fn float_bits<T: Addend>(self) -> u64 {
        let [first, second, third] = self.digits;
        if first == 0 {
            return 0;
        }
        let zeros = (first as u32).leading_zeros();
        let leading = (first << 32 | second) << zeros | third >> (32 - zeros);
        // That of the highest bit, from that of the least subnormal.
        let position = 32 * self.number + 31 - zeros - UNUSED_BITS;
        if position <= T::FRACTION_BITS {
            return leading >> (63 - position);
        }
        let mantissa = leading >> (63 - T::FRACTION_BITS);
        let has_more = self.has_more || (third as u32) << zeros != 0;
        // The lowest bit breaks a tie upward.
        let rest = leading << (T::FRACTION_BITS + 1) | has_more as u64 | mantissa & 1;
        let bits =
            (((position - T::FRACTION_BITS) as u64) << T::FRACTION_BITS) + mantissa + (rest > 1 << 63) as u64;
        bits.min((T::TOP_EXPONENT as u64) << T::FRACTION_BITS)
    }
}
