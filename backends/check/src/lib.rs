//! The `check` backend of isokern. It interprets the IR that GPUs get, with real blocks and warps, and
//! reports what would make a kernel wrong on one.
//!
//! `compile` flattens a program into `code`, and `run` steps its threads in a seeded order. `memory`
//! remembers who touched each word, so a race is found whether or not that order makes it do harm. The
//! `world` holds all memory once for each schedule, and compares them when a result reaches the host.

mod arithmetic;
mod code;
mod compile;
mod memory;
mod queue;
mod run;
mod settings;
mod shape;
mod world;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use isokern_core::backend::{Backend, DeviceInfo, Memory, Placement, Queue, lock};
use isokern_core::{Entry, Result};

pub use settings::Settings;
use world::World;

/// The blocks of an automatic grid: few, but more than can be paired off.
const AUTO_BLOCKS: usize = 3;

/// The interpreter, as a device.
pub struct Check {
    info: DeviceInfo,
    world: Arc<Mutex<World>>,
    queues: AtomicUsize,
}

/// What the interpreter is with these settings.
pub fn describe(settings: &Settings) -> DeviceInfo {
    let mut info = DeviceInfo::default();
    (info.backend, info.warp_size, info.processors) = ("check", settings.warp_size, 1);
    info.architecture = info.backend.into();
    info.name = format!("interpreter, warps of {}, seed {}", settings.warp_size, settings.seed);
    info
}

impl Check {
    /// An interpreter with no memory yet.
    pub fn open(settings: Settings) -> Self {
        let info = describe(&settings);
        Self { info, world: Arc::new(Mutex::new(World::new(settings))), queues: AtomicUsize::new(0) }
    }

    fn add(&self, bytes: usize, is_written: bool) -> Result<Box<dyn Memory>> {
        let address = lock(&self.world).allocate(bytes, is_written)?;
        Ok(Box::new(Allocation { address, world: self.world.clone() }))
    }
}

impl Backend for Check {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>> {
        let memory = self.add(bytes, true)?;
        if placement == Placement::Pinned {
            lock(&self.world).pin(memory.address());
        }
        Ok(memory)
    }

    fn allocate_unwritten(&self, bytes: usize, _: bool) -> Result<Box<dyn Memory>> {
        self.add(bytes, false)
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        let id = self.queues.fetch_add(1, Ordering::Relaxed);
        Ok(Box::new(queue::CheckQueue::new(id, self.world.clone())))
    }

    fn compile(&self, kernel: &Entry, _: [usize; 3]) -> Result<()> {
        kernel.program().map(drop)
    }
}

struct Allocation {
    address: usize,
    world: Arc<Mutex<World>>,
}

impl Memory for Allocation {
    fn address(&self) -> usize {
        self.address
    }

    fn recycle(&self) {
        lock(&self.world).recycle(self.address);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        lock(&self.world).free(self.address);
    }
}
