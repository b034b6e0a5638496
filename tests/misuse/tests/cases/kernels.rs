use isokern::prelude::*;

struct Writes;

#[kernel]
impl Kernel for Writes {
    fn thread(_t: Thread, y: &mut [f32]) {
        y[0] = 1.0;
    }
}

struct Shares;

#[kernel]
impl Kernel for Shares {
    type Shared = [f32; 4];
    fn thread(_t: Thread<Self::Shared>) {}
}

struct Misnamed;

#[kernel]
impl Kernel for Misnamed {
    fn run(_t: Thread) {}
}

#[derive(Clone, Copy, Data)]
struct Borrows {
    name: &'static str,
}

fn main() {}
