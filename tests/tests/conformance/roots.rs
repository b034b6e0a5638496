//! Square roots and reciprocals of floats are rounded correctly. Some GPUs get a sequence of isokern's own for them.

use isokern::Result;
use isokern::prelude::*;
use rayon::prelude::*;

use crate::device;

/// Floats with the same sign and exponent.
const BINADE: u32 = 1 << 23;
const RUN: u32 = 1 << 10;

/// A hash of both results for a run of bit patterns.
#[device]
fn digest(first: u32) -> u64 {
    let mut hash = 0u64;
    for offset in 0..RUN {
        let x = f32::from_bits(first + offset);
        let (root, reciprocal) = (x.sqrt(), 1.0 / x);
        let root = if root.is_nan() { 1 } else { root.to_bits() as u64 };
        let reciprocal = if reciprocal.is_nan() { 1 } else { reciprocal.to_bits() as u64 };
        hash = (hash.rotate_left(23) ^ root << 32 ^ reciprocal).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
    hash
}

#[kernel]
fn Digests(t: Thread, firsts: &[u32], digests: Out<u64>) {
    for (i, own) in t.own(digests) {
        *own = digest(firsts[i]);
    }
}

fn check_runs(firsts: &[u32]) -> Result<()> {
    let (stream, mut digests) = (device().stream()?, device().zeros(firsts.len())?);
    launch!(stream, Digests, Grid::auto(), (&device().upload(firsts)?, &mut digests))?;
    let found: Vec<u64> = stream.download(&digests)?;
    let wrong = firsts.par_iter().zip(found).find_first(|&(&first, found)| found != digest(first));
    assert_eq!(wrong.map(|(first, _)| format!("{first:#x}")), None, "the run from these bits differs");
    Ok(())
}

#[test]
fn both_ends_of_every_binade_have_the_hosts_bits() -> Result<()> {
    let starts = (0..=u32::MAX).step_by(BINADE as usize);
    check_runs(&Vec::from_iter(starts.flat_map(|start| [start, start + (BINADE - RUN)])))
}

#[test]
#[ignore = "needs a GPU"]
fn every_float_has_the_hosts_bits() -> Result<()> {
    check_runs(&Vec::from_iter((0..=u32::MAX).step_by(RUN as usize)))
}

/// A compiler may work out a constant's first estimate otherwise than the GPU would.
macro_rules! test_constants {
    ($($bits:literal)*) => {
        #[kernel]
        fn Constants(t: Thread, results: Out<[[f32; 2]; 12]>) {
            for (_, own) in t.own(results) {
                *own = [$([f32::from_bits($bits).sqrt(), 1.0 / f32::from_bits($bits)]),*];
            }
        }

        #[test]
        fn constants_have_the_hosts_bits() -> Result<()> {
            let (stream, mut results) = (device().stream()?, device().zeros(1)?);
            launch!(stream, Constants, Grid::auto(), (&mut results))?;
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
