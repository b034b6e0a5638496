//! The product of two square matrices. A block sums one tile of it through shared memory, and each thread keeps a
//! patch of that tile in registers.

#![allow(
    clippy::needless_range_loop,
    reason = "GPUs unroll loops over ranges, but not those over other iterators"
)]

use anyhow::Result;
use cudarc::driver::LaunchConfig;
use isokern::prelude::*;
use rayon::prelude::*;

use crate::cuda::Cuda;
use crate::{Contender, Contest, Ours, Rayon, inputs, with_best_instructions};

const SIDE: usize = 2048;
const TILE: usize = 128;
const PATCH: usize = 8;
/// The terms of each sum that one step adds.
const DEPTH: usize = 16;
/// The threads of a block along each side.
const THREADS: usize = TILE / PATCH;

type Run = [f32; PATCH];

#[derive(Shared)]
pub struct Stage {
    left: [[Cell<f32>; DEPTH]; TILE],
    right: [[Cell<Run>; THREADS]; DEPTH],
}

pub struct Product;

#[kernel]
impl Kernel for Product {
    type Shared = Stage;
    const BLOCK: BlockSize = BlockSize::exactly_xyz([THREADS, THREADS, 1]);

    fn block(block: Block<Self::Shared>, side: usize, a: &[f32], b: &[f32], output: &[Scatter<f32>]) {
        let (Stage { left, right }, [column, row, _]) = (block.shared(), block.block_xyz());
        let patch = block.local([[0.0f32; PATCH]; PATCH]);
        for step in 0..side / DEPTH {
            block.each_thread(|t| {
                let [x, y, _] = t.thread_xyz();
                let (line, first) = (t.thread_index() / 2, t.thread_index() % 2 * PATCH);
                let run = run_at(a, (row * TILE + line) * side + step * DEPTH + first);
                for k in 0..PATCH {
                    left[line][first + k].set(run[k]);
                }
                right[y][x].set(run_at(b, (step * DEPTH + y) * side + column * TILE + x * PATCH));
            });
            block.each_thread(|t| {
                let ([x, y, _], mut sums) = (t.thread_xyz(), patch.get(t));
                for k in 0..DEPTH {
                    for r in 0..PATCH {
                        add_product(&mut sums[r], left[y * PATCH + r][k].get(), right[k][x].get());
                    }
                }
                patch.set(t, sums);
            });
        }
        block.each_thread(|t| {
            let ([x, y, _], sums) = (t.thread_xyz(), patch.get(t));
            for r in 0..PATCH {
                let cells =
                    &output[(row * TILE + y * PATCH + r) * side + column * TILE + x * PATCH..][..PATCH];
                for c in 0..PATCH {
                    cells[c].set(sums[r][c]);
                }
            }
        });
    }
}

/// Slicing checks the bounds once for the whole run.
#[device]
fn run_at(matrix: &[f32], start: usize) -> Run {
    let run = &matrix[start..][..PATCH];
    std::array::from_fn(|c| run[c])
}

#[device]
fn add_product(sums: &mut Run, factor: f32, run: Run) {
    for c in 0..PATCH {
        sums[c] = factor.mul_add(run[c], sums[c]);
    }
}

const PEER: &str = r#"
extern "C" __global__ void __launch_bounds__(256) peer(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ output, unsigned side) {
    __shared__ float left[128][16], right[16][128];
    unsigned x = threadIdx.x, y = threadIdx.y, t = 16 * y + x, column = blockIdx.x * 128 + 8 * x, row = blockIdx.y * 128;
    float sums[8][8] = {};
    for (unsigned step = 0; step < side; step += 16) {
        for (int c = 0; c < 8; c++) left[t / 2][t % 2 * 8 + c] = a[(row + t / 2) * side + step + t % 2 * 8 + c];
        for (int c = 0; c < 8; c++) right[y][8 * x + c] = b[(step + y) * side + column + c];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int r = 0; r < 8; r++)
                for (int c = 0; c < 8; c++) sums[r][c] = fmaf(left[8 * y + r][k], right[k][8 * x + c], sums[r][c]);
        __syncthreads();
    }
    for (int r = 0; r < 8; r++)
        for (int c = 0; c < 8; c++) output[(row + 8 * y + r) * side + column + c] = sums[r][c];
}"#;

with_best_instructions! {
    fn band(a: &[f32], b: &[f32], output: &mut [f32]) {
        let (mut left, mut right) = ([[0f32; DEPTH]; TILE], [[0f32; TILE]; DEPTH]);
        for column in (0..SIDE).step_by(TILE) {
            let mut patches = [[[[0f32; PATCH]; PATCH]; THREADS]; THREADS];
            for step in (0..SIDE).step_by(DEPTH) {
                for (y, left) in left.iter_mut().enumerate() {
                    left.copy_from_slice(&a[y * SIDE + step..][..DEPTH]);
                }
                for (k, right) in right.iter_mut().enumerate() {
                    right.copy_from_slice(&b[(step + k) * SIDE + column..][..TILE]);
                }
                for (patches, left) in patches.iter_mut().zip(left.as_chunks::<PATCH>().0) {
                    for (x, patch) in patches.iter_mut().enumerate() {
                        let mut sums = *patch;
                        for (k, right) in right.iter().enumerate() {
                            for r in 0..PATCH {
                                for c in 0..PATCH {
                                    sums[r][c] = left[r][k].mul_add(right[x * PATCH + c], sums[r][c]);
                                }
                            }
                        }
                        *patch = sums;
                    }
                }
            }
            for (y, line) in output.chunks_mut(SIDE).enumerate() {
                for (cells, patch) in line[column..].chunks_mut(PATCH).zip(&patches[y / PATCH]) {
                    cells.copy_from_slice(&patch[y % PATCH]);
                }
            }
        }
    }
}

fn on_rayon(a: &[f32], b: &[f32], output: &mut [f32]) {
    output
        .par_chunks_mut(TILE * SIDE)
        .zip(a.par_chunks(TILE * SIDE))
        .for_each(|(output, a)| band(a, b, output));
}

pub fn contest(device: &Device) -> Result<Contest> {
    let (len, tiles) = (SIDE * SIDE, SIDE / TILE);
    let inputs = [1, 2].map(|seed| inputs(len, seed).map(|value| value as f32 - 1.5).collect::<Vec<_>>());
    let (a, b, mut output) = (device.upload(&inputs[0])?, device.upload(&inputs[1])?, device.zeros(len)?);
    let launch =
        prepare!(Product, Grid::new([tiles, tiles, 1], [THREADS, THREADS, 1]), (SIDE, &a, &b, &mut output));
    let ours = Ours { stream: device.stream()?, launch, output };
    let peer: Box<dyn Contender> = if device.info().is_gpu {
        let [grid_dim, block_dim] = [tiles, THREADS].map(|extent| (extent as u32, extent as u32, 1));
        Box::new(Cuda::new(
            device,
            PEER,
            &inputs,
            SIDE,
            LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 },
        )?)
    } else {
        Box::new(Rayon { inputs, output: vec![0.0; len], work: on_rayon })
    };
    let work = (2.0 * (SIDE as f64).powi(3) / 1e9, "GFLOP/s");
    Ok(Contest { name: format!("tiled product, {SIDE}² floats"), work, sides: [Box::new(ours), peer] })
}
