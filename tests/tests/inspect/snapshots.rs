//! The whole output for a few small kernels. After a change that is meant to alter it, run these tests with
//! `INSTA_UPDATE=always`, and read the difference.

use isokern::prelude::*;

use crate::{cpp, ir};

macro_rules! snapshots {
    ($($test:ident: $kernel:ty;)*) => {$(
        #[test]
        fn $test() {
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(concat!(stringify!($test), ".ir"), ir(&entry!($kernel)));
                insta::assert_snapshot!(concat!(stringify!($test), ".cpp"), cpp(&entry!($kernel)));
            });
        }
    )*};
}

snapshots! {
    arithmetic: Arithmetic;
    loops: Loops;
    records: Records;
    block: Count;
    own: Scale;
}

struct Arithmetic;

#[kernel]
impl Kernel for Arithmetic {
    fn thread(_: Thread, x: f32, n: i32, result: &[Scatter<i16>]) {
        result[0].set((x.sqrt() as i32 / n) as i16 + 1);
    }
}

struct Loops;

#[kernel]
impl Kernel for Loops {
    fn thread(_: Thread, n: u32, result: &[Scatter<u32>]) {
        let mut sum = 0;
        #[unroll(2)]
        for i in 0..n {
            sum += i;
        }
        while sum > 100 {
            sum >>= 1;
        }
        result[0].set(sum);
    }
}

#[derive(Clone, Copy, Data)]
#[repr(C)]
struct Hit {
    layer: u8,
    charge: f64,
}

const GAINS: [f64; 2] = [0.5, 2.0];

#[device]
fn gain(layer: u8) -> Option<f64> {
    if layer < 2 { Some(GAINS[layer as usize]) } else { None }
}

struct Records;

#[kernel]
impl Kernel for Records {
    fn thread(_: Thread, hit: &Hit, result: &[Scatter<f64>]) {
        if let Some(gain) = gain(hit.layer) {
            result[0].set(gain * hit.charge);
        }
    }
}

struct Count;

#[kernel]
impl Kernel for Count {
    type Shared = Atomic<u32>;

    fn thread(t: Thread<Self::Shared>, total: &[Atomic<u32>]) {
        t.shared().set(1);
        t.sync();
        total[0].add(t.shared().get());
    }
}

struct Scale;

#[kernel]
impl Kernel for Scale {
    fn thread(t: Thread, a: f32, x: &[f32], y: Out<f32>) {
        for (i, y) in t.own(y) {
            *y = a * x[i];
        }
    }
}
