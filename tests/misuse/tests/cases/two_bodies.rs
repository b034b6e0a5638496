use isokern::prelude::*;

#[device]
#[on_gpu(2)]
fn differs() -> u32 {
    1
}

#[device]
#[builtin(Sqrt)]
fn root(x: f32) -> f32 {
    x
}

#[device]
fn caller() -> f32 {
    root(differs() as f32)
}

#[device]
fn excluded(x: u32) -> usize {
    [x, #[cfg(any())] x].len()
}

fn main() {}
