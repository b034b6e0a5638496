//! A backend that gives every call to another one a time limit.
//!
//! Polling would not do: a kernel on the CPU runs inside its launch, and a GPU's driver also blocks when it
//! loads a kernel, frees memory or has a full queue.

mod watch;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use isokern_core::backend::{
    Backend, Conflict, Endpoint, Job, Marker, Memory, Placement, Queue, lock, own_marker,
};
use isokern_core::{DeviceInfo, Entry, Error, KernelFailure, Result};

use watch::{Watch, Watched};

pub struct Watchdog(Watched<dyn Backend>);

impl Watchdog {
    pub fn new(backend: Arc<dyn Backend>, timeout: Duration) -> Self {
        let watch = Watch::new(format!("{} ({})", backend.info().backend, backend.info().name), timeout);
        Self(Watched::new(backend, &watch))
    }

    fn memory(&self, memory: Box<dyn Memory>) -> Box<dyn Memory> {
        Box::new(Watched::<dyn Memory>::new(memory.into(), &self.0.watch))
    }
}

impl Backend for Watchdog {
    fn info(&self) -> &DeviceInfo {
        self.0.direct().info()
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>> {
        self.0.call(move |backend| backend.allocate(bytes, placement)).map(|memory| self.memory(memory))
    }

    fn allocate_unwritten(&self, bytes: usize, any_bits: bool) -> Result<Box<dyn Memory>> {
        self.0
            .call(move |backend| backend.allocate_unwritten(bytes, any_bits))
            .map(|memory| self.memory(memory))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        let queue = self.0.call(|backend| backend.queue())?;
        Ok(Box::new(WatchedQueue::new(Arc::new(Mutex::new(queue)), &self.0.watch)))
    }

    fn compile(&self, &kernel: &Entry, block: [usize; 3]) -> Result<()> {
        self.0.call(move |backend| backend.compile(&kernel, block))
    }

    fn may_time_out(&self) -> bool {
        true
    }
}

impl Memory for Watched<dyn Memory> {
    fn address(&self) -> usize {
        self.direct().address()
    }

    fn recycle(&self) {
        // The next call reports a device that is stuck.
        self.watch.check().iter().for_each(|()| self.direct().recycle());
    }
}

type WatchedQueue = Watched<Mutex<Box<dyn Queue>>>;

impl Queue for WatchedQueue {
    unsafe fn launch(&mut self, job: Job<'_>) -> Result<()> {
        let Job { kernel: &kernel, shape, sequence, folds, joins_graph, .. } = job;
        let arguments = job.arguments.detached();
        self.call(move |queue| {
            let job = Job { kernel: &kernel, shape, arguments: &arguments, sequence, folds, joins_graph };
            // SAFETY: the caller's promise. The host layer never frees memory that a stuck device was given.
            unsafe { lock(queue).launch(job) }
        })
    }

    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        // SAFETY: as for a launch.
        self.call(move |queue| unsafe { lock(queue).copy(from, to, bytes) })
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>> {
        Ok(Arc::new(Watched::new(self.call(|queue| lock(queue).record())?, &self.watch)))
    }

    fn wait_for(&mut self, marker: &dyn Marker) -> Result<()> {
        let marker = own_marker::<Watched<dyn Marker>>(marker)?.direct().clone();
        self.call(move |queue| lock(queue).wait_for(&*marker))
    }

    fn finish(&mut self) -> Result<()> {
        self.call(|queue| lock(queue).finish())
    }

    fn failure(&self) -> Option<(u64, Error)> {
        // A call that is stuck still holds the lock.
        self.direct().try_lock().ok()?.failure()
    }

    fn clear_failure(&mut self) -> Result<()> {
        self.call(|queue| lock(queue).clear_failure())
    }

    fn id(&self) -> usize {
        lock(self.direct()).id()
    }

    fn explain(&mut self, job: Option<Job<'_>>, conflict: &Conflict) -> Option<KernelFailure> {
        self.watch.check().ok()?;
        lock(self.direct()).explain(job, conflict)
    }
}

impl Marker for Watched<dyn Marker> {
    fn wait(&self) -> Result<()> {
        self.call(|marker| marker.wait())
    }

    fn since(&self, earlier: &dyn Marker) -> Result<Duration> {
        let earlier = own_marker::<Self>(earlier)?.direct().clone();
        self.call(move |marker| marker.since(&*earlier))
    }
}
