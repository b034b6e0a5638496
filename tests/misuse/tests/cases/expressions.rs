use isokern::prelude::*;

#[device]
fn prints(x: u32) {
    dbg!(x);
}

#[device]
fn has_text() -> usize {
    "text".len()
}

#[device]
fn has_a_character() -> u32 {
    'a' as u32
}

#[device]
fn is_unchecked(x: &[u32]) -> u32 {
    unsafe { *x.get_unchecked(0) }
}

#[device]
fn has_a_pointer(x: u32) {
    let _ = &raw const x;
}

#[device]
fn is_conditional(mut x: u32) -> u32 {
    #[cfg(unix)]
    let step = 1;
    x += 1;
    x
}

macro_rules! double {
    ($x:expr) => {
        2 * $x
    };
}

#[device]
fn has_a_macro(x: u32) -> u32 {
    double!(x)
}

#[device]
async fn waits() {}

#[device]
fn unrolls_nothing() {
    #[unroll(0)]
    for _ in 0..4 {}
}

fn main() {}
