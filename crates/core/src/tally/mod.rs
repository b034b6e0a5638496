//! Sums of floats that no order changes.
//!
//! A float is an integer times a power of two. A sum is a row of signed 64-bit words, each worth 2³² times the one
//! before, and a float is added to the word that its exponent picks. A word that overflows carries into the one that is
//! worth 2⁶⁴ of it. Integer additions commute, so the row's value is exact in any order, though its words may differ.
//! It is rounded once, when it is read.

mod addend;
mod bins;
mod buffer;
mod private;
mod shared;
mod sum;

pub use addend::Addend;
pub use bins::Tallies;
pub use buffer::TallyBuffer;
pub use shared::Tally;
