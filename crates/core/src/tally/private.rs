//! A CPU worker's own partial sums, which need no atomics.
//!
//! That of a compact sum is a word like the common one. That of an exact sum is an `f64`, which takes values for as long
//! as no addition rounds. Then it is moved to the common words and starts again. An `f64` is added as two halves, each
//! to a partial sum of its own, which leaves them bits to grow into.

use std::sync::atomic::Ordering::Relaxed;

use super::sum::Sum;
use super::{Addend, Tallies};
use crate::Atomic;

/// The bits of an `f64` that its upper half has.
const UPPER_HALF: u64 = !0 << 26;

/// The partial sums of one exact sum.
pub(super) const fn parts<T>() -> usize {
    size_of::<T>() / size_of::<f32>()
}

impl<T: Addend> Tallies<'_, T> {
    /// Adds to the worker's own exact sums, and says whether it has any with this bin.
    #[inline(always)]
    pub(super) fn add_to_own(self, bin: usize, value: T) -> bool {
        if bin >= self.own.len() / parts::<T>() {
            return false;
        }
        let value = value.to_f64();
        if parts::<T>() == 1 {
            self.add_to_part(&self.own[bin], bin, value);
        } else if value.is_finite() {
            let upper = f64::from_bits(value.to_bits() & UPPER_HALF);
            self.add_to_part(&self.own[2 * bin], bin, upper);
            self.add_to_part(&self.own[2 * bin + 1], bin, value - upper);
        } else {
            return false;
        }
        true
    }

    #[inline(always)]
    fn add_to_part(self, part: &Atomic<i64>, bin: usize, value: f64) {
        let old = f64::from_bits(part.native().load(Relaxed) as u64);
        let mut new = old + value;
        // Taking the larger term from a sum is always exact, so both hold only if the sum was.
        if new - old != value || new - value != old {
            spill::<T>(self.sum(bin), if value.is_finite() { old } else { value });
            new = if value.is_finite() { value } else { old };
        }
        part.native().store(new.to_bits() as i64, Relaxed);
    }
}

#[cold]
#[inline(never)]
fn spill<T: Addend>(sum: Sum, part: f64) {
    if part.is_finite() { sum.add_partial::<T>(part) } else { sum.add(T::of(part)) }
}
