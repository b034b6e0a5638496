//! Photon transport into a grid.

#[allow(dead_code, reason = "it has its own `main`")]
#[path = "../../../crates/isokern/examples/photons.rs"]
mod example;

use anyhow::Result;
use isokern::prelude::*;
use isokern::{Random, TallyBuffer};

use super::{OF_CUDA, SHARE, contest, single, with_private_sums};
use crate::results::Row;
use crate::sides::{Instructions, Memory, Ours, Steps, on_cuda, on_rayon};
use example::{ABSORBED, CELL_WIDTH, CELLS, SPENT, transport};

const SEED: u64 = 2026;
const BINS: usize = CELLS.pow(3);

/// With the standard library's maths.
#[inline(always)]
fn follow(photon: usize, dose: &mut [f32]) {
    let mut random = Random::new(SEED, photon as u64);
    let (mut position, mut heading, mut energy) = ([0.0f32; 3], [0.0, 0.0, 1.0], 1.0);
    while energy > 0.0 {
        let path = -(1.0 - random.uniform::<f32>()).ln();
        position = std::array::from_fn(|axis| position[axis] + path * heading[axis]);
        let [x, y, z] =
            position.map(|along| ((along / CELL_WIDTH + CELLS as f32 / 2.0) as usize).min(CELLS - 1));
        let left = if energy < SPENT { energy } else { ABSORBED * energy };
        dose[(z * CELLS + y) * CELLS + x] += left;
        energy -= left;
        let z = 2.0 * random.uniform::<f32>() - 1.0;
        let (sin, cos) = (std::f32::consts::TAU * random.uniform::<f32>()).sin_cos();
        let across = (1.0 - z * z).sqrt();
        heading = [across * cos, across * sin, z];
    }
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let bits = if device.info().is_gpu { 22 } else { 19 };
    let photons = 1usize << bits;
    let mut dose = TallyBuffer::new(device, BINS)?;
    let ours = Ours::new(device, BINS, |stream, rounded| {
        dose.clear(stream)?;
        launch!(stream, transport, Grid::auto(), (SEED, photons, &mut dose))?;
        dose.round_into(stream, rounded).map(drop)
    })?;
    let by_hand = |set: Instructions, dose: &mut [f32]| {
        with_private_sums(photons, dose, |share, dose| {
            set.run(
                #[inline(always)]
                || {
                    for photon in share {
                        follow(photon, dose);
                    }
                },
            );
        });
    };
    let peer = if device.info().is_gpu {
        on_cuda(device, OF_CUDA, 4 * BINS, |_| {
            Ok(move |gpu: &Steps, dose: &Memory| {
                gpu.clear(dose)?;
                let arguments =
                    [dose.at(), SEED, CELLS as u64, single(CELL_WIDTH), single(ABSORBED), single(SPENT)];
                // SAFETY: the dose has that many cells.
                unsafe { gpu.launch("photons", [photons / 256, 1], &arguments) }
            })
        })?
    } else {
        on_rayon(SHARE, BINS, by_hand)
    };
    // The peers' sums lose the smallest shares.
    contest(device, &format!("photons, 2^{bits}")).roughly::<f32>(0.02).run(ours, vec![peer])
}
