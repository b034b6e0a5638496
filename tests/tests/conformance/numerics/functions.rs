//! Kernels that are functions, marked modules and nested functions.

use isokern::Result;
use isokern::prelude::*;

use super::{stream, upload};

#[device]
mod geometry {
    use std::fmt;

    #[derive(Clone, Copy, PartialEq)]
    pub struct Square(pub u32);

    pub trait Area {
        fn area(&self) -> u32;
    }

    impl Area for Square {
        fn area(&self) -> u32 {
            inner::squared(self.0)
        }
    }

    impl fmt::Display for Square {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            write!(f, "a square of {}", self.0)
        }
    }

    #[host]
    pub fn name(square: Square) -> String {
        format!("{square}")
    }

    mod inner {
        pub fn squared(side: u32) -> u32 {
            side * side
        }
    }
}

#[kernel(block = BlockSize::exactly(2))]
fn areas<const EXTRA: u32>(b: Block<[Cell<u32>; 2]>, sides: &[Scatter<u32>]) {
    use geometry::{Area, Square};

    fn padded(side: u32, extra: u32) -> Square {
        Square(side + extra)
    }

    b.each_thread(|t| b.shared()[t.thread_index()].set(padded(sides[t.global_index()].get(), EXTRA).area()));
    b.each_thread(|t| sides[t.global_index()].set(b.shared()[1 - t.thread_index()].get()));
}

#[kernel(fast_maths)]
fn hasty(_: Thread) {}

#[test]
fn a_function_is_a_kernel_with_all_that_an_impl_declares() -> Result<()> {
    let (stream, mut sides) = (stream(), upload([2, (1 << 16) - 1]));
    launch!(stream, areas<1>, Grid::items(2), (&mut sides))?;
    assert_eq!(stream.download(&sides)?, [0, 9]);
    assert_eq!(geometry::name(geometry::Square(2)), "a square of 2");
    assert_eq!(entry!(areas<1>).name(), "areas<1>");
    assert!(entry!(hasty).has_fast_maths() && !entry!(areas<1>).has_fast_maths());
    Ok(())
}
