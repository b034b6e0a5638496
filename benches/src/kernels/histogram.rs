//! A histogram of the top bytes of integers. Each block counts in shared memory, and adds its counts to the output.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_RAYON, resident_blocks};
use crate::contest::Contest;
use crate::data::random;
use crate::results::Row;
use crate::sides::{Instructions, Ours, Problem, on_rayon};

const BINS: usize = 256;
const LEN: usize = 1 << 24;

#[derive(Clone, Copy, Data, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Four([u32; 4]);

#[device]
fn bin(item: u32) -> usize {
    (item >> 24) as usize
}

pub struct Count;

#[kernel]
impl Kernel for Count {
    /// A thread that is alone in its block, as on the CPU, needs no atomics.
    type Shared = ([Atomic<u32>; BINS], [Cell<u32>; BINS]);
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(t: Thread<Self::Shared>, items: &[Four], output: &[Atomic<u32>]) {
        let (together, alone) = t.shared();
        for bin in t.block_stride(BINS) {
            together[bin].set(0);
            alone[bin].set(0);
        }
        t.sync();
        for i in t.stride(items.len()) {
            let Four(four) = items[i];
            for k in 0..4 {
                if t.block_size() == 1 {
                    alone[bin(four[k])].update(|count| count + 1);
                } else {
                    together[bin(four[k])].add(1);
                }
            }
        }
        t.sync();
        for bin in t.block_stride(BINS) {
            output[bin].add(together[bin].get() + alone[bin].get());
        }
    }
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let items = random(LEN, 1, |four| Four(four.map(|bits| bits as u32)));
    let on_device = device.upload(&items)?;
    let ours = Ours::new(device, BINS, |stream, output| {
        launch!(stream, Count, Grid::auto(), (&on_device, &*output)).map(drop)
    })?;
    let by_hand = |_: Instructions, output: &mut [u32]| {
        let count = |piece: &[Four]| {
            let mut counts = [0u32; BINS];
            piece.iter().flat_map(|four| four.0).for_each(|item| counts[bin(item)] += 1);
            counts
        };
        for counts in items.par_chunks(1 << 16).map(count).collect::<Vec<_>>() {
            output.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
    };
    let peers = if device.info().is_gpu {
        let (blocks, output_bytes) = (resident_blocks(device), BINS * size_of::<u32>());
        Problem { blocks, output_bytes, ..Problem::new("histogram", [&items, &[]], LEN) }
            .peers(device, include_str!("../../peers/cuda/histogram.cu"))?
    } else {
        vec![on_rayon(OF_RAYON, BINS, by_hand)]
    };
    let bytes = LEN * size_of::<Four>();
    Contest::new(device, "histogram, 2^26 integers").amount(bytes as f64, "GB/s").run(ours, peers)
}
