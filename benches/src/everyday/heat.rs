//! One step of the heat equation.

#[allow(dead_code, reason = "it has its own `main`")]
#[path = "../../../crates/isokern/examples/heat.rs"]
mod example;

use anyhow::Result;
use isokern::Shaped;
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_CUDA, SHARE, single};
use crate::contest::Contest;
use crate::data::{fraction, random};
use crate::results::Row;
use crate::sides::{Instructions, Memory, Ours, Steps, on_cuda, on_rayon};
use example::{RATE, diffuse};

#[inline(always)]
fn plane(old: &[f32], new: &mut [f32], z: usize, [_, rows, columns]: [usize; 3]) {
    for y in 1..rows - 1 {
        let len = columns - 2;
        let line = |z: usize, y: usize, x: usize| &old[(z * rows + y) * columns + x..][..len];
        let (centre, west, east) = (line(z, y, 1), line(z, y, 0), line(z, y, 2));
        let (south, north) = (line(z, y - 1, 1), line(z, y + 1, 1));
        let (below, above) = (line(z - 1, y, 1), line(z + 1, y, 1));
        let new = &mut new[y * columns + 1..][..len];
        for x in 0..len {
            let around = (west[x] + east[x]) + (south[x] + north[x]) + (below[x] + above[x]);
            new[x] = centre[x] + RATE * (around - 6.0 * centre[x]);
        }
    }
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let shape @ [planes, rows, columns] = std::hint::black_box([128, 512, 512]);
    let field = random(planes * rows * columns, 1, |[bits]| fraction(bits));
    let old = Shaped::new(device.upload(&field)?, shape)?;
    let ours = Ours::new(device, field.len(), |stream, new| {
        launch!(stream, diffuse, Grid::auto(), (&old, &mut Shaped::new(new.view_mut(), shape)?)).map(drop)
    })?;
    let by_hand = |set: Instructions, new: &mut [f32]| {
        new.par_chunks_mut(rows * columns).enumerate().take(planes - 1).skip(1).for_each(|(z, new)| {
            set.run(
                #[inline(always)]
                || plane(&field, new, z, shape),
            );
        });
    };
    let peer = if device.info().is_gpu {
        on_cuda(device, OF_CUDA, 4 * field.len(), |gpu| {
            let old = gpu.upload(&field)?;
            Ok(move |gpu: &Steps, new: &Memory| {
                let arguments = [old.at(), new.at(), rows as u64, columns as u64, single(RATE)];
                // SAFETY: both fields have this shape.
                unsafe { gpu.launch("heat", [rows - 2, planes - 2], &arguments) }
            })
        })?
    } else {
        on_rayon(SHARE, field.len(), by_hand)
    };
    Contest::new(device, "heat, 128 × 512 × 512")
        .amount(8.0 * field.len() as f64, "GB/s")
        .run(ours, vec![peer])
}
