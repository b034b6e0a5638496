//! The kit holds a kernel to what its `BLOCK` says about shapes, and to nothing more.

use isokern::prelude::*;
use isokern_testkit::{Mismatch, same_everywhere};

const NOTHING: u32 = 0;
const ANY_SIZE: u32 = 1;
const ANY_WARP: u32 = 2;
const ANY_COUNT: u32 = 3;

const OVER_BLOCK: u32 = 0;
const OVER_WARP: u32 = 1;
const OVER_GRID: u32 = 2;

/// The float sum that the first thread gets, which depends on one part of the shape.
struct Sum<const OVER: u32, const WORD: u32>;

#[kernel]
impl<const OVER: u32, const WORD: u32> Kernel for Sum<OVER, WORD> {
    const BLOCK: BlockSize = match WORD {
        ANY_SIZE => BlockSize::preferred(256),
        ANY_WARP => BlockSize::DEFAULT.any_warp_size(),
        ANY_COUNT => BlockSize::DEFAULT.any_block_count(),
        _ => BlockSize::DEFAULT,
    };

    fn thread(t: Thread, terms: &[f32], sum: &[Scatter<f32>]) {
        if t.block_index() != 0 {
            return;
        }
        let add = |a: f32, b: f32| a + b;
        let term = |i: usize| terms[i];
        let total = match OVER {
            OVER_BLOCK => t.block_reduce(t.block_stride(terms.len()).map(term).sum::<f32>(), add),
            OVER_WARP => {
                t.warp_reduce((t.lane()..terms.len()).step_by(t.warp_size()).map(term).sum::<f32>(), add)
            }
            _ => t.stride(terms.len()).map(term).sum::<f32>(),
        };
        if t.thread_index() == 0 {
            sum[0].set(total);
        }
    }
}

fn compare<const OVER: u32, const WORD: u32>() -> Result<(), Mismatch> {
    let terms = Vec::from_iter((1..3000u16).map(|i| 1.0 / f32::from(i)));
    let agreed = same_everywhere(|device| {
        let stream = device.stream()?;
        let mut sum = device.zeros::<f32>(1)?;
        launch!(stream, Sum::<OVER, WORD>, Grid::auto(), (&device.upload(&terms)?, &mut sum))?;
        Ok(stream.download(&sum)?)
    });
    agreed.map(drop)
}

#[test]
fn float_sums_that_declare_nothing_agree() -> Result<(), Mismatch> {
    compare::<OVER_BLOCK, NOTHING>()?;
    compare::<OVER_WARP, NOTHING>()?;
    compare::<OVER_GRID, NOTHING>()
}

#[test]
fn a_true_word_passes() -> Result<(), Mismatch> {
    compare::<OVER_BLOCK, ANY_WARP>()?;
    compare::<OVER_WARP, ANY_COUNT>()
}

#[test]
fn a_false_word_is_found_out() {
    let outcomes = [
        compare::<OVER_BLOCK, ANY_SIZE>(),
        compare::<OVER_WARP, ANY_SIZE>(),
        compare::<OVER_GRID, ANY_SIZE>(),
        compare::<OVER_WARP, ANY_WARP>(),
        compare::<OVER_GRID, ANY_COUNT>(),
    ];
    for outcome in outcomes {
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with("output[0] is "), "{message}");
    }
}
