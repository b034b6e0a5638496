//! Rust would call the unmarked inherent method, which no marked `impl` mentions or no instance for a number shows.

use isokern::prelude::*;

#[device]
trait Shape {
    fn side(&self) -> u32;

    fn area(&self) -> u32 {
        self.side() * self.side()
    }
}

#[device]
struct Ring(u32);

#[device]
impl Shape for Ring {
    fn side(&self) -> u32 {
        self.0
    }
}

impl Ring {
    fn area(&self) -> u32 {
        3 * self.0 * self.0
    }
}

#[device]
struct Doubled<S: Shape>(S);

#[device]
impl<S: Shape> Shape for Doubled<S> {
    fn side(&self) -> u32 {
        2 * self.0.side()
    }
}

impl<S: Shape> Doubled<S> {
    fn side(&self) -> u32 {
        1
    }
}

#[device]
impl Shape for &Ring {
    fn side(&self) -> u32 {
        0
    }
}

macro_rules! area {
    () => {
        fn area(&self) -> u32 {
            0
        }
    };
}

#[device]
impl Shape for u32 {
    fn side(&self) -> u32 {
        *self
    }

    area!();
}

#[device]
impl From<u32> for Ring {
    fn from(radius: u32) -> Self {
        Self(radius)
    }
}

impl Ring {
    fn from(diameter: u32) -> Self {
        Self(diameter / 2)
    }
}

#[device]
fn ring() -> Ring {
    Ring::from(4)
}

fn main() {}
