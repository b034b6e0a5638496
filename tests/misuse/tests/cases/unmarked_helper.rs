use isokern::prelude::*;

fn square(x: f32) -> f32 {
    x * x
}

#[device]
fn norm(x: f32, y: f32) -> f32 {
    (square(x) + y * y).sqrt()
}

fn main() {}
