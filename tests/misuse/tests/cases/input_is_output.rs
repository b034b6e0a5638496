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

fn in_place(stream: &Stream, mut x: Buffer<f32>) {
    let _ = launch!(stream, Scale, Grid::auto(), (2.0, &x, &mut x));
}

fn main() {}
