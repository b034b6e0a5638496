use isokern::prelude::*;

#[device]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

struct Tree;

#[device]
impl Tree {
    fn depth(&self, n: u32) -> u32 {
        if n == 0 { 0 } else { 1 + self.depth(n / 2) }
    }
}

fn main() {}
