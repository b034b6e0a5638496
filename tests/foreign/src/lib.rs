//! Helpers that the conformance suite calls from another crate. Each leans on something private.

use isokern::prelude::*;

const WEIGHTS: [u32; 4] = [3, 5, 7, 11];

#[device]
fn weight(x: u32) -> u32 {
    WEIGHTS[x as usize % WEIGHTS.len()]
}

/// `x` times 3, 5, 7 or 11, by its remainder modulo 4.
#[device]
pub fn weighted(x: u32) -> u32 {
    x * weight(x)
}

/// `f(f(x))`.
#[device]
pub fn twice<T>(x: T, f: impl Fn(T) -> T) -> T {
    f(f(x))
}

/// A sum of weighted values.
#[derive(Clone, Copy, Data)]
pub struct Tally {
    total: u32,
}

#[device]
impl Tally {
    /// A tally of one value.
    pub fn of(x: u32) -> Self {
        Self { total: weighted(x) }
    }

    /// The sum.
    pub fn total(&self) -> u32 {
        self.total
    }
}

#[device]
impl std::ops::Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total }
    }
}

/// A trait for other crates to implement.
#[device]
pub trait Load {
    /// The bare load.
    fn net(&self) -> u32;

    /// The weighted load.
    fn gross(&self) -> u32 {
        weighted(self.net())
    }
}
