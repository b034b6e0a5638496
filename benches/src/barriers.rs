//! What a fixed block size costs a kernel with barriers on the CPU.

use anyhow::Result;
use isokern::prelude::*;

use crate::contest::{Contender, Contest, Peer};
use crate::data::{fraction, random};
use crate::results::{Row, Target};
use crate::sides::Ours;

const COLUMNS: usize = 1024;
const ROWS: usize = 4096;
const THREADS: usize = 256;

/// The sums' last bits change with the block's size, which is no matter here.
const fn block_size(is_fixed: bool) -> BlockSize {
    if is_fixed { BlockSize::DEFAULT } else { BlockSize::preferred(THREADS) }
}

#[device]
fn own_sum<S>(t: Thread<S>, item: impl Fn(usize) -> f32) -> f32 {
    t.block_stride(COLUMNS).map(item).sum()
}

#[device]
fn normalise<S>(t: Thread<S>, row: &[f32], [mean, variance]: [f32; 2], output: &[Scatter<f32>]) {
    let scale = variance.sqrt().recip();
    for x in t.block_stride(COLUMNS) {
        output[x].set((row[x] - mean) * scale);
    }
}

struct LayerNorm<const IS_FIXED: bool>;

#[kernel]
impl<const IS_FIXED: bool> Kernel for LayerNorm<IS_FIXED> {
    const BLOCK: BlockSize = block_size(IS_FIXED);

    fn thread(t: Thread, input: &[f32], output: &[Scatter<f32>]) {
        for y in t.block_items(ROWS) {
            let row = &input[y * COLUMNS..][..COLUMNS];
            let mean = t.block_reduce(own_sum(t, |x| row[x]), |a, b| a + b) / COLUMNS as f32;
            let squares = t.block_reduce(own_sum(t, |x| (row[x] - mean).powi(2)), |a, b| a + b);
            normalise(t, row, [mean, squares / COLUMNS as f32], &output[y * COLUMNS..]);
        }
    }
}

/// The same, split at its barriers into loops.
struct SplitLayerNorm;

#[kernel]
impl Kernel for SplitLayerNorm {
    type Shared = [Cell<f32>; THREADS];
    const BLOCK: BlockSize = BlockSize::exactly(THREADS);

    fn block(block: Block<Self::Shared>, input: &[f32], output: &[Scatter<f32>]) {
        let first = block.block_index() * COLUMNS;
        let row = &input[first..][..COLUMNS];
        let mean = mean_of(block, |x| row[x]);
        let variance = mean_of(block, |x| (row[x] - mean).powi(2));
        block.each_thread(|t| normalise(t, row, [mean, variance], &output[first..]));
    }
}

#[device]
fn mean_of(block: Block<[Cell<f32>; THREADS]>, item: impl Fn(usize) -> f32) -> f32 {
    let sums = block.shared();
    block.each_thread(|t| sums[t.thread_index()].set(own_sum(t, &item)));
    block.each_thread(|t| {
        if t.thread_index() == 0 {
            sums[0].set(sums.iter().map(|sum| sum.get()).sum());
        }
    });
    sums[0].get() / COLUMNS as f32
}

struct GridSum<const IS_FIXED: bool>;

#[kernel]
impl<const IS_FIXED: bool> Kernel for GridSum<IS_FIXED> {
    const BLOCK: BlockSize = block_size(IS_FIXED);

    fn thread(t: Thread, input: &[u32], total: &[Atomic<u32>]) {
        let sum = t.block_reduce(t.stride(input.len()).map(|at| input[at]).sum::<u32>(), |a, b| a + b);
        if t.thread_index() == 0 {
            total[0].add(sum);
        }
    }
}

fn layer_norm<const IS_FIXED: bool>(device: &Device, input: &Buffer<f32>) -> Result<impl Contender> {
    Ours::new(device, input.len(), move |stream, output| {
        launch!(stream, LayerNorm<IS_FIXED>, Grid::auto(), (input, output)).map(drop)
    })
}

fn grid_sum<const IS_FIXED: bool>(device: &Device, input: &Buffer<u32>) -> Result<impl Contender> {
    Ours::new(device, 1, move |stream, total: &mut Buffer<u32>| {
        launch!(stream, GridSum<IS_FIXED>, Grid::auto(), (input, &*total)).map(drop)
    })
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    if device.info().is_gpu {
        return Ok(Vec::new());
    }
    let input = device.upload(&random(ROWS * COLUMNS, 1, |[bits]| fraction(bits)))?;
    let split = Ours::new(device, input.len(), |stream, output| {
        launch!(stream, SplitLayerNorm, Grid::blocks(ROWS), (&input, output)).map(drop)
    })?;
    let peers = vec![
        Peer::new("any block size", Target::None, layer_norm::<false>(device, &input)?),
        Peer::new("the block form", Target::None, split),
    ];
    let contest = Contest::new(device, "layernorm, blocks of 256").roughly::<f32>(1e-4);
    let mut rows = contest.run(layer_norm::<true>(device, &input)?, peers)?;
    for power in [22, 18] {
        let input = device.upload(&random(1 << power, 2, |[bits]| bits as u32))?;
        let peer = Peer::new("any block size", Target::None, grid_sum::<false>(device, &input)?);
        let contest = Contest::new(device, &format!("sum of 2^{power}, blocks of 256"));
        rows.extend(contest.run(grid_sum::<true>(device, &input)?, vec![peer])?);
    }
    Ok(rows)
}
