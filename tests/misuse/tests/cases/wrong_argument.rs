use isokern::prelude::*;

struct Scale;

#[kernel]
impl Kernel for Scale {
    fn thread(t: Thread, factor: f32, x: &[f32], y: Out<f32>) {
        for (i, y) in t.own(y) {
            *y = factor * x[i];
        }
    }
}

fn wrong_element(stream: &Stream, x: &Buffer<u32>, y: &mut Buffer<f32>) {
    let _ = launch!(stream, Scale, Grid::auto(), (2.0, x, y));
}

fn output_is_not_mutable(stream: &Stream, x: &Buffer<f32>, y: &Buffer<f32>) {
    let _ = launch!(stream, Scale, Grid::auto(), (2.0, x, y));
}

fn one_is_missing(stream: &Stream, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    let _ = launch!(stream, Scale, Grid::auto(), (x, y));
}

fn no_such_entry_point(stream: &Stream, x: &Buffer<f32>, y: &mut Buffer<f32>) {
    let _ = launch!(stream, Scale[1], Grid::auto(), (2.0, x, y));
}

fn main() {}
