//! What the host spends to queue a launch.

use anyhow::Result;
use cudarc::driver::{CudaFunction, LaunchConfig};
use isokern::prelude::*;

use crate::contest::{Contender, Contest, Peer, Summary};
use crate::results::{Row, Target};
use crate::sides::Module;

/// Few enough that the driver's queue does not fill.
const LAUNCHES: usize = 400;
const THREADS: u32 = 256;

struct Empty;

#[kernel]
impl Kernel for Empty {
    fn thread(_t: Thread) {}
}

/// A way to queue launches, and a way to wait for them, which is not timed.
struct Queuing<Q, W>(Q, W);

impl<Q: FnMut() -> Result<()>, W: FnMut() -> Result<()>> Contender for Queuing<Q, W> {
    fn reset(&mut self) -> Result<()> {
        self.1()
    }

    fn run(&mut self, times: usize) -> Result<()> {
        (0..times).try_for_each(|_| self.0())
    }

    /// There is no output, but the launches may have failed.
    fn result(&mut self, summary: Summary) -> Result<u64> {
        self.1().map(|()| summary(&[]))
    }
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    if !device.info().is_gpu {
        return Ok(Vec::new());
    }
    let module = Module::new(device, r#"extern "C" __global__ void empty() {}"#)?;
    let (function, stream): (CudaFunction, _) = (module.function("empty")?, device.stream()?);
    let config = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (THREADS, 1, 1), shared_mem_bytes: 0 };
    // Each side starts with both streams idle.
    let wait = || Ok(stream.wait().map(|()| module.stream.synchronize())??);
    let ours = || Ok(launch!(stream, Empty, Grid::items(THREADS as usize), ()).map(drop)?);
    // SAFETY: the kernel has no parameters, and does nothing.
    let raw = || Ok(unsafe { module.stream.launch_builder(&function).launch(config) }.map(drop)?);
    let peer = Peer::new("cudarc", Target::Times(1.15), Queuing(raw, wait));
    Contest { rounds: 41, times: LAUNCHES, ..Contest::new(device, "queuing an empty launch") }
        .run(Queuing(ours, wait), vec![peer])
}
