//! One device of a runner, with its slots.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use isokern::{Context, Device};

use super::Common;
use crate::event::{Lifetime, Side, Slot};
use crate::monitor::{Injector, Ledger};
use crate::plan::{Place, is_host};
use crate::{Chain, Config, Error, Result, Size};

/// The memory that a runner holds on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// For permanent tables.
    pub permanent: Size,
    /// For arrays that were first lent for an event.
    pub event: Size,
    /// For scratch, and whatever else the chain has allocated.
    pub scratch: Size,
    /// The most that those three have ever been together.
    pub peak: Size,
    /// Page-locked host memory, for transfers.
    pub pinned: Size,
    /// How many allocations there have ever been.
    pub allocations: u64,
}

impl fmt::Display for MemoryUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { permanent, event, scratch, peak, pinned, allocations } = self;
        write!(
            f,
            "peak {peak}; now {permanent} permanent, {event} per event, {scratch} scratch and {pinned} pinned, "
        )?;
        write!(f, "after {allocations} allocations")
    }
}

pub struct DeviceState {
    pub device: Device,
    /// The CPU, if some steps are placed there and the device is something else.
    host: Option<Device>,
    ledger: Arc<Ledger>,
    injector: Arc<Injector>,
    /// How many events it may have at once.
    pub depth: usize,
    idle: Vec<Slot>,
    slots_made: usize,
    /// Whether it must be opened again before its next event.
    pub is_damaged: bool,
    /// Why it can never be used again.
    pub lost: Option<Error>,
    /// How many events in a row it has failed at twice.
    pub failed_events: usize,
    /// The CPU, once an event has fallen back to it.
    fallback: Option<Box<DeviceState>>,
}

/// The device with the chain's and the user's launch sizes.
fn tuned(chain: &impl Chain, device: &Device, config: &Config) -> Result<Context> {
    let kernels = chain.kernels();
    let mut sizes = HashMap::new();
    chain.launch_sizes()?.apply(&kernels, device.info(), &mut sizes)?;
    config.launch_sizes.apply(&kernels, device.info(), &mut sizes)?;
    Ok(device.tuned(|tuning| tuning.sizes = sizes))
}

impl DeviceState {
    pub fn new(chain: &impl Chain, device: &Device, common: &Common) -> Result<Self> {
        let plan = &common.plan;
        let config = &plan.config;
        let context = tuned(chain, device, config)?;
        if plan.uses(Place::Device) {
            let mut kernels = chain.kernels();
            if device.info().is_gpu {
                kernels.extend(chain.library_kernels());
            }
            context.compile(&kernels)?;
        }
        Ok(Self {
            device: device.clone(),
            host: (plan.uses(Place::Host) && !is_host(device)).then(|| device.open_host()).transpose()?,
            ledger: Ledger::new(config.memory_limit.map(|limit| limit.0)),
            injector: common.injector.clone(),
            depth: config.pipeline,
            idle: Vec::new(),
            slots_made: 0,
            is_damaged: false,
            lost: None,
            failed_events: 0,
            fallback: None,
        })
    }

    /// The CPU, on which no faults are injected.
    pub fn fallback(&mut self, chain: &impl Chain, common: &Common) -> Result<&mut DeviceState> {
        match &mut self.fallback {
            Some(state) => Ok(state),
            none => {
                let state = Self::new(chain, &self.device.open_host()?, common)?;
                Ok(none.insert(Box::new(Self { injector: Arc::new(Injector::new(None)), ..state })))
            }
        }
    }

    /// An idle slot, or else a new one.
    pub fn take_slot(&mut self, chain: &impl Chain, config: &Config) -> Result<Slot> {
        if let Some(error) = &self.lost {
            return Err(error.clone());
        }
        if let Some(slot) = self.idle.pop() {
            return Ok(slot);
        }
        if self.is_damaged {
            self.device = self.device.reopen()?;
            self.is_damaged = false;
        }
        let side =
            |device, ledger, injector| Side::new(&tuned(chain, device, config)?, config, ledger, injector);
        let device = side(&self.device, self.ledger.clone(), self.injector.clone())?;
        let host = self.host.as_ref().map(|cpu| side(cpu, Ledger::new(None), Arc::new(Injector::new(None))));
        self.slots_made += 1;
        Ok(Slot { number: self.slots_made, device, host: host.transpose()? })
    }

    pub fn put_back(&mut self, slot: Slot) {
        self.idle.push(slot);
    }

    /// Frees the memory and streams of its idle slots, and says whether there were any.
    pub fn clear(&mut self) -> bool {
        !std::mem::take(&mut self.idle).is_empty()
    }

    pub fn memory(&self) -> MemoryUse {
        let bytes = |lifetime| self.idle.iter().map(|slot| slot.device.arena.borrow().bytes(lifetime)).sum();
        let totals = self.ledger.totals();
        let permanent = bytes(Lifetime::Permanent);
        let event = bytes(Lifetime::Event);
        MemoryUse {
            permanent: Size(permanent),
            event: Size(event),
            scratch: Size(totals.device.saturating_sub(permanent + event)),
            peak: Size(totals.peak),
            pinned: Size(totals.pinned),
            allocations: totals.allocations,
        }
    }
}
