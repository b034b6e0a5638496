use isokern::prelude::*;

struct Pair(u32, u32);

#[device]
fn sum(x: u32) -> u32 {
    let pair = Pair(x, 1);
    pair.0 + pair.1
}

fn main() {}
