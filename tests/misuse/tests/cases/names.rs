use isokern::prelude::*;

mod scale {}

#[device]
fn scale(x: u32) -> u32 {
    2 * x
}

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[device]
fn is_limit(x: u32) -> bool {
    match x {
        limit => true,
        _ => false,
    }
}

fn main() {}
