use isokern::prelude::*;

#[device]
fn with_macro(n: usize) -> usize {
    vec![0; n].len()
}

#[device]
fn with_constructor(x: u32) -> u32 {
    *Box::new(x)
}

#[device]
fn with_collect(n: u32) -> usize {
    let squares: Vec<u32> = (0..n).map(|x| x * x).collect();
    squares.len()
}

fn main() {}
