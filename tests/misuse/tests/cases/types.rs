use isokern::prelude::*;

#[device]
fn wide_literal(x: u64) -> u64 {
    x + 1u128 as u64
}

#[device]
fn wide_cast(x: u64) -> u64 {
    (x as u128 >> 1) as u64
}

#[device]
fn dynamic(f: &dyn Fn(u32) -> u32) -> u32 {
    f(1)
}

#[device]
fn nested(n: u32) -> Option<impl Iterator<Item = u32>> {
    Some(0..n)
}

fn main() {}
