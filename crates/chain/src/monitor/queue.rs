//! A stream's operations, as the monitor sees them.

use std::sync::Arc;

use isokern::backend::{Conflict, Endpoint, Job, Marker, Queue, lock};
use isokern::{Error, KernelFailure, Result};

use super::Monitor;
use crate::inspect::Work;

/// An operation between two markers.
pub struct Timed {
    pub work: Work,
    pub step: &'static str,
    pub stream: usize,
    pub markers: [Arc<dyn Marker>; 2],
}

pub struct Monitored {
    pub queue: Box<dyn Queue>,
    pub number: usize,
    pub monitor: Arc<Monitor>,
}

impl Monitor {
    /// Queues an operation, with markers around it if it is to be timed.
    fn time(
        &self,
        queue: &mut dyn Queue,
        stream: usize,
        work: Work,
        operation: impl FnOnce(&mut dyn Queue) -> Result<()>,
    ) -> Result<()> {
        let step = lock(&self.state).step;
        tracing::debug!(step, stream, "{work}");
        let start = self.is_timed.then(|| queue.record()).transpose()?;
        operation(queue)?;
        if let Some(start) = start {
            let markers = [start, queue.record()?];
            lock(&self.state).timed.push(Timed { work, step, stream, markers });
        }
        Ok(())
    }
}

/// Waits for a kernel, and blames it for any failure.
fn check_kernel(queue: &mut dyn Queue, job: Job) -> Result<()> {
    let blame = |why| format!("{why}, in kernel {}", job.kernel.name());
    queue.finish().map_err(|error| match error {
        Error::Device(why) => Error::Device(blame(why)),
        Error::Spoiled(why) => Error::Spoiled(blame(why)),
        other => other,
    })?;
    queue.failure().map_or(Ok(()), |(_, error)| Err(error))
}

impl Queue for Monitored {
    unsafe fn launch(&mut self, job: Job<'_>) -> Result<()> {
        let Self { queue, number, monitor } = self;
        if monitor.needed().is_some() {
            return Ok(());
        }
        monitor.operate("a launch", || {
            monitor.injector.sabotage(&mut **queue, monitor.backend.info(), job)?;
            if monitor.is_timed && job.shape.block_is_usual && !job.folds {
                // Otherwise the first launch would be charged with the compiler's time.
                monitor.backend.compile(job.kernel, job.shape.block)?;
            }
            // SAFETY: the caller's promise, and no memory is pretended.
            monitor.time(&mut **queue, *number, Work::Kernel(*job.kernel), |queue| unsafe {
                queue.launch(job)
            })?;
            if monitor.checks_kernels { check_kernel(&mut **queue, job) } else { Ok(()) }
        })
    }

    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        let Self { queue, number, monitor } = self;
        if let Some(needed) = monitor.needed() {
            // The host would take what it finds for a result.
            return if to.on_host { Err(Error::out_of_memory(needed)) } else { Ok(()) };
        }
        let work = match (from.on_host, to.on_host) {
            (true, false) => Work::Copy("upload", bytes),
            (false, true) => Work::Copy("download", bytes),
            _ => Work::Copy("copy", bytes),
        };
        // SAFETY: the caller's promise, and no memory is pretended.
        let copy = |queue: &mut dyn Queue| unsafe { queue.copy(from, to, bytes) };
        monitor.operate("a copy", || monitor.time(&mut **queue, *number, work, copy))
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>> {
        self.monitor.operate("recording an event", || self.queue.record())
    }

    fn wait_for(&mut self, marker: &dyn Marker) -> Result<()> {
        self.monitor.operate("waiting for an event", || self.queue.wait_for(marker))
    }

    fn finish(&mut self) -> Result<()> {
        // Memory is freed once this returns, so even a wait that is to fail must wait.
        let finished = self.queue.finish();
        if let Err(Error::Stuck { .. } | Error::Spoiled(_)) = finished {
            return finished;
        }
        self.monitor.operate("waiting for a stream", || finished)
    }

    fn failure(&self) -> Option<(u64, Error)> {
        self.queue.failure()
    }

    fn clear_failure(&mut self) -> Result<()> {
        self.queue.clear_failure()
    }

    fn id(&self) -> usize {
        self.queue.id()
    }

    fn explain(&mut self, job: Option<Job<'_>>, conflict: &Conflict) -> Option<KernelFailure> {
        self.monitor.needed().is_none().then(|| self.queue.explain(job, conflict)).flatten()
    }
}
