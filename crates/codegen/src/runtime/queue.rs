//! A queue over a driver's stream.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use isokern_core::backend::{Endpoint, Job, Marker, Queue, lock, own_marker};
use isokern_core::{Error, Result};
use isokern_ir::Passing;

use super::failure::Status;
use super::{Device, Dimensions, Driver};
use crate::Specialisation;

pub struct GpuQueue<D: Driver> {
    stream: D::Stream,
    /// Only taken when the queue is dropped.
    status: Option<Status>,
    device: Arc<Device<D>>,
}

impl<D: Driver> GpuQueue<D> {
    pub(super) fn new(device: Arc<Device<D>>) -> Result<Self> {
        let (stream, spare) = (device.driver.stream()?, lock(&device.spare_reports).pop());
        let status = spare.map_or_else(|| Status::new(&device.driver, &stream), Ok)?;
        Ok(Self { stream, status: Some(status), device })
    }

    fn status(&self) -> &Status {
        self.status.as_ref().expect("the queue has not been dropped")
    }
}

impl<D: Driver> Queue for GpuQueue<D> {
    unsafe fn launch(&mut self, Job { kernel, shape, arguments, sequence }: Job<'_>) -> Result<()> {
        let Device { driver, modules, .. } = &*self.device;
        // Only the preferred shape is folded in, so that trying many sizes costs one more compile.
        let block = Some(shape.block).filter(|&block| block == kernel.block_size().preferred_dims());
        let module = modules.get(
            driver,
            kernel,
            Specialisation { block, shared: arguments.shared_leaves().collect() },
        )?;
        let shared_bytes = arguments.shared_bytes();
        let blocks = match shape.blocks {
            Some(blocks) => blocks,
            None => {
                let resident =
                    driver.resident_blocks(&module.function, shape.block.iter().product(), shared_bytes)?;
                [resident.max(1) * driver.info().processors, 1, 1]
            }
        };
        let context = self.status().context(module.number, sequence);
        let mut parameters: Vec<*mut c_void> = Vec::with_capacity(1 + 2 * module.program.parameters.len());
        parameters.push((&raw const context).cast_mut().cast());
        for (leaf, parameter) in module.program.parameters.iter().enumerate() {
            let bytes = arguments.address(leaf).cast_mut();
            parameters.push(bytes.cast());
            if matches!(parameter.passing, Passing::ReadOnly | Passing::Writable) {
                parameters.push(bytes.wrapping_add(size_of::<usize>()).cast());
            }
        }
        // The host layer has checked that these fit.
        let [blocks, threads] = [blocks, shape.block].map(|dims| dims.map(|extent| extent as u32));
        // SAFETY: the parameters are in the order that `emit` declares them; the rest is the caller's promise.
        unsafe {
            driver.launch(
                &self.stream,
                &module.function,
                Dimensions { blocks, threads, shared_bytes: shared_bytes as u32 },
                &mut parameters,
            )
        }
    }

    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.device.driver.copy(&self.stream, from, to, bytes) }
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(GpuMarker {
            event: self.device.driver.record(&self.stream)?,
            device: self.device.clone(),
        }))
    }

    fn wait_for(&mut self, marker: &dyn Marker) -> Result<()> {
        self.device.driver.follow(&self.stream, &own_marker::<GpuMarker<D>>(marker)?.event)
    }

    fn finish(&mut self) -> Result<()> {
        self.device.driver.finish(&self.stream)
    }

    fn failure(&self) -> Option<(u64, Error)> {
        self.status().failure(&self.device.modules)
    }

    fn clear_failure(&mut self) -> Result<()> {
        self.status().clear(&self.device.driver, &self.stream)
    }
}

impl<D: Driver> Drop for GpuQueue<D> {
    fn drop(&mut self) {
        let finished = self.finish().is_ok();
        lock(&self.device.spare_reports)
            .extend(self.status.take().filter(|status| finished && !status.has_failed()));
    }
}

struct GpuMarker<D: Driver> {
    event: D::Event,
    device: Arc<Device<D>>,
}

impl<D: Driver> Marker for GpuMarker<D> {
    fn wait(&self) -> Result<()> {
        self.device.driver.wait(&self.event)
    }

    fn since(&self, earlier: &dyn Marker) -> Result<Duration> {
        self.device.driver.elapsed(&own_marker::<Self>(earlier)?.event, &self.event)
    }
}
