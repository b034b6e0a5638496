//! Layer normalisation and softmax of rows of `bf16`.

#[allow(dead_code, reason = "it has its own `main`")]
#[path = "../../../crates/isokern/examples/softmax.rs"]
mod example;

use anyhow::Result;
use half::bf16;
use isokern::Shaped;
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_CUDA, SHARE, contest, single};
use crate::data::{fraction, random};
use crate::results::Row;
use crate::sides::{Instructions, Memory, Ours, Steps, on_cuda, on_rayon};
use example::{EPSILON, layer_norm, softmax};

const COLUMNS: usize = 4096;

#[inline(always)]
fn row(input: &[bf16], output: &mut [bf16]) {
    let values = input.iter().map(|value| value.to_f32());
    let mean = values.clone().sum::<f32>() / input.len() as f32;
    let variance = values.clone().map(|value| (value - mean).powi(2)).sum::<f32>() / input.len() as f32;
    let scale = (variance + EPSILON).sqrt().recip();
    output
        .iter_mut()
        .zip(values)
        .for_each(|(output, value)| *output = bf16::from_f32((value - mean) * scale));

    let peak = output.iter().fold(f32::NEG_INFINITY, |peak, value| peak.max(value.to_f32()));
    let scale = output.iter().map(|value| (value.to_f32() - peak).exp()).sum::<f32>().recip();
    output.iter_mut().for_each(|value| *value = bf16::from_f32((value.to_f32() - peak).exp() * scale));
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let rows = if device.info().is_gpu { 16384 } else { 2048 };
    let values = random(rows * COLUMNS, 1, |[bits]| bf16::from_f32(8.0 * fraction(bits)));
    let input = Shaped::new(device.upload(&values)?, [rows, COLUMNS])?;
    let mut normal = Shaped::zeros(device, input.shape())?;
    let ours = Ours::new(device, values.len(), |stream, shares| {
        let mut shares = Shaped::new(shares.view_mut(), input.shape())?;
        launch!(stream, layer_norm, Grid::auto(), (&input, &mut normal))?;
        launch!(stream, softmax, Grid::auto(), (&normal, &mut shares)).map(drop)
    })?;
    let by_hand = |set: Instructions, shares: &mut [bf16]| {
        shares.par_chunks_mut(COLUMNS).zip(values.par_chunks(COLUMNS)).for_each(|(output, input)| {
            set.run(
                #[inline(always)]
                || row(input, output),
            );
        });
    };
    let peer = if device.info().is_gpu {
        on_cuda(device, OF_CUDA, 2 * values.len(), |gpu| {
            let (input, normal) = (gpu.upload(&values)?, gpu.zeros::<bf16>(values.len())?);
            // SAFETY: each matrix has a row for each block.
            Ok(move |gpu: &Steps, shares: &Memory| unsafe {
                gpu.launch(
                    "layer_norm",
                    [rows, 1],
                    &[input.at(), normal.at(), COLUMNS as u64, single(EPSILON)],
                )?;
                gpu.launch("softmax", [rows, 1], &[normal.at(), shares.at(), COLUMNS as u64])
            })
        })?
    } else {
        on_rayon(SHARE, values.len(), by_hand)
    };
    contest(device, &format!("softmax, {rows} × {COLUMNS}")).roughly::<bf16>(1e-3).run(ours, vec![peer])
}
