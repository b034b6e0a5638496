//! The product of two square matrices. A block sums one tile of it through shared memory, and each thread keeps a
//! patch of that tile in registers.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use isokern::prelude::*;
use rayon::prelude::*;

use super::OF_RAYON;
use crate::contest::Contest;
use crate::data::{fraction, random};
use crate::results::Row;
use crate::sides::{Instructions, Ours, Problem, on_rayon};

const SIDE: usize = 2048;
const TILE: usize = 128;
const PATCH: usize = 8;
/// The terms of each sum that one step adds.
const DEPTH: usize = 16;
/// The patches along each side of a tile.
const PATCHES: usize = TILE / PATCH;

/// A row of a patch.
#[derive(Clone, Copy, Data, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Run([f32; PATCH]);

#[derive(Shared)]
pub struct Stage {
    /// Transposed.
    left: [[[Cell<f32>; PATCH]; PATCHES]; DEPTH],
    right: [[Cell<Run>; PATCHES]; DEPTH],
}

pub struct Product;

#[kernel]
impl Kernel for Product {
    type Shared = Stage;
    const BLOCK: BlockSize = BlockSize::exactly(PATCHES * PATCHES);

    fn block(block: Block<Self::Shared>, side: u32, a: &[Run], b: &[Run], output: &[Scatter<Run>]) {
        let (Stage { left, right }, [x, y, _]) = (block.shared(), block.block_xyz());
        let (runs, row, column) = (side as usize / PATCH, y * TILE, x * PATCHES);
        let patch = block.local([Run([0.0; PATCH]); PATCH]);
        for step in 0..side / DEPTH as u32 {
            let step = step as usize;
            block.each_thread(|t| {
                let (line, half) = (t.thread_index() % TILE, t.thread_index() / TILE);
                let (k, x) = (t.thread_index() / PATCHES, t.thread_index() % PATCHES);
                let (in_a, in_b) =
                    ((row + line) * runs + 2 * step + half, (step * DEPTH + k) * runs + column + x);
                // These indices fit 32 bits, as the peers' do.
                let (Run(of_a), of_b) = (a[in_a as u32 as usize], b[in_b as u32 as usize]);
                for c in 0..PATCH {
                    left[half * PATCH + c][line / PATCH][line % PATCH].set(of_a[c]);
                }
                right[k][x].set(of_b);
            });
            block.each_thread(|t| {
                let ([x, y], mut sums) = (patch_of(t.thread_index()), patch.get(t));
                prefetch_step(a, b, runs, [row, column], step + 1, t.thread_index());
                #[unroll]
                for k in 0..DEPTH {
                    let run = right[k][x].get();
                    for r in 0..PATCH {
                        add_product(&mut sums[r], left[k][y][r].get(), run);
                    }
                }
                patch.set(t, sums);
            });
        }
        block.each_thread(|t| {
            let ([x, y], sums) = (patch_of(t.thread_index()), patch.get(t));
            for r in 0..PATCH {
                output[(row + y * PATCH + r) * runs + column + x].set(sums[r]);
            }
        });
    }
}

/// Prefetches one patch's share of what a step loads.
#[device]
fn prefetch_step(a: &[Run], b: &[Run], runs: usize, [row, column]: [usize; 2], step: usize, patch: usize) {
    prefetch(a, (row + patch / 2) * runs + 2 * step);
    prefetch(b, (step * DEPTH + patch / PATCHES) * runs + column + patch % PATCHES);
}

/// A warp takes four patches by eight, so that its loads from shared memory use different banks.
#[device]
fn patch_of(thread: usize) -> [usize; 2] {
    [thread % 4 + thread / 32 % 4 * 4, thread / 4 % 8 + thread / 128 % 2 * 8]
}

#[device]
fn add_product(sums: &mut Run, factor: f32, run: Run) {
    for c in 0..PATCH {
        sums.0[c] = factor.mul_add(run.0[c], sums.0[c]);
    }
}

/// The rows of the product that are one tile high.
#[inline(always)]
fn band(a: &[Run], b: &[Run], output: &mut [Run]) {
    const RUNS: usize = SIDE / PATCH;
    let (mut left, mut right) = ([[Run::zeroed(); DEPTH / PATCH]; TILE], [[Run::zeroed(); PATCHES]; DEPTH]);
    for column in (0..RUNS).step_by(PATCHES) {
        let mut patches = [[[Run::zeroed(); PATCH]; PATCHES]; PATCHES];
        for step in (0..SIDE).step_by(DEPTH) {
            for (y, left) in left.iter_mut().enumerate() {
                left.copy_from_slice(&a[y * RUNS + step / PATCH..][..DEPTH / PATCH]);
            }
            for (k, right) in right.iter_mut().enumerate() {
                right.copy_from_slice(&b[(step + k) * RUNS + column..][..PATCHES]);
            }
            for (y, (patches, left)) in patches.iter_mut().zip(left.as_chunks::<PATCH>().0).enumerate() {
                for (x, patch) in patches.iter_mut().enumerate() {
                    let mut sums = *patch;
                    prefetch_step(a, b, RUNS, [0, column], step / DEPTH + 1, y * PATCHES + x);
                    for (k, right) in right.iter().enumerate() {
                        for r in 0..PATCH {
                            add_product(&mut sums[r], left[r][k / PATCH].0[k % PATCH], right[x]);
                        }
                    }
                    *patch = sums;
                }
            }
        }
        for (y, line) in output.chunks_mut(RUNS).enumerate() {
            for (run, patch) in line[column..].iter_mut().zip(&patches[y / PATCH]) {
                *run = patch[y % PATCH];
            }
        }
    }
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let (len, tiles) = (SIDE * SIDE / PATCH, SIDE / TILE);
    let [a, b] = [1, 2].map(|seed| random(len, seed, |run| Run(run.map(|bits| fraction(bits) - 0.5))));
    let (left, right) = (device.upload(&a)?, device.upload(&b)?);
    let grid = Grid::new([tiles, tiles, 1], [PATCHES * PATCHES, 1, 1]);
    let ours = Ours::new(device, len, |stream, output| {
        launch!(stream, Product, grid, (SIDE as u32, &left, &right, output)).map(drop)
    })?;
    let by_hand = |set: Instructions, output: &mut [Run]| {
        let bands = output.par_chunks_mut(len / tiles).zip(a.par_chunks(len / tiles));
        bands.for_each(|(output, a)| {
            set.run(
                #[inline(always)]
                || band(a, &b, output),
            )
        });
    };
    let peers = if device.info().is_gpu {
        Problem { size: SIDE, blocks: [tiles; 2], ..Problem::new("matmul", [&a, &b], len) }
            .peers(device, include_str!("../../peers/cuda/matmul.cu"))?
    } else {
        vec![on_rayon(OF_RAYON, len, by_hand)]
    };
    Contest::new(device, "matrix product, 2048² floats")
        .amount(2.0 * SIDE.pow(3) as f64, "GFLOP/s")
        .run(ours, peers)
}
