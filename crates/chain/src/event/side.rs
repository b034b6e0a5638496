//! The streams and memory that one event at a time uses.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use isokern::Context;
use isokern::prelude::*;

use super::arena::Arena;
use super::download::Staging;
use crate::inspect::Clock;
use crate::monitor::{Injector, Ledger, Monitor};
use crate::plan::Place;
use crate::{Config, Result};

/// A stream, with what a chain keeps for it between events.
pub struct StreamState {
    pub handle: Stream,
    pub values: RefCell<HashMap<TypeId, Box<dyn Any + Send>>>,
    /// The end of its last lane, until the main stream has been made to wait for that.
    pub unjoined: RefCell<Option<Event>>,
}

/// One device's part of a slot.
pub struct Side {
    pub device: Context,
    pub monitor: Arc<Monitor>,
    /// The main stream, and then those of the lanes if there are to be several.
    pub streams: Vec<StreamState>,
    pub arena: RefCell<Arena>,
    pub staging: RefCell<Staging>,
    pub clock: Option<Clock>,
}

impl Side {
    pub fn new(
        device: &Context,
        config: &Config,
        ledger: Arc<Ledger>,
        injector: Arc<Injector>,
    ) -> Result<Self> {
        let clock = config.profile.then(|| Clock::start(&**device.backend())).transpose()?;
        let (monitor, device) = Monitor::attach(device, config, ledger, injector);
        let new_stream = |_| {
            Ok(StreamState {
                handle: device.stream()?,
                values: RefCell::default(),
                unjoined: RefCell::default(),
            })
        };
        let count = config.streams + usize::from(config.streams > 1);
        let streams = (0..count).map(new_stream).collect::<Result<_>>()?;
        Ok(Self { device, monitor, streams, arena: RefCell::default(), staging: RefCell::default(), clock })
    }

    pub fn main(&self) -> &Stream {
        &self.streams[0].handle
    }

    /// Waits for all its work, and readies it for another event.
    pub fn finish(&self) -> Result<()> {
        for stream in &self.streams {
            stream.unjoined.take();
            stream.handle.wait()?;
        }
        self.staging.borrow_mut().reset();
        Ok(())
    }
}

/// One place in a device's pipeline.
pub struct Slot {
    /// What tells it from the device's other slots.
    pub number: usize,
    pub device: Side,
    /// The CPU, if some steps are placed there and the device is something else.
    pub host: Option<Side>,
}

impl Slot {
    /// Where a step with this place really runs.
    pub fn resolve(&self, place: Place) -> Place {
        if self.host.is_some() { place } else { Place::Device }
    }

    pub fn side(&self, place: Place) -> &Side {
        self.host.as_ref().filter(|_| place == Place::Host).unwrap_or(&self.device)
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        std::iter::once(&self.device).chain(&self.host)
    }
}
