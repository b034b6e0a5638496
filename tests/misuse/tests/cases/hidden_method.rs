//! Rust would call each of these unmarked methods, where a kernel would find the trait's.

use isokern::prelude::*;

#[device]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Corner(u32, u32);

impl Corner {
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    // No kernel calls this one.
    fn min() -> Self {
        Self(0, 0)
    }

    fn area(&self) -> u32 {
        self.0 * self.1
    }
}

#[device]
fn width(a: Corner, b: Corner) -> u32 {
    a.max(b).0
}

#[device]
trait Area {
    fn area(&self) -> u32;
}

#[device]
impl Area for Corner {
    fn area(&self) -> u32 {
        0
    }
}

#[device]
struct Countdown(u32);

#[device]
impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn count(self) -> usize {
        0
    }
}

#[device]
fn uses_countdown() -> u32 {
    Countdown(3).sum()
}

fn main() {}

#[device]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pair<T>(T, T);

impl<T: Ord> Pair<T> {
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }
}

#[device]
fn least(a: Pair<u8>, b: Pair<u8>) -> Pair<u8> {
    a.min(b)
}

impl<T: Copy> Pair<T> {
    fn area(&self) -> u32 {
        1
    }
}

#[device]
impl<T: Copy + std::ops::Mul<Output = T>> Area for Pair<T> {
    fn area(&self) -> u32 {
        0
    }
}
