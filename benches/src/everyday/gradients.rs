//! Steps of conjugate gradients. Each side allocates its vectors for each solution.

#[allow(dead_code, reason = "it has its own `main`")]
#[path = "../../../crates/isokern/examples/conjugate_gradients.rs"]
mod example;

use anyhow::Result;
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_CUDA, SHARE, contest};
use crate::contest::Peer;
use crate::data::{fraction, random};
use crate::results::Row;
use crate::sides::{Instructions, Memory, Ours, Steps, on_cuda, on_rayon};
use example::{SparseArgs, laplacian, solve};

type Matrix = (Vec<u32>, Vec<u32>, Vec<f64>);

const PIECE: usize = 4096;

fn dot(x: &[f64], y: &[f64]) -> f64 {
    let piece = |(x, y): (&[f64], &[f64])| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
    x.par_chunks(PIECE).zip(y.par_chunks(PIECE)).map(piece).sum()
}

/// y = a x + b y
fn combine(a: f64, x: &[f64], b: f64, y: &mut [f64]) {
    let pieces = y.par_chunks_mut(PIECE).zip(x.par_chunks(PIECE));
    pieces.for_each(|(y, x)| y.iter_mut().zip(x).for_each(|(y, x)| *y = a * x + b * *y));
}

fn with_rayon((starts, columns, values): &Matrix, wanted: &[f64], steps: usize, x: &mut [f64]) {
    let (mut direction, mut product) = (vec![0.0; x.len()], vec![0.0; x.len()]);
    let mut residual = wanted.to_vec();
    x.fill(0.0);
    let (mut error, mut beta) = (dot(&residual, &residual), 0.0);
    for _ in 0..steps {
        combine(1.0, &residual, beta, &mut direction);
        product.par_iter_mut().enumerate().with_min_len(PIECE).for_each(|(row, product)| {
            let entries = starts[row] as usize..starts[row + 1] as usize;
            *product = entries.map(|at| values[at] * direction[columns[at] as usize]).sum();
        });
        let alpha = error / dot(&direction, &product);
        combine(alpha, &direction, 1.0, x);
        combine(-alpha, &product, 1.0, &mut residual);
        let before = std::mem::replace(&mut error, dot(&residual, &residual));
        beta = error / before;
    }
}

fn with_cuda(device: &Device, matrix: &Matrix, wanted: &[f64], steps: usize) -> Result<Peer<'static>> {
    let (len, resident) = (wanted.len(), 8 * device.info().processors);
    on_cuda(device, OF_CUDA, 8 * len, |gpu| {
        let (starts, columns, values) =
            (gpu.upload(&matrix.0)?, gpu.upload(&matrix.1)?, gpu.upload(&matrix.2)?);
        let (wanted, total) = (gpu.upload(wanted)?, gpu.zeros::<f64>(1)?);
        Ok(move |gpu: &Steps, x: &Memory| {
            // SAFETY: every vector has `len` elements, a multiple of 256, and the matrix has as many rows.
            let launch =
                |name, blocks, arguments: &[u64]| unsafe { gpu.launch(name, [blocks, 1], arguments) };
            let combine =
                |a: f64, x, b: f64, y| launch("combine", len / 256, &[a.to_bits(), x, b.to_bits(), y]);
            let dot = |x, y| -> Result<f64> {
                gpu.clear(&total)?;
                launch("dot", resident, &[x, y, total.at(), len as u64])?;
                Ok(bytemuck::pod_read_unaligned(&gpu.download(&total)?))
            };
            let vectors = [gpu.zeros::<f64>(len)?, gpu.zeros::<f64>(len)?, gpu.zeros::<f64>(len)?];
            let [residual, direction, product] = vectors.each_ref().map(|vector| vector.at());
            gpu.clear(x)?;
            combine(1.0, wanted.at(), 0.0, residual)?;
            let (mut error, mut beta) = (dot(residual, residual)?, 0.0);
            for _ in 0..steps {
                combine(1.0, residual, beta, direction)?;
                launch("multiply", len / 256, &[starts.at(), columns.at(), values.at(), direction, product])?;
                let alpha = error / dot(direction, product)?;
                combine(alpha, direction, 1.0, x.at())?;
                combine(-alpha, product, 1.0, residual)?;
                let before = std::mem::replace(&mut error, dot(residual, residual)?);
                beta = error / before;
            }
            Ok(())
        })
    })
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let (side, steps) = if device.info().is_gpu { (2048, 100) } else { (2048, 20) };
    let matrix = laplacian(side);
    let wanted = random((side * side) as usize, 1, |[bits]| f64::from(fraction(bits)));
    let (starts, columns) = (device.upload(&matrix.0)?, device.upload(&matrix.1)?);
    let (values, on_device) = (device.upload(&matrix.2)?, device.upload(&wanted)?);
    let ours = Ours::new(device, wanted.len(), |stream, x| {
        *x = solve(
            stream,
            SparseArgs { starts: &starts, columns: &columns, values: &values },
            &on_device,
            steps,
        )?;
        Ok(())
    })?;
    let by_hand = |_: Instructions, x: &mut [f64]| with_rayon(&matrix, &wanted, steps, x);
    let peer = match device.info().is_gpu {
        true => with_cuda(device, &matrix, &wanted, steps)?,
        false => on_rayon(SHARE, wanted.len(), by_hand),
    };
    contest(device, &format!("gradients, {steps} steps on {side}²"))
        .roughly::<f64>(1e-6)
        .run(ours, vec![peer])
}
