use isokern::prelude::*;

#[device]
struct Point {
    x: u32,
    y: u32,
}

#[device]
fn to_a_struct(point: Point) -> u32 {
    let (x, y);
    Point { x, y } = point;
    x + y
}

#[device]
fn with_a_rest(values: [u32; 3]) -> u32 {
    let first;
    [first, ..] = values;
    first
}

fn main() {}
