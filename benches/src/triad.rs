//! `a + 0.4 * b`, which is limited by memory.

use anyhow::Result;
use cudarc::driver::LaunchConfig;
use isokern::prelude::*;
use rayon::prelude::*;

use crate::cuda::Cuda;
use crate::{Contender, Contest, Ours, Rayon, inputs, with_best_instructions};

const LEN: usize = 1 << 25;

pub struct Triad;

#[kernel]
impl Kernel for Triad {
    fn thread(t: Thread, a: &[f64], b: &[f64], output: Out<f64>) {
        for (i, output) in t.own(output) {
            *output = a[i] + 0.4 * b[i];
        }
    }
}

const PEER: &str = r#"
extern "C" __global__ void peer(const double* __restrict__ a, const double* __restrict__ b, double* __restrict__ output, unsigned len) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < len) output[i] = a[i] + 0.4 * b[i];
}"#;

with_best_instructions! {
    fn piece(a: &[f64], b: &[f64], output: &mut [f64]) {
        for ((output, a), b) in output.iter_mut().zip(a).zip(b) {
            *output = a + 0.4 * b;
        }
    }
}

fn on_rayon(a: &[f64], b: &[f64], output: &mut [f64]) {
    const PIECE: usize = 1 << 16;
    let pieces = output.par_chunks_mut(PIECE).zip(a.par_chunks(PIECE)).zip(b.par_chunks(PIECE));
    pieces.for_each(|((output, a), b)| piece(a, b, output));
}

pub fn contest(device: &Device) -> Result<Contest> {
    let inputs = [1, 2].map(|seed| inputs(LEN, seed).collect::<Vec<_>>());
    let (a, b, mut output) = (device.upload(&inputs[0])?, device.upload(&inputs[1])?, device.zeros(LEN)?);
    let grid = if device.info().is_gpu { Grid::items(LEN) } else { Grid::auto() };
    let ours =
        Ours { stream: device.stream()?, launch: prepare!(Triad, grid, (&a, &b, &mut output)), output };
    let peer: Box<dyn Contender> = if device.info().is_gpu {
        let config =
            LaunchConfig { grid_dim: (LEN as u32 / 256, 1, 1), block_dim: (256, 1, 1), shared_mem_bytes: 0 };
        Box::new(Cuda::new(device, PEER, &inputs, LEN, config)?)
    } else {
        Box::new(Rayon { inputs, output: vec![0.0; LEN], work: on_rayon })
    };
    let work = (3.0 * 8.0 * LEN as f64 / 1e9, "GB/s");
    Ok(Contest { name: "triad, 2^25 doubles".into(), work, sides: [Box::new(ours), peer] })
}
