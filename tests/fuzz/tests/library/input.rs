//! What a case works on.

use fastrand::Rng;
use isokern::prelude::*;
use isokern_fuzz::Scalars;

/// Something to do to an iterator.
#[derive(Clone, Copy, Data, Debug)]
pub struct Step {
    pub kind: u8,
    pub count: usize,
}

#[derive(Clone, Copy, Data, Debug)]
pub struct Input {
    /// Which case of the suite runs.
    pub case: usize,
    pub a: Scalars,
    pub b: Scalars,
    pub c: Scalars,
    /// Small numbers with many ties.
    pub items: [i32; 8],
    /// At most the number of items.
    pub len: usize,
    /// The ends of a short range, which may be reversed or touch the ends of its type.
    pub low: u8,
    pub high: u8,
    pub counts: [usize; 4],
    pub steps: [Step; 4],
}

impl Input {
    pub fn random(case: usize, rng: &mut Rng) -> Self {
        let low = [0, 1, 7, 247, 255][rng.usize(..5)];
        Self {
            case,
            a: Scalars::random(rng),
            b: Scalars::random(rng),
            c: Scalars::random(rng),
            items: std::array::from_fn(|_| rng.i32(-2..5)),
            len: rng.usize(..=8),
            low,
            high: u8::saturating_add_signed(low, rng.i8(-2..12)),
            counts: std::array::from_fn(|_| count(rng)),
            steps: std::array::from_fn(|_| Step { kind: rng.u8(..12), count: count(rng) }),
        }
    }
}

/// Mostly small, and now and then so large that arithmetic on it overflows.
fn count(rng: &mut Rng) -> usize {
    match rng.u8(..16) {
        0 => usize::MAX - rng.usize(..2),
        1 => 1 << rng.u8(..64),
        2..6 => rng.usize(..10),
        _ => rng.usize(..4),
    }
}
