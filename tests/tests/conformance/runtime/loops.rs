//! The loops that get code of their own: unrolled ones, and those over slices or a thread's share.

use isokern::prelude::*;
use isokern::{Language, Result};

use super::{stream, upload, zeros};

#[derive(Clone, Copy, Data)]
#[repr(C, align(16))]
struct Four([u32; 4]);

struct Digest;

#[kernel]
impl Kernel for Digest {
    fn thread(t: Thread, items: &[Four], digests: Out<u32>) {
        let (mut digest, mut calls, mut share) = (0, 0, t.stride(items.len()));
        // A share that has been started, or left early, goes on from there.
        for i in &mut share {
            if i >= 6 {
                break;
            }
        }
        let counted = share.map(|i| &items[i]).map(|item| {
            calls += 1;
            item.0
        });
        #[unroll(3)]
        'items: for four in counted {
            #[unroll]
            #[allow(clippy::needless_range_loop, reason = "only a range is sure to be unrolled")]
            for k in 0..4 {
                match four[k] % 11 {
                    0 => continue 'items,
                    1 => continue,
                    _ => digest = 31 * digest + four[k],
                }
            }
        }
        for (_, own) in t.own(digests) {
            *own = digest ^ calls << 24;
        }
    }
}

#[test]
fn unrolled_loops_over_mapped_shares_visit_each_item_once() -> Result<()> {
    for len in [0, 8, 13, 47] {
        let (stream, mut digests) = (stream(), zeros(3));
        let four = |i: u32| [0, 1, 2, 3].map(|k| 4 * i + k);
        launch!(
            stream,
            Digest,
            Grid::blocks(1).with_block(3),
            (&upload((0..len).map(four).map(Four)), &mut digests)
        )?;
        let expected = |thread: u32| {
            let share = (9 + thread..len).step_by(3);
            let used = share.clone().flat_map(|i| four(i).into_iter().take_while(|x| x % 11 != 0));
            let digest =
                used.filter(|x| x % 11 != 1).fold(0u32, |sum, x| sum.wrapping_mul(31).wrapping_add(x));
            digest ^ (share.count() as u32) << 24
        };
        assert_eq!(stream.download(&digests)?, [0, 1, 2].map(expected), "{len}");
    }
    Ok(())
}

#[test]
fn unrolling_reaches_the_compiler() -> Result<()> {
    let source = isokern::source(&entry!(Digest), Language::Cuda)?;
    // The kernel's own code starts at its first `#line` mark.
    let (_prelude, code) = source.split_once("#line").expect("source that is read has marks");
    let pragmas: Vec<_> = code.lines().map(str::trim).filter(|line| line.starts_with("#pragma")).collect();
    assert_eq!(pragmas, ["#pragma unroll 3", "#pragma unroll"]);
    Ok(())
}

struct Weigh;

#[kernel]
impl Kernel for Weigh {
    fn thread(_: Thread, a: &[u32], b: &[u32], sum: &[Scatter<u32>]) {
        sum[0].set(a.iter().zip(b).enumerate().map(|(i, (a, b))| i as u32 * a * b).sum());
    }
}

#[test]
fn a_loop_over_slices_needs_no_option() -> Result<()> {
    let (stream, mut sum) = (stream(), zeros(1));
    launch!(stream, Weigh, Grid::blocks(1).with_block(1), (&upload(1..5), &upload(5..8), &mut sum))?;
    assert_eq!(stream.download(&sum)?, [2 * 6 + 2 * 3 * 7]);
    assert!(!isokern::source(&entry!(Weigh), Language::Cuda)?.contains("Option"));
    Ok(())
}
