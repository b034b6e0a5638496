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

fn main() {}
