//! A queue over a driver's stream.

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use isokern_core::backend::{Arguments, Endpoint, Job, Marker, Queue, lock, own_marker};
use isokern_core::{Error, Result};
use isokern_ir::Passing;
use smallvec::SmallVec;

use super::failure::Status;
use super::graphs::Graphs;
use super::known::Known;
use super::modules::Module;
use super::{Device, Dimensions, Driver, printing};

/// No more launches than this are held back for one graph.
const LONGEST_SERIES: usize = 512;

/// With this much for each thread, a large GPU sets a gigabyte aside.
const MUCH_LOCAL_BYTES: usize = 4 << 10;

/// A launch that is held back, and only needs to be given to the driver.
pub struct Ready<D: Driver> {
    module: Arc<Module<D>>,
    grid: Dimensions,
    arguments: Arguments,
    /// Its number on the queue, less that of the first launch of its series.
    pub offset: u64,
}

impl<D: Driver> PartialEq for Ready<D> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.module, &other.module)
            && (self.grid, self.offset) == (other.grid, other.offset)
            && self.arguments.bytes() == other.arguments.bytes()
    }
}

impl<D: Driver> Ready<D> {
    pub fn call(&self) -> Call<'_, D> {
        Call { module: &self.module, grid: self.grid, arguments: &self.arguments }
    }
}

/// What the driver needs for a launch.
pub struct Call<'a, D: Driver> {
    module: &'a Module<D>,
    grid: Dimensions,
    arguments: &'a Arguments,
}

impl<D: Driver> Call<'_, D> {
    /// Queues it, to report any failure under the number `sequence`.
    ///
    /// # Safety
    ///
    /// As for [`Queue::launch`].
    pub unsafe fn launch(
        &self,
        driver: &D,
        stream: &D::Stream,
        status: &Status,
        sequence: u64,
    ) -> Result<()> {
        let context = status.context(self.module.number, sequence);
        let mut parameters = SmallVec::<[*mut c_void; 64]>::new();
        parameters.push((&raw const context).cast_mut().cast());
        for (leaf, parameter) in self.module.program.parameters.iter().enumerate() {
            let bytes = self.arguments.address(leaf).cast_mut();
            parameters.push(bytes.cast());
            if matches!(parameter.passing, Passing::ReadOnly | Passing::Writable | Passing::Shared) {
                parameters.push(bytes.wrapping_add(size_of::<usize>()).cast());
            }
        }
        // SAFETY: the parameters are in the order that `emit` declares them; the rest is the caller's promise.
        let launched = unsafe { driver.launch(stream, &self.module.function, self.grid, &mut parameters) };
        launched.map_err(|error| self.explain(error))
    }

    /// A driver does not say when it has no room for the threads' variables.
    #[cold]
    fn explain(&self, error: Error) -> Error {
        let program = &self.module.program;
        match error {
            Error::Device(why) if program.footprint.variables >= MUCH_LOCAL_BYTES => Error::Device(format!(
                "{why}; each thread of kernel {} needs {} bytes for its variables, which the device sets aside for as \
                 many threads as it can run at once. Free some of its memory, or keep large arrays in a buffer",
                program.name, program.footprint.variables
            )),
            error => error,
        }
    }
}

pub struct GpuQueue<D: Driver> {
    graphs: Graphs<D>,
    known: Known<D>,
    /// The launches that are held back, to run as a graph.
    series: Vec<Ready<D>>,
    /// The number of the first launch of the latest series.
    first: u64,
    /// Why a series could not be queued. The call that ended it may not be its owner's, so this is kept as
    /// a kernel's failure is.
    refused: Option<(u64, Error)>,
    stream: D::Stream,
    /// Only taken when the queue is dropped.
    status: Option<Status>,
    device: Arc<Device<D>>,
}

const LIVE: &str = "the queue has not been dropped";

impl<D: Driver> GpuQueue<D> {
    pub(super) fn new(device: Arc<Device<D>>, stream: D::Stream) -> Result<Self> {
        let spare = lock(&device.spare_reports).pop();
        let status = Some(spare.map_or_else(|| Status::new(&device.driver, &stream), Ok)?);
        Ok(Self {
            graphs: Graphs::new(),
            known: Known::new(),
            series: Vec::new(),
            first: 0,
            refused: None,
            stream,
            status,
            device,
        })
    }

    fn status(&self) -> &Status {
        self.status.as_ref().expect(LIVE)
    }

    #[inline]
    fn end_series(&mut self) {
        if self.series.is_empty() {
            return;
        }
        let (series, status) = (std::mem::take(&mut self.series), self.status.as_ref().expect(LIVE));
        // SAFETY: the promise of `Queue::launch` holds for each of them until it has run.
        let queued =
            unsafe { self.graphs.run(&self.device.driver, &self.stream, status, self.first, series) };
        self.refused = queued.err().map(|error| (self.first, error));
    }
}

impl<D: Driver> Queue for GpuQueue<D> {
    unsafe fn launch(&mut self, job: Job<'_>) -> Result<()> {
        if !job.joins_graph || self.series.len() == LONGEST_SERIES {
            self.end_series();
        }
        let (module, grid) = self.known.resolve(&self.device, &job)?;
        if self.refused.is_some() {
            return Ok(());
        }
        if !job.joins_graph {
            let (call, status) =
                (Call { module, grid, arguments: job.arguments }, self.status.as_ref().expect(LIVE));
            let (driver, stream) = (&self.device.driver, &self.stream);
            // SAFETY: the caller's promise.
            let launch = || unsafe { call.launch(driver, stream, status, job.sequence) };
            return match job.arguments.transcript() {
                Some(transcript) => {
                    printing::run((driver, stream, status), &module.program, transcript, launch)
                }
                None => launch(),
            };
        }
        if self.series.is_empty() {
            self.first = job.sequence;
        }
        let (arguments, offset) = (job.arguments.detached(), job.sequence - self.first);
        self.series.push(Ready { module: module.clone(), grid, arguments, offset });
        Ok(())
    }

    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        self.end_series();
        // SAFETY: the caller's promise.
        unsafe { self.device.driver.copy(&self.stream, from, to, bytes) }
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>> {
        self.end_series();
        Ok(Arc::new(GpuMarker {
            event: self.device.driver.record(&self.stream)?,
            device: self.device.clone(),
        }))
    }

    fn wait_for(&mut self, marker: &dyn Marker) -> Result<()> {
        self.end_series();
        self.device.driver.follow(&self.stream, &own_marker::<GpuMarker<D>>(marker)?.event)
    }

    fn finish(&mut self) -> Result<()> {
        self.end_series();
        self.device.driver.finish(&self.stream)
    }

    fn failure(&self) -> Option<(u64, Error)> {
        self.status().failure(&self.device.modules, self.first).or_else(|| self.refused.clone())
    }

    fn clear_failure(&mut self) -> Result<()> {
        self.refused = None;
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
