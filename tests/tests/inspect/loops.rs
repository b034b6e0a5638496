//! Which loops are counted, and what they leave in their iterators.

use isokern::Result;
use isokern::prelude::*;

use crate::ir;

/// It has the name and the fields of the standard range, but counts down.
#[device]
struct Range {
    start: u32,
    end: u32,
}

#[device]
impl Iterator for Range {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        if self.end == self.start {
            return None;
        }
        self.end -= 1;
        Some(self.end)
    }
}

#[device]
fn digits<const CASE: u32>(n: u32) -> u32 {
    let mut digits = 0;
    if CASE == 0 {
        let mut range = 1..n;
        'outer: for _ in 0..2 {
            for i in &mut range {
                digits = 10 * digits + i;
                if i % 2 == 0 {
                    continue 'outer;
                }
            }
        }
        digits = 10 * digits + range.start;
    } else if CASE == 1 {
        #[allow(clippy::toplevel_ref_arg, reason = "the borrow of the item is what is tested")]
        for ref mut i in 1..n {
            *i += 1;
            digits = 10 * digits + *i;
        }
    } else if CASE == 2 {
        for (k, (i, j)) in (1..n).map(|i| 2 * i).zip(3..5).enumerate() {
            digits = 100 * digits + 10 * (i + k as u32) + j;
        }
    } else {
        for i in 250..u8::MAX {
            digits = 10 * digits + u32::from(i - 250);
        }
        for i in -2..n as i8 - 6 {
            digits = 10 * digits + (i + 3) as u32;
        }
    }
    digits
}

struct Counted;

#[kernel]
impl Kernel for Counted {
    fn thread(_: Thread, n: u32, results: &[Scatter<[u32; 4]>]) {
        results[0].set([digits::<0>(n), digits::<1>(n), digits::<2>(n), digits::<3>(n)]);
    }
}

struct LookAlike;

#[kernel]
impl Kernel for LookAlike {
    fn thread(_: Thread, n: u32, results: &[Scatter<u32>]) {
        let range = Range { start: 1, end: n };
        let mut digits = 0;
        for i in range {
            digits = 10 * digits + i;
        }
        results[0].set(digits);
    }
}

#[test]
fn a_counted_loop_keeps_its_iterator_up_to_date() -> Result<()> {
    let text = ir(&entry!(Counted));
    assert!(text.contains(": count ") && !text.contains(": loop"), "{text}");
    for device in [Device::open("check")?, Device::from_env()?] {
        let stream = device.stream()?;
        let mut results = device.zeros(1)?;
        launch!(stream, Counted, Grid::blocks(1).with_block(1), (6, &mut results))?;
        assert_eq!(stream.download(&results)?, [[12345, 23456, 2354, 123412]]);
    }
    Ok(())
}

#[test]
fn a_type_that_looks_like_a_range_is_not_counted() -> Result<()> {
    assert!(!ir(&entry!(LookAlike)).contains(": count "));
    let device = Device::open("check")?;
    let stream = device.stream()?;
    let mut results = device.zeros(1)?;
    launch!(stream, LookAlike, Grid::blocks(1).with_block(1), (4, &mut results))?;
    assert_eq!(stream.download(&results)?, [321]);
    Ok(())
}
