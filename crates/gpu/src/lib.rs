//! A backend for any device that runs isokern's C++: [`Gpu`] makes it from a thin [`Driver`].
//!
//! This crate is an internal part of isokern and follows no compatibility promise of its own.

mod cache;
mod context;
mod driver;
mod failure;
mod graphs;
mod known;
mod library;
mod modules;
mod printing;
mod queue;

use std::any::Any;
use std::sync::Arc;

use isokern_codegen::Specialisation;
pub use isokern_codegen::{Dialect, Mode};
use isokern_core::backend::{Backend, DeviceInfo, Memory, Placement, Queue};
use isokern_core::{Entry, Error, Result};

pub use cache::Cache;
pub use context::{Context, Function, Handle};
pub use driver::{Compiler, Dimensions, Driver, milliseconds};
pub use library::{Library, text};
use modules::Modules;

/// Why a GPU backend cannot be used, and what to do about it.
pub fn unavailable(backend: &str, cause: impl std::fmt::Display, remedy: &str) -> Error {
    Error::unavailable(backend, format!("{cause}. {remedy}, or use --backend cpu (ISOKERN_BACKEND=cpu)."))
}

/// The backend over a driver.
pub struct Gpu<D: Driver>(Arc<Device<D>>);

struct Device<D: Driver> {
    modules: Modules<D>,
    /// The failure reports of dropped queues: page-locked memory is slow to allocate.
    spare_reports: std::sync::Mutex<Vec<failure::Status>>,
    driver: D,
}

impl<D: Driver> Gpu<D> {
    /// A backend that compiles kernels in `mode`, and keeps them in `cache`.
    pub fn new(driver: D, mode: Mode, cache: Cache) -> Self {
        Self(Arc::new(Device {
            modules: Modules::new(mode, cache),
            spare_reports: Default::default(),
            driver,
        }))
    }
}

impl<D: Driver> Backend for Gpu<D> {
    fn info(&self) -> &DeviceInfo {
        self.0.driver.info()
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>> {
        match placement {
            Placement::Device => self.0.driver.allocate(bytes, true),
            Placement::Pinned => self.0.driver.pin(bytes, false),
        }
    }

    fn allocate_unwritten(&self, bytes: usize, any_bits: bool) -> Result<Box<dyn Memory>> {
        self.0.driver.allocate(bytes, !any_bits)
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::GpuQueue::new(self.0.clone(), self.0.driver.stream()?)?))
    }

    fn queue_on(&self, stream: &dyn Any) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::GpuQueue::new(self.0.clone(), self.0.driver.adopt(stream)?)?))
    }

    fn compile(&self, kernel: &Entry, block: [usize; 3]) -> Result<()> {
        let program = kernel.program()?;
        let is_shared = |&leaf: &usize| program.parameters[leaf].passing == isokern_ir::Passing::Shared;
        let shared = (0..program.parameters.len()).filter(is_shared).collect();
        let specialisation = Specialisation { block: Some(block), shared, ..Specialisation::default() };
        self.0.modules.get(&self.0.driver, kernel, specialisation).map(drop)
    }
}
