//! A track's energy loss, as a truncated mean of its charges per length.
//!
//! One block takes one track. Each sample finds its rank by counting the lower ones, which has no branch to mispredict
//! and no wait for another thread. The sum is taken in the order of the ranks.

use std::cell::Cell;

use isokern::prelude::*;

use super::output::Fitted;
use crate::detector::MAX_ROWS;
use crate::hits::{NONE, prefetch_ahead};
use crate::settings::TrackSettings;
use crate::tracklet::by_row;

/// The key of a row without a sample.
const NO_SAMPLE: i32 = i32::MAX;
/// Keys are compared in whole groups of this many, which suits vector code.
const GROUP: usize = 16;
const _: () = assert!(MAX_ROWS.is_multiple_of(GROUP));

#[derive(Shared)]
pub struct Samples {
    /// A sample's bits, which are in its order, with the last byte replaced by its place, so that no two are equal.
    keys: [Cell<i32>; MAX_ROWS],
    ranked: [Cell<f32>; MAX_ROWS],
}

pub struct EnergyLoss;

#[kernel]
impl Kernel for EnergyLoss {
    type Shared = Samples;
    const BLOCK: BlockSize = BlockSize::preferred(64);

    /// `count[0]` is the number of tracks. A negative charge stands for none. `ways` is as the fit left it.
    fn thread(
        t: Thread<Self::Shared>,
        cuts: &TrackSettings,
        count: &[u32],
        paths: &[u32],
        charges: &[f32],
        ways: &[u32],
        tracks: &[Scatter<Fitted>],
    ) {
        for index in t.block_items(count[0] as usize) {
            let track = tracks[index].get();
            let path = &by_row(paths, track.tracklet as usize)
                [track.position.row as usize..=track.outer.row as usize];
            let dedx = truncated_mean(t, path.len(), cuts, |row| {
                let hit = path[row];
                prefetch_ahead(charges, hit);
                prefetch_ahead(ways, hit);
                if hit == NONE {
                    -1.0
                } else {
                    charges[hit as usize] / f32::from_bits(ways[hit as usize]).sqrt()
                }
            });
            if t.thread_index() == 0 {
                // Kept from above, the track would take most of each thread's registers.
                tracks[index].set(Fitted { dedx, ..tracks[index].get() });
            }
        }
    }
}

/// The first thread gets that of the samples that are not negative, or a negative number if there are none.
#[device]
fn truncated_mean(
    t: Thread<Samples>,
    len: usize,
    cuts: &TrackSettings,
    sample: impl Fn(usize) -> f32,
) -> f32 {
    let keys = &t.shared().keys[..len.div_ceil(GROUP) * GROUP];
    let (ranked, mut count) = (&t.shared().ranked, 0u32);
    for place in t.block_stride(keys.len()) {
        let value = if place < len { sample(place) } else { -1.0 };
        keys[place].set(if value >= 0.0 {
            (value.abs().to_bits() & !0xff | place as u32) as i32
        } else {
            NO_SAMPLE
        });
        count += (value >= 0.0) as u32;
    }
    let count = t.block_reduce(count, |a, b| a + b) as usize;
    for place in t.block_stride(len) {
        let (own, mut rank) = (keys[place].get(), 0u32);
        for other in keys {
            rank += (other.get() < own) as u32;
        }
        if own != NO_SAMPLE {
            ranked[rank as usize].set(f32::from_bits(own as u32 & !0xff));
        }
    }
    t.sync();
    if count == 0 || t.thread_index() > 0 {
        return -1.0;
    }
    let first = (cuts.dedx_skip_low * count as f32) as usize;
    let end = count - (cuts.dedx_skip_high * count as f32) as usize;
    ranked[first..end].iter().map(|value| value.get()).sum::<f32>() / (end - first) as f32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Geometry, Settings};

    struct Mean;

    #[kernel]
    impl Kernel for Mean {
        type Shared = Samples;

        fn thread(t: Thread<Self::Shared>, cuts: &TrackSettings, samples: &[f32], mean: &[Scatter<f32>]) {
            let found = truncated_mean(t, samples.len(), cuts, |place| samples[place]);
            if t.thread_index() == 0 {
                mean[0].set(found);
            }
        }
    }

    #[test]
    fn the_mean_is_that_of_the_sorted_samples_between_the_cuts() {
        let (device, cuts) = (Device::from_env().unwrap(), Settings::new(&Geometry::run3()).tracks);
        let (stream, samples) = (device.stream().unwrap(), prop::collection::vec(-3..40i8, 1..=MAX_ROWS));
        proptest!(isokern_testkit::config(), |(samples in samples, threads in 1..70usize)| {
            let mut sorted: Vec<_> = samples.iter().filter(|&&it| it >= 0).map(|&it| f32::from(it)).collect();
            sorted.sort_by(f32::total_cmp);
            let kept = &sorted[sorted.len() * 2 / 128..sorted.len() - sorted.len() * 51 / 128];
            let expected = if kept.is_empty() { -1.0 } else { kept.iter().sum::<f32>() / kept.len() as f32 };

            let samples = device.upload(&Vec::from_iter(samples.into_iter().map(f32::from)))?;
            let mut mean = device.zeros(1)?;
            launch!(stream, Mean, Grid::blocks(1).with_block(threads), (&cuts, &samples, &mut mean))?;
            prop_assert_eq!(stream.download(&mean)?, [expected]);
        });
    }
}
