//! BabelStream's five kernels, which are limited by memory.

use anyhow::Result;
use bytemuck::{Pod, Zeroable, cast_slice, pod_read_unaligned};
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_RAYON, grid_for, in_order, resident_blocks};
use crate::contest::{Contest, Peer};
use crate::data::random;
use crate::results::{Row, Target};
use crate::sides::{Cuda, Instructions, Module, Ours, Problem, on_rayon};

const PAIRS: usize = 1 << 24;
const SCALAR: f64 = 0.4;
/// The doubles in one of rayon's tasks.
const PIECE: usize = 1 << 16;
/// The items by which both sides of the dot product prefetch on the CPU.
const AHEAD: usize = 16;
/// Room for the sum of each block of the dot product.
const MOST_BLOCKS: usize = 1 << 14;
const OF_CUDA: Target = Target::Share(0.98);

const COPY: usize = 0;
const MUL: usize = 1;
const ADD: usize = 2;
pub const TRIAD: usize = 3;

/// Two doubles, which a GPU moves at once.
#[derive(Clone, Copy, Data, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Pair([f64; 2]);

#[device]
fn element<const KIND: usize>(a: f64, b: f64) -> f64 {
    match KIND {
        COPY => a,
        MUL => SCALAR * a,
        ADD => a + b,
        _ => a + SCALAR * b,
    }
}

/// An item is `N` pairs: one of a GPU's loads, or two of the CPU's cache lines.
pub struct Each<const KIND: usize, const N: usize>;

#[kernel]
impl<const KIND: usize, const N: usize> Kernel for Each<KIND, N> {
    fn thread(t: Thread, a: &[[Pair; N]], b: &[[Pair; N]], output: Out<[Pair; N]>) {
        let (a, b) = (&a[..output.len()], &b[..output.len()]);
        for (i, output) in t.own(output) {
            let (a, b) = (a[i], b[i]);
            for k in 0..N {
                let (Pair(a), Pair(b)) = (a[k], b[k]);
                output[k] = Pair([element::<KIND>(a[0], b[0]), element::<KIND>(a[1], b[1])]);
            }
        }
    }
}

pub struct Dot<const N: usize>;

#[kernel]
impl<const N: usize> Kernel for Dot<N> {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(t: Thread, a: &[[Pair; N]], b: &[[Pair; N]], sums: &[Scatter<f64>]) {
        let (b, mut own) = (&b[..a.len()], [[0.0; 2]; N]);
        for i in t.stride(a.len()) {
            prefetch(a, i + AHEAD);
            prefetch(b, i + AHEAD);
            for k in 0..N {
                let (Pair(a), Pair(b)) = (a[i][k], b[i][k]);
                own[k] = [own[k][0] + a[0] * b[0], own[k][1] + a[1] * b[1]];
            }
        }
        let own = in_order(own).iter().map(|[even, odd]| even + odd).sum::<f64>();
        let sum = t.block_reduce(own, |earlier, later| earlier + later);
        if t.thread_index() == 0 {
            sums[t.block_index()].set(sum);
        }
    }
}

struct Arrays<'a, const N: usize> {
    device: &'a Device,
    on_host: [&'a [Pair]; 2],
    on_device: [Buffer<[Pair; N]>; 2],
    peers: Option<Module>,
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    if device.info().is_gpu { run_with::<1>(device) } else { run_with::<8>(device) }
}

fn run_with<const N: usize>(device: &Device) -> Result<Vec<Row>> {
    // With so few bits in each, the dot product is exact in any order.
    let value = |random: u64| 1.0 + (random % 4096) as f64 / 4096.0;
    let [a, b] = [1, 2].map(|seed| random(PAIRS, seed, |two| Pair(two.map(value))));
    let peers = device.info().is_gpu.then(|| Module::new(device, include_str!("../../peers/cuda/stream.cu")));
    let on_device = [device.upload(a.as_chunks::<N>().0)?, device.upload(b.as_chunks::<N>().0)?];
    let arrays = Arrays { device, on_host: [&a, &b], on_device, peers: peers.transpose()? };
    let rows = [
        arrays.each::<COPY>("copy", 2)?,
        arrays.each::<MUL>("mul", 2)?,
        arrays.each::<ADD>("add", 3)?,
        arrays.each::<TRIAD>("triad", 3)?,
        arrays.dot()?,
    ];
    Ok(rows.concat())
}

impl<const N: usize> Arrays<'_, N> {
    fn contest(&self, name: &str, arrays: usize) -> Contest {
        let bytes = arrays * PAIRS * size_of::<Pair>();
        Contest::new(self.device, &format!("{name}, 2^25 doubles")).amount(bytes as f64, "GB/s")
    }

    fn pieces(&self) -> impl IndexedParallelIterator<Item = (&[f64], &[f64])> {
        let [a, b] = self.on_host.map(|pairs| cast_slice::<_, f64>(pairs).par_chunks(PIECE));
        a.zip(b)
    }

    fn each<const KIND: usize>(&self, name: &str, arrays: usize) -> Result<Vec<Row>> {
        let ([a, b], grid) = (&self.on_device, grid_for(self.device, PAIRS / N));
        let ours = Ours::new(self.device, PAIRS / N, |stream, output| {
            launch!(stream, Each::<KIND, N>, grid, (a, b, output)).map(drop)
        })?;
        let by_hand = |set: Instructions, output: &mut [f64]| {
            self.pieces().zip(output.par_chunks_mut(PIECE)).for_each(|((a, b), output)| {
                set.run(
                    #[inline(always)]
                    || {
                        for ((output, &a), &b) in output.iter_mut().zip(a).zip(b) {
                            *output = element::<KIND>(a, b);
                        }
                    },
                );
            });
        };
        let peer = match &self.peers {
            Some(peers) => {
                Peer::new("CUDA C++", OF_CUDA, Cuda::new(peers, &Problem::new(name, self.on_host, PAIRS))?)
            }
            None => on_rayon(OF_RAYON, 2 * PAIRS, by_hand),
        };
        self.contest(name, arrays).run(ours, vec![peer])
    }

    /// As in BabelStream, the host adds the blocks' sums.
    fn dot(&self) -> Result<Vec<Row>> {
        let [a, b] = &self.on_device;
        let ours = Ours::new(self.device, MOST_BLOCKS, |stream, sums| {
            launch!(stream, Dot::<N>, Grid::auto(), (a, b, sums)).map(drop)
        })?;
        let by_hand = |set: Instructions, total: &mut [f64]| {
            let piece = |(a, b): (&[f64], &[f64])| {
                set.run(
                    #[inline(always)]
                    || {
                        let mut sums = [0.0; 16];
                        let (all_a, all_b) = (a.as_chunks::<16>().0, b.as_chunks::<16>().0);
                        for (i, (a, b)) in all_a.iter().zip(all_b).enumerate() {
                            prefetch(all_a, i + AHEAD);
                            prefetch(all_b, i + AHEAD);
                            for k in 0..16 {
                                sums[k] += a[k] * b[k];
                            }
                        }
                        sums.iter().sum::<f64>()
                    },
                )
            };
            total[0] = self.pieces().map(piece).sum();
        };
        let (blocks, output_bytes) = (resident_blocks(self.device), MOST_BLOCKS * size_of::<f64>());
        let problem = Problem { blocks, output_bytes, ..Problem::new("dot", self.on_host, PAIRS) };
        let peer = match &self.peers {
            Some(peers) => Peer::new("CUDA C++", OF_CUDA, Cuda::new(peers, &problem)?),
            None => on_rayon(OF_RAYON, 1, by_hand),
        };
        let summary = |sums: &[u8]| sums.chunks(8).map(pod_read_unaligned::<f64>).sum::<f64>().to_bits();
        Contest { summary, ..self.contest("dot", 2) }.run(ours, vec![peer])
    }
}
