use isokern::prelude::*;

fn square(x: f32) -> f32 {
    x * x
}

#[device]
fn norm(x: f32, y: f32) -> f32 {
    (square(x) + y * y).sqrt()
}

fn main() {}

#[allow(non_snake_case)]
fn Cube(x: f32) -> f32 {
    x * x * x
}

#[device]
fn with_a_capital(x: f32) -> f32 {
    Cube(x)
}

#[device]
fn as_a_value(x: f32) -> f32 {
    let function = square;
    function(x)
}
