//! The kinds of contender.

mod cuda;
mod host;
mod library;
mod ours;
mod steps;

use anyhow::Result;
use bytemuck::{Pod, cast_slice};
use isokern::Device;

pub use cuda::{Cuda, Module};
pub use host::{Host, Instructions, on_rayon};
pub use library::Library;
pub use ours::{FAST_MATHS, Ours, with_fast_maths};
pub use steps::{Memory, Steps, on_cuda};

use crate::contest::Peer;
use crate::results::Target;

/// A piece of work as the peers on a GPU get it. Each has a kernel `name(a, b, output, size)`, and an output that
/// starts as zeros.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub name: &'a str,
    pub inputs: [&'a [u8]; 2],
    pub output_bytes: usize,
    pub size: usize,
    pub blocks: [usize; 2],
    pub threads: usize,
}

impl<'a> Problem<'a> {
    /// A problem with a thread for each of `size` outputs, which are like the inputs.
    pub fn new<T: Pod>(name: &'a str, inputs: [&'a [T]; 2], size: usize) -> Self {
        let (output_bytes, blocks) = (size * size_of::<T>(), [size.div_ceil(256), 1]);
        Self { name, inputs: inputs.map(cast_slice), output_bytes, size, blocks, threads: 256 }
    }

    /// The kernel in this CUDA C++, and in CubeCL.
    pub fn peers(&self, device: &Device, source: &str) -> Result<Vec<Peer<'static>>> {
        let by_hand = Cuda::new(&Module::new(device, source)?, self)?;
        Ok(vec![
            Peer::new("CUDA C++", Target::Share(0.95), by_hand),
            Library::CUBECL.peer(device, self, Target::Share(1.0))?,
        ])
    }
}
