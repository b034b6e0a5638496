//! A layer between a chain and its device, which sees every operation.
//!
//! It counts memory, injects faults, logs and times. After a fault it fails every operation, as a broken device
//! would, so that a fault which strikes where no error can be returned is still noticed.
//!
//! Past the memory limit it only pretends to allocate, launch and copy, up to the first download. So the event
//! asks for all its memory, and the error can say how much that is.

mod fault;
mod ledger;
mod queue;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use isokern::backend::{Backend, Memory, Placement, Queue, lock};
use isokern::{Context, DeviceInfo, Entry, Error, Result};

pub use fault::{Fault, Injector};
pub use ledger::{Ledger, Totals};
pub use queue::Timed;

use crate::Config;

/// What the layer knows about the work of one event on one device.
pub struct Monitor {
    /// The device's own backend.
    backend: Arc<dyn Backend>,
    ledger: Arc<Ledger>,
    pub injector: Arc<Injector>,
    checks_kernels: bool,
    is_timed: bool,
    queues: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    step: &'static str,
    broken: Option<Error>,
    /// The most memory that was asked for, once that has passed the limit.
    needed: Option<usize>,
    timed: Vec<Timed>,
}

impl Monitor {
    /// A monitor, and the device as seen through it.
    pub fn attach(
        device: &Context,
        config: &Config,
        ledger: Arc<Ledger>,
        injector: Arc<Injector>,
    ) -> (Arc<Self>, Context) {
        let monitor = Arc::new(Self {
            backend: device.backend().clone(),
            ledger,
            injector,
            checks_kernels: config.debug,
            is_timed: config.profile,
            queues: 0.into(),
            state: Mutex::default(),
        });
        (monitor.clone(), device.layered(Layer(monitor)))
    }

    pub fn begin(&self, step: &'static str) {
        lock(&self.state).step = step;
    }

    /// The memory that was asked for, if that is over the limit.
    pub fn needed(&self) -> Option<usize> {
        lock(&self.state).needed
    }

    /// The operations that have been timed since the last call.
    pub fn take_timed(&self) -> Vec<Timed> {
        std::mem::take(&mut lock(&self.state).timed)
    }

    /// Does an operation, unless the device has failed or is to fail now.
    fn operate<R>(&self, what: &str, operation: impl FnOnce() -> Result<R>) -> Result<R> {
        let broken = lock(&self.state).broken.clone();
        broken.map_or_else(|| self.injector.admit(what), Err).and_then(|()| operation()).inspect_err(
            |error| {
                if matches!(error, Error::Device(_) | Error::Spoiled(_)) {
                    lock(&self.state).broken.get_or_insert_with(|| error.clone());
                }
            },
        )
    }

    fn allocate(
        &self,
        bytes: usize,
        placement: Placement,
        allocate: impl FnOnce() -> Result<Box<dyn Memory>>,
    ) -> Result<Box<dyn Memory>> {
        tracing::trace!(bytes, ?placement, "allocate");
        if placement == Placement::Pinned || (self.needed().is_none() && self.ledger.has_room_for(bytes)) {
            return self
                .operate("an allocation", allocate)
                .map(|memory| self.ledger.enter(memory, bytes, placement));
        }
        let memory = self.ledger.pretend(bytes);
        let Totals { device, pretended, .. } = self.ledger.totals();
        let needed = &mut lock(&self.state).needed;
        *needed = Some(device + pretended).max(*needed);
        Ok(memory)
    }
}

struct Layer(Arc<Monitor>);

impl Backend for Layer {
    fn info(&self) -> &DeviceInfo {
        self.0.backend.info()
    }

    fn allocate(&self, bytes: usize, placement: Placement) -> Result<Box<dyn Memory>> {
        self.0.allocate(bytes, placement, || self.0.backend.allocate(bytes, placement))
    }

    fn allocate_unwritten(&self, bytes: usize, any_bits: bool) -> Result<Box<dyn Memory>> {
        self.0.allocate(bytes, Placement::Device, || self.0.backend.allocate_unwritten(bytes, any_bits))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        let queue = self.0.operate("making a stream", || self.0.backend.queue())?;
        let number = self.0.queues.fetch_add(1, Ordering::Relaxed);
        Ok(Box::new(queue::Monitored { queue, number, monitor: self.0.clone() }))
    }

    fn compile(&self, kernel: &Entry, block: [usize; 3]) -> Result<()> {
        self.0.backend.compile(kernel, block)
    }

    // With a limit, its memory may be pretended, which no other device's stream would know.
    fn shares_host_memory(&self) -> bool {
        self.info().abilities.is_host && !self.0.ledger.has_limit()
    }
}
