//! Rust would call each unmarked method, as it tries that receiver before the marked or standard one's.

use isokern::prelude::*;

#[device]
#[derive(Clone, Copy)]
struct Counter(u32);

#[device]
impl Counter {
    fn get(&self) -> u32 {
        self.0
    }

    fn bump(&mut self, step: u32) -> u32 {
        self.0 += step;
        self.0
    }
}

trait Other: Sized {
    fn get(self) -> u32 {
        0
    }

    fn bump(&self, _: u32) -> u32 {
        0
    }
}

impl Other for Counter {}

#[device]
fn by_value(counter: Counter) -> u32 {
    counter.get()
}

#[device]
fn by_reference(mut counter: Counter) -> u32 {
    counter.bump(1)
}

trait Length {
    fn len(&self) -> usize {
        0
    }
}

impl Length for [f32; 3] {}

#[device]
fn before_the_slice(vector: &[f32; 3]) -> usize {
    vector.len()
}

trait Magnitude: Sized {
    fn abs(self) -> f32 {
        0.0
    }
}

impl Magnitude for &f32 {}

#[device]
fn before_the_number(x: &f32) -> f32 {
    x.abs()
}

fn main() {}
