//! What the plain side of a case uses. Nothing here goes through the macros.

pub use crate::data::{Input, Trace};
use crate::data::{MIXER, TRACE_LEN};
pub use crate::team::{Atomic, Board, Thread};

/// Records that it was called, and gives a larger number each time.
pub fn tick(trace: &mut Trace) -> usize {
    0u8.seen(trace);
    trace.count
}

/// Records each value.
pub fn see_all<T: Seen + Copy>(values: &[T], trace: &mut Trace) {
    for value in values {
        value.seen(trace);
    }
}

/// A scalar that can be recorded.
pub trait Seen {
    /// Records the value, and returns it.
    fn seen(self, trace: &mut Trace) -> Self;
}

macro_rules! seen {
    ($($ty:ident $(.$bits:ident())?),*) => {$(
        impl Seen for $ty {
            #[allow(clippy::unnecessary_cast)]
            fn seen(self, trace: &mut Trace) -> Self {
                let word = &mut trace.words[trace.count % TRACE_LEN];
                *word = word.wrapping_mul(MIXER).wrapping_add(self$(.$bits())? as u64);
                trace.count += 1;
                self
            }
        }
    )*};
}

seen!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32.plain_to_bits(), f64.plain_to_bits());

/// The methods of floats that Rust leaves partly open, as `docs/kernel-language.md` defines them.
#[allow(missing_docs)]
pub trait PlainFloat {
    type Bits;
    fn plain_to_bits(self) -> Self::Bits;
    fn plain_is_sign_negative(self) -> bool;
    fn plain_copysign(self, sign: Self) -> Self;
    fn plain_min(self, other: Self) -> Self;
    fn plain_max(self, other: Self) -> Self;
}

macro_rules! plain_float {
    ($($ty:ident $bits:ident $quiet_nan:literal),*) => {$(
        impl PlainFloat for $ty {
            type Bits = $bits;

            fn plain_to_bits(self) -> $bits {
                if self.is_nan() { $quiet_nan } else { self.to_bits() }
            }

            fn plain_is_sign_negative(self) -> bool {
                !self.is_nan() && self.is_sign_negative()
            }

            fn plain_copysign(self, sign: Self) -> Self {
                self.copysign(if sign.is_nan() { 1.0 } else { sign })
            }

            fn plain_min(self, other: Self) -> Self {
                if self <= other || other.is_nan() { self } else { other }
            }

            fn plain_max(self, other: Self) -> Self {
                if self >= other || other.is_nan() { self } else { other }
            }
        }
    )*};
}

plain_float!(f32 u32 0x7fc0_0000, f64 u64 0x7ff8_0000_0000_0000);
