use isokern::prelude::*;

#[derive(Clone, Copy, Data)]
#[repr(u8, align(4))]
enum Padded {
    Off,
    On,
}

#[derive(Clone, Copy, Data)]
#[repr(align(128))]
struct Line(u32);

#[derive(Clone, Copy, Data)]
#[repr(C, packed)]
struct Packed(u8, u8);

fn main() {}
