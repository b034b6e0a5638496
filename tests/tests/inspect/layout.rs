//! One layout serves the C++ and the interpreter.

use isokern::Result;
use isokern::prelude::*;

use crate::{cpp, ir};

/// The field without bits moves the one after it.
#[derive(Clone, Copy, Data)]
#[repr(C)]
struct Gap {
    first: u8,
    aligned: [u64; 0],
    second: u8,
}

struct Swap;

#[kernel]
impl Kernel for Swap {
    fn thread(t: Thread, items: Out<Gap>) {
        for (_, item) in t.own(items) {
            *item = Gap { first: item.second, aligned: item.aligned, second: item.first };
        }
    }
}

#[test]
fn a_gap_that_the_host_leaves_is_kept() -> Result<()> {
    assert!(
        ir(&entry!(Swap)).contains("size 16, align 8 { first: u8 @0, aligned: [u64; 0] @8, second: u8 @8 }")
    );
    assert!(cpp(&entry!(Swap)).contains("{ u8 f0; alignas(8) u8 f2; }"));
    for device in [Device::open("check")?, Device::from_env()?] {
        let stream = device.stream()?;
        let mut items = device.upload(&[1, 3].map(|first| Gap { first, aligned: [], second: first + 1 }))?;
        launch!(stream, Swap, Grid::auto(), (&mut items))?;
        let swapped: Vec<_> = stream.download(&items)?.iter().map(|item| [item.first, item.second]).collect();
        assert_eq!(swapped, [[2, 1], [4, 3]]);
    }
    Ok(())
}
