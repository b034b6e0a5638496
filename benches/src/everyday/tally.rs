//! Floats added to random bins. Each side starts from zeros, and ends with `f32`s.

use anyhow::Result;
use isokern::prelude::*;
use isokern::{Tallies, TallyBuffer};

use super::{contest, with_private_sums};
use crate::data::{fraction, random};
use crate::results::{Row, Target};
use crate::sides::{Instructions, Memory, Ours, Steps, on_cuda, on_rayon};

const LEN: usize = 1 << 26;

#[kernel]
fn add_all(t: Thread, bins: &[u32], values: &[f32], sums: Tallies<f32>) {
    for at in t.stride(bins.len()) {
        sums.add(bins[at] as usize, values[at]);
    }
}

fn race(device: &Device, form: &str, mut sums: TallyBuffer<f32>) -> Result<Vec<Row>> {
    let count = sums.len();
    let bins = random(LEN, 1, |[bits]| (bits % count as u64) as u32);
    let values = random(LEN, 2, |[bits]| fraction(bits));
    let on_device = (device.upload(&bins)?, device.upload(&values)?);
    let ours = Ours::new(device, count, |stream, rounded| {
        sums.clear(stream)?;
        launch!(stream, add_all, Grid::auto(), (&on_device.0, &on_device.1, &mut sums))?;
        sums.round_into(stream, rounded).map(drop)
    })?;
    let by_hand = |_: Instructions, sums: &mut [f32]| {
        with_private_sums(LEN, sums, |share, sums| {
            share.for_each(|at| sums[bins[at] as usize] += values[at]);
        });
    };
    let peer = if device.info().is_gpu {
        on_cuda(device, Target::Times(1.2), 4 * count, |gpu| {
            let (bins, values) = (gpu.upload(&bins)?, gpu.upload(&values)?);
            Ok(move |gpu: &Steps, sums: &Memory| {
                gpu.clear(sums)?;
                // SAFETY: there is a thread for each value, and a sum for each bin.
                unsafe { gpu.launch("tally", [LEN / 256, 1], &[bins.at(), values.at(), sums.at()]) }
            })
        })?
    } else {
        on_rayon(0.5, count, by_hand)
    };
    contest(device, &format!("{form} tally, 2^{} bins", count.ilog2()))
        .roughly::<f32>(1e-3)
        .run(ours, vec![peer])
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for bits in [8, 16, 20] {
        rows.extend(race(device, "exact", TallyBuffer::new(device, 1 << bits)?)?);
    }
    rows.extend(race(device, "compact", TallyBuffer::compact(device, 1 << 24, 1e6)?)?);
    Ok(rows)
}
