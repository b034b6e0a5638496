use isokern::prelude::*;

struct Tally;

#[kernel]
impl Kernel for Tally {
    fn thread(_t: Thread, _sums: &[Atomic<f32>]) {}
}

struct Indexes;

#[kernel]
impl Kernel for Indexes {
    fn thread(t: Thread, mut out: Out<f32>) {
        out[t.global_index()] = 1.0;
    }
}

#[device]
fn of_another_crate(x: u32) -> u32 {
    x + std::process::id()
}

#[device]
fn type_of_another_crate(x: u32) -> u32 {
    std::num::Saturating(x).0
}

#[device]
fn missing_from_the_library(x: &[u32]) -> bool {
    x.element_offset(&x[0]).is_some()
}

fn main() {}

#[device]
fn missing_from_iterators(n: u32) -> usize {
    (0..n).map(|x| x * x).size_hint().0
}
