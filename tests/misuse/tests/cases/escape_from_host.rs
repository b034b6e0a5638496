//! A view cannot outlive its buffer, nor be used while another writes.

use isokern::prelude::*;

fn dropped(device: &Device) -> View<'static, u32> {
    let buffer = device.zeros::<u32>(4).unwrap();
    buffer.view()
}

fn overlapping(stream: &Stream, buffer: &mut Buffer<u32>) {
    let read = buffer.view();
    stream.upload(&[1], &mut *buffer).unwrap();
    stream.download(read).unwrap();
}

#[derive(Clone, Copy, Data)]
struct Stored {
    table: &'static [u32; 4],
}

fn main() {}
