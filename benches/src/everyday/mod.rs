//! The manual's examples, as they stand, beside what one would write by hand in CUDA C++ and with rayon.

pub mod forces;
pub mod gradients;
pub mod heat;
pub mod photons;
pub mod softmax;
pub mod tally;

use isokern::Device;
use rayon::prelude::*;

use crate::contest::Contest;
use crate::results::Target;

const SHARE: f64 = 0.95;
const OF_CUDA: Target = Target::Share(SHARE);

/// For work that takes a millisecond or more.
fn contest(device: &Device, work: &str) -> Contest {
    Contest { rounds: 7, times: if device.info().is_gpu { 4 } else { 1 }, ..Contest::new(device, work) }
}

/// A kernel's argument.
fn single(value: f32) -> u64 {
    value.to_bits().into()
}

/// Gives each of rayon's threads a share of `0..len` and float sums of its own, and adds those up.
fn with_private_sums(len: usize, sums: &mut [f32], add: impl Fn(std::ops::Range<usize>, &mut [f32]) + Sync) {
    let bins = sums.len();
    let parts = rayon::broadcast(|worker| {
        let [start, end] = [0, 1].map(|edge| (worker.index() + edge) * len / worker.num_threads());
        let mut own = vec![0.0; bins];
        add(start..end, &mut own);
        own
    });
    sums.par_iter_mut().enumerate().for_each(|(bin, sum)| *sum = parts.iter().map(|part| part[bin]).sum());
}
