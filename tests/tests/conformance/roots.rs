//! Square roots and reciprocals of floats are rounded correctly. Some GPUs get a sequence of isokern's own for them.

use isokern::Result;
use isokern::prelude::*;

use crate::device;

/// Floats with the same sign and exponent.
const BINADE: u32 = 1 << 23;

#[device]
fn is_same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// Counts the wrong results in each run of bit patterns. A double has so many more digits that rounding twice does no harm.
#[kernel]
fn count_wrong(t: Thread, firsts: &[u32], len: u32, counts: Out<u32>) {
    for (i, count) in t.own(counts) {
        for offset in 0..len {
            let x = f32::from_bits(firsts[i] + offset);
            *count += !is_same(x.sqrt(), (x as f64).sqrt() as f32) as u32;
            *count += !is_same(1.0 / x, (1.0 / x as f64) as f32) as u32;
        }
    }
}

fn check_runs(firsts: &[u32], len: u32) -> Result<()> {
    let (stream, mut counts) = (device().stream()?, device().zeros(firsts.len())?);
    launch!(stream, count_wrong, Grid::auto(), (&device().upload(firsts)?, len, &mut counts))?;
    for (first, count) in firsts.iter().zip(stream.download::<u32>(&counts)?) {
        assert_eq!(count, 0, "in the run from {first:#x}");
    }
    Ok(())
}

#[test]
fn at_both_ends_of_every_binade() -> Result<()> {
    let (starts, len) = ((0..=u32::MAX).step_by(BINADE as usize), 16);
    check_runs(&Vec::from_iter(starts.flat_map(|start| [start, start + (BINADE - len)])), len)
}

#[test]
#[ignore = "needs a GPU"]
fn of_every_float() -> Result<()> {
    let len = 1 << 14;
    check_runs(&Vec::from_iter((0..=u32::MAX).step_by(len as usize)), len)
}

/// A compiler may work out a constant's first estimate otherwise than the GPU would.
macro_rules! test_constants {
    ($($bits:literal)*) => {
        #[kernel]
        fn of_literals(t: Thread, results: Out<[[f32; 2]; 12]>) {
            for (_, own) in t.own(results) {
                *own = [$([f32::from_bits($bits).sqrt(), 1.0 / f32::from_bits($bits)]),*];
            }
        }

        #[test]
        fn of_constants() -> Result<()> {
            let (stream, mut results) = (device().stream()?, device().zeros(1)?);
            launch!(stream, of_literals, Grid::auto(), (&mut results))?;
            let expected = [$($bits),*].map(f32::from_bits).map(|x| [x.sqrt(), 1.0 / x]);
            assert_eq!(stream.download(&results)?, [expected]);
            Ok(())
        }
    };
}

test_constants!(
    0x3f7f_ffff 0x3fff_ffff 0x407f_ffff 0x3f80_0001 0x4000_0001 0x3fff_fffe
    0x4040_0000 0x0d7f_ffff 0x00ff_ffff 0x7dff_ffff 0x7f7f_ffff 0x007f_ffff
);
