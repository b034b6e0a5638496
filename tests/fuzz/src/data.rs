//! What a case reads and writes.

use fastrand::Rng;
use isokern::prelude::*;

/// How many values a trace keeps apart. Later ones are mixed into them.
pub const TRACE_LEN: usize = 16;

/// An odd multiplier, so that mixing in a further value never hides a difference in an earlier one.
pub const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The most threads in a block whose threads work together.
pub const TEAM_SIZE: usize = 64;

/// What the totals of a launch start from. Each has its own operation, and these show a change by any.
pub const TOTALS: [u64; 7] = [0, 0, u64::MAX, 0, u64::MAX, 0, 0];

/// The bits of the values that a case has recorded, in order.
#[derive(Clone, Copy, Data, Debug, Default, PartialEq)]
pub struct Trace {
    pub(crate) count: usize,
    pub(crate) words: [u64; TRACE_LEN],
}

/// Two values of each scalar type.
#[derive(Clone, Copy, Data, Debug)]
#[allow(missing_docs)]
pub struct Input {
    pub a: Scalars,
    pub b: Scalars,
}

impl Input {
    pub(crate) fn random(rng: &mut Rng) -> Self {
        Self { a: Scalars::random(rng), b: Scalars::random(rng) }
    }
}

macro_rules! scalars {
    ($($integer:ident)*; $($float:ident $bits:ident),*) => {
        /// A field for each type, named after it.
        #[derive(Clone, Copy, Data, Debug)]
        #[allow(missing_docs)]
        pub struct Scalars {
            pub bool: bool,
            $(pub $integer: $integer,)*
            $(pub $float: $float,)*
        }

        impl Scalars {
            /// Mostly small values, which meet each other, and those at the edges of their types.
            pub fn random(rng: &mut Rng) -> Self {
                Self {
                    bool: rng.bool(),
                    $($integer: match rng.u8(..10) {
                        0 => [$integer::MIN, $integer::MAX][rng.usize(..2)],
                        1 => (1 as $integer).rotate_left(rng.u32(..)).wrapping_sub(rng.u8(..2) as $integer),
                        2..5 => rng.$integer(..),
                        _ => rng.i8(-3..9) as $integer,
                    },)*
                    $($float: match rng.u8(..10) {
                        0 => [$float::NAN, $float::INFINITY, $float::MAX, $float::from_bits(1), 0.0][rng.usize(..5)],
                        1 => (1u128 << [7, 8, 15, 16, 31, 32, 63, 64][rng.usize(..8)]) as $float - rng.u8(..3) as $float / 2.0,
                        2 => $float::from_bits(rng.$bits(..)),
                        3..6 => rng.$float() * 300.0,
                        _ => rng.u8(..9) as $float / 2.0,
                    } * if rng.bool() { 1.0 } else { -1.0 },)*
                }
            }
        }
    };
}

scalars!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize; f32 u32, f64 u64);
