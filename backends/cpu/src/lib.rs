//! The CPU backend of isokern: a kernel's own Rust code, with its blocks spread over rayon's threads.
//!
//! A launch runs before the call that queues it returns, so streams and events need no machinery.

mod barrier;
mod blocks;
mod executor;
mod failure;
mod float_mode;
mod hook;
mod launch;
mod pool;
mod queue;
mod runs;
mod shares;
mod stacks;

use std::sync::Arc;

use isokern_core::backend::native::has_avx;
use isokern_core::backend::{Backend, DeviceInfo, HostMemory, Memory, Placement, Queue};
use isokern_core::{Entry, Error, Result};

const NAME: &str = "cpu";

const MAX_THREADS: usize = 4096;

/// The host's processor.
pub struct Cpu {
    info: DeviceInfo,
    pool: Arc<pool::Pool>,
}

/// What the processor is, with one worker for each core unless `threads` says otherwise.
pub fn describe(threads: Option<usize>) -> DeviceInfo {
    let model = std::fs::read_to_string("/proc/cpuinfo").ok().and_then(|text| {
        Some(text.lines().find(|line| line.starts_with("model name"))?.split_once(':')?.1.trim().to_string())
    });
    let mut info = DeviceInfo::default();
    info.backend = NAME;
    info.architecture = std::env::consts::ARCH.into();
    info.abilities.is_host = true;
    let vectors = if has_avx() { " (AVX)" } else { "" };
    info.name = model.unwrap_or_else(|| std::env::consts::ARCH.into()) + vectors;
    info.warp_size = 1;
    info.processors = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    info
}

impl Cpu {
    /// Starts the worker threads.
    pub fn open(threads: Option<usize>) -> Result<Self> {
        let info = describe(threads);
        if !(1..=MAX_THREADS).contains(&info.processors) {
            return Err(Error::Invalid(format!(
                "the CPU backend takes 1 to {MAX_THREADS} threads, not {}",
                info.processors
            )));
        }
        Ok(Self { pool: Arc::new(pool::Pool::start(info.processors)?), info })
    }
}

impl Backend for Cpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: usize, _: Placement) -> Result<Box<dyn Memory>> {
        Ok(Box::new(HostMemory::zeroed(bytes)?))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::CpuQueue::new(self.pool.clone())))
    }

    fn compile(&self, kernel: &Entry, _: [usize; 3]) -> Result<()> {
        kernel.program().map(drop)
    }
}
