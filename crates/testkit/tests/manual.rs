//! The race that `docs/testing.md` finds, and its cure.

use isokern::prelude::*;
use isokern_testkit::{Mismatch, config, same_as, strategy};
use proptest::prelude::*;

struct Reverse;

#[kernel]
impl Kernel for Reverse {
    type Shared = [Cell<u32>; 64];

    fn thread(t: Thread<Self::Shared>, is_cured: bool, input: &[u32], output: &[Scatter<u32>]) {
        for tile in t.block_items(input.len().div_ceil(64)) {
            let (first, len) = (64 * tile, 64.min(input.len() - 64 * tile));
            for i in t.block_stride(len) {
                t.shared()[i].set(input[first + i]);
            }
            t.sync();
            for i in t.block_stride(len) {
                output[first + i].set(t.shared()[len - 1 - i].get());
            }
            if is_cured {
                t.sync();
            }
        }
    }
}

fn reverses(is_cured: bool, input: &[u32]) -> Result<(), Mismatch> {
    let reversed = input.chunks(64).flat_map(|tile| tile.iter().rev().copied()).collect();
    let agreed = same_as::<Vec<u32>>(reversed, |device| {
        let (stream, mut output) = (device.stream()?, device.alloc(input.len())?);
        launch!(stream, Reverse, Grid::auto(), (is_cured, &device.upload(input)?, &mut output))?;
        Ok(stream.download(&output)?)
    });
    agreed.map(drop)
}

#[test]
fn the_race_is_found_as_soon_as_a_block_has_a_second_tile() {
    assert!(reverses(false, &[0; 192]).is_ok());
    let report = reverses(false, &[0; 193]).unwrap_err().to_string();
    assert!(["race", "manual.rs:17", "manual.rs:21"].iter().all(|part| report.contains(part)), "{report}");
}

#[test]
fn a_second_barrier_cures_it() {
    proptest!(config(), |(input in strategy::buffers(any::<u32>()))| reverses(true, &input)?);
}
