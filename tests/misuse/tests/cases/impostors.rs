//! Items that only have the names of the standard library's.

use isokern::prelude::*;

mod cmp {
    pub fn max(a: u32, _: u32) -> u32 {
        a
    }
}

#[device]
fn function(x: u32) -> u32 {
    cmp::max(x, 1)
}

macro_rules! matches {
    ($($anything:tt)*) => {
        true
    };
}

#[device]
fn with_macro(x: u32) -> bool {
    matches!(x, 1)
}

trait Neg {
    fn neg(self) -> Self;
}

#[device]
struct Charge(i32);

impl std::ops::Neg for Charge {
    type Output = Self;

    fn neg(self) -> Self {
        self
    }
}

#[device]
impl Neg for Charge {
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

#[device]
trait Index {}

mod constants {
    pub const SCALE: u32 = 2;
}

#[device]
#[allow(non_snake_case, unused_variables)]
fn imported(SCALE: u32) -> u32 {
    use constants::*;
    SCALE
}

fn main() {}

#[device]
mod steps {
    pub fn step(x: u32) -> u32 {
        x + 1
    }
}

#[device]
#[allow(unused_variables)]
fn imported_function(step: impl Fn(u32) -> u32) -> u32 {
    use steps::*;
    step(1)
}
