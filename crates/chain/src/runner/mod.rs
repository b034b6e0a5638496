//! Takes events through a chain.

mod attempt;
mod device;
mod scheduler;

use std::borrow::Borrow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use isokern::{Device, DeviceInfo};

use crate::event::Scales;
use crate::monitor::Injector;
use crate::plan::Plan;
use crate::{Chain, Config, Dump, Profile, Result};
use device::DeviceState;
pub use device::MemoryUse;
use scheduler::Scheduler;

/// Runs a chain on one or more devices. It keeps its streams and memory from event to event, and allocates only for
/// an event that needs more than any before.
pub struct Runner<C> {
    chain: C,
    states: Vec<DeviceState>,
    common: Arc<Common>,
}

/// What all of a runner's events share.
pub(crate) struct Common {
    pub plan: Plan,
    pub scales: Scales,
    pub injector: Arc<Injector>,
    /// The zero of profiles.
    pub epoch: Instant,
}

/// An event's output, and how it came about.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished<O> {
    /// What the chain gave.
    pub output: O,
    /// The device that gave it, which is the CPU after a fallback.
    pub device: DeviceInfo,
    /// The time from the start of its first attempt.
    pub elapsed: Duration,
    /// How many events ran together in that time.
    pub batch: usize,
    /// How often it was run again with more room.
    pub reruns: usize,
    /// Each fault that it met, and what was done about it.
    pub recoveries: Vec<String>,
    /// Empty unless [`Config::profile`] is set. The first event of a batch has that of the whole batch.
    pub profile: Profile,
    /// Empty unless [`Config::dump`] is set.
    pub dump: Dump,
}

impl<C: Chain> Runner<C> {
    /// Checks that the configuration is possible, and compiles the chain's kernels.
    pub fn new(chain: C, device: &Device, config: &Config) -> Result<Self> {
        Self::on_devices(chain, std::slice::from_ref(device), config)
    }

    /// The same for several devices, which take events in turn.
    pub fn on_devices(chain: C, devices: &[Device], config: &Config) -> Result<Self> {
        let (states, common) = Self::set_up(&chain, devices, config)?;
        Ok(Self { chain, states, common })
    }

    fn set_up(chain: &C, devices: &[Device], config: &Config) -> Result<(Vec<DeviceState>, Arc<Common>)> {
        let plan = Plan::new::<C>(config, devices)?;
        let scales = Scales::new(config.capacity_scale);
        let injector = Arc::new(Injector::new(config.fault));
        let common = Arc::new(Common { plan, scales, injector, epoch: Instant::now() });
        let states =
            devices.iter().map(|device| DeviceState::new(chain, device, &common)).collect::<Result<_>>()?;
        Ok((states, common))
    }

    /// Starts afresh with the same chain.
    pub(crate) fn reconfigure(&mut self, device: &Device, config: &Config) -> Result<()> {
        (self.states, self.common) = Self::set_up(&self.chain, std::slice::from_ref(device), config)?;
        Ok(())
    }

    /// The chain.
    pub fn chain(&self) -> &C {
        &self.chain
    }

    /// Takes one event through the chain.
    pub fn run(&mut self, input: &C::Input) -> Result<Finished<C::Output>> {
        self.run_all([input]).next().expect("each input has a result").1
    }

    /// Takes events through the chain, in batches and pipelines as configured, and gives each back with its result,
    /// in order. It reads only as far ahead as they need. One event's failure does not stop the others.
    pub fn run_all<'a, I: Borrow<C::Input> + 'a>(
        &'a mut self,
        inputs: impl IntoIterator<Item = I>,
    ) -> impl Iterator<Item = (I, Result<Finished<C::Output>>)> {
        Scheduler::new(&self.chain, &mut self.states, &self.common, inputs.into_iter().fuse())
    }

    /// The memory that it holds on each device.
    pub fn memory(&self) -> Vec<MemoryUse> {
        self.states.iter().map(DeviceState::memory).collect()
    }

    /// How many device operations there have been, as [`Fault`](crate::Fault) counts them.
    pub fn operations(&self) -> u64 {
        self.common.injector.operations()
    }
}
