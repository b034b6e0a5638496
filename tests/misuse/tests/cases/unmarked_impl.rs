use isokern::prelude::*;

#[derive(Clone, Copy, Data)]
struct Length(f32);

impl std::ops::Add for Length {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[device]
fn double(length: Length) -> Length {
    length + length
}

#[device]
trait Area {
    fn area(&self) -> f32 {
        0.0
    }
}

impl Area for Length {}

fn main() {}

impl Iterator for Length {
    type Item = f32;
    fn next(&mut self) -> Option<f32> {
        None
    }
}

#[device]
fn walk(length: Length) {
    for _ in length {}
}
