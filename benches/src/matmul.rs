//! The product of two square matrices, through tiles in shared memory.

use anyhow::Result;
use cudarc::driver::LaunchConfig;
use isokern::prelude::*;
use rayon::prelude::*;

use crate::cuda::Cuda;
use crate::{Contender, Contest, Ours, Rayon, inputs, with_best_instructions};

const SIDE: usize = 2048;
const TILE: usize = 32;

type Tile = [[Cell<f32>; TILE]; TILE];

pub struct Product;

#[kernel]
impl Kernel for Product {
    type Shared = [Tile; 2];
    const BLOCK: BlockSize = BlockSize::exactly_xyz([TILE, TILE, 1]);

    fn block(block: Block<Self::Shared>, side: usize, a: &[f32], b: &[f32], output: &[Scatter<f32>]) {
        let ([left, right], [column, row, _]) = (block.shared(), block.block_xyz());
        let sum = block.local(0.0f32);
        for step in 0..side / TILE {
            block.each_thread(|t| {
                let [x, y, _] = t.thread_xyz();
                left[y][x].set(tile_row(a, side, [step, row], y)[x]);
                right[y][x].set(tile_row(b, side, [column, step], y)[x]);
            });
            block.each_thread(|t| {
                let [x, y, _] = t.thread_xyz();
                sum.set(
                    t,
                    (0..TILE).fold(sum.get(t), |sum, k| left[y][k].get().mul_add(right[k][x].get(), sum)),
                );
            });
        }
        block.each_thread(|t| {
            let [x, y, _] = t.thread_xyz();
            tile_row(output, side, [column, row], y)[x].set(sum.get(t));
        });
    }
}

/// Row `y` of a tile. Slicing it checks the bounds once for all of its elements.
#[device]
fn tile_row<T>(matrix: &[T], side: usize, [column, row]: [usize; 2], y: usize) -> &[T] {
    &matrix[(row * TILE + y) * side + column * TILE..][..TILE]
}

const PEER: &str = r#"
extern "C" __global__ void __launch_bounds__(1024) peer(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ output, unsigned side) {
    __shared__ float left[32][32], right[32][32];
    unsigned x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
    float sum = 0;
    for (unsigned step = 0; step < side; step += 32) {
        left[y][x] = a[row * side + step + x];
        right[y][x] = b[(step + y) * side + column];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum = fmaf(left[y][k], right[k][x], sum);
        __syncthreads();
    }
    output[row * side + column] = sum;
}"#;

with_best_instructions! {
    fn band(a: &[f32], b: &[f32], output: &mut [f32]) {
        let (mut left, mut right) = ([[0f32; TILE]; TILE], [[0f32; TILE]; TILE]);
        for column in (0..SIDE).step_by(TILE) {
            let mut sums = [[0f32; TILE]; TILE];
            for step in (0..SIDE).step_by(TILE) {
                for y in 0..TILE {
                    left[y].copy_from_slice(&a[y * SIDE + step..][..TILE]);
                    right[y].copy_from_slice(&b[(step + y) * SIDE + column..][..TILE]);
                }
                for (sums, left) in sums.iter_mut().zip(&left) {
                    for (left, right) in left.iter().zip(&right) {
                        for x in 0..TILE {
                            sums[x] = left.mul_add(right[x], sums[x]);
                        }
                    }
                }
            }
            for (y, sums) in sums.iter().enumerate() {
                output[y * SIDE + column..][..TILE].copy_from_slice(sums);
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
        prepare!(Product, Grid::new([tiles, tiles, 1], [TILE, TILE, 1]), (SIDE, &a, &b, &mut output));
    let ours = Ours { stream: device.stream()?, launch, output };
    let peer: Box<dyn Contender> = if device.info().is_gpu {
        let [grid_dim, block_dim] = [tiles, TILE].map(|extent| (extent as u32, extent as u32, 1));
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
