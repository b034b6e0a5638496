//! All the device's memory, once for each schedule.
//!
//! Every launch runs under each schedule, on that schedule's memory. They are compared only where a result
//! reaches the host, so scratch memory is free to depend on the order of threads.

mod copy;
mod launch;

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use isokern_core::Result;
use isokern_core::backend::Conflict;

use crate::Settings;
use crate::code::Code;
use crate::memory::{Access, Area, Kind};
use crate::run::Launched;

/// One schedule's allocations, by the address that the host knows, which is that of the first schedule's.
type Areas = BTreeMap<usize, Area>;

pub struct World {
    settings: Settings,
    schedules: Vec<Areas>,
    pinned: BTreeSet<usize>,
    compiled: HashMap<TypeId, Arc<Code>>,
    history: Vec<Launched>,
}

impl World {
    pub fn new(settings: Settings) -> Self {
        let schedules = (0..settings.schedules).map(|_| Areas::new()).collect();
        Self { settings, schedules, pinned: BTreeSet::new(), compiled: HashMap::new(), history: Vec::new() }
    }

    pub fn allocate(&mut self, bytes: usize, is_written: bool) -> Result<usize> {
        let twins =
            self.schedules.iter().map(|_| Area::new(bytes, is_written)).collect::<Result<Vec<_>>>()?;
        let address = twins[0].address();
        for (areas, area) in self.schedules.iter_mut().zip(twins) {
            areas.insert(address, area);
        }
        Ok(address)
    }

    /// Notes that the host reads and writes an allocation directly.
    pub fn pin(&mut self, address: usize) {
        self.pinned.insert(address);
    }

    /// Makes device memory as if nothing had written it.
    pub fn recycle(&mut self, address: usize) {
        if !self.pinned.contains(&address) {
            self.areas(address).for_each(Area::forget);
        }
    }

    pub fn free(&mut self, address: usize) {
        self.schedules.iter_mut().for_each(|areas| drop(areas.remove(&address)));
        self.pinned.remove(&address);
    }

    /// The allocation that holds an address or ends at it, and the offset there.
    fn find(&self, address: usize) -> Option<(usize, usize)> {
        let (&start, area) = self.schedules[0].range(..=address).next_back()?;
        (address - start <= area.len()).then_some((start, address - start))
    }

    fn areas(&mut self, address: usize) -> impl Iterator<Item = &mut Area> {
        self.schedules.iter_mut().filter_map(move |areas| areas.get_mut(&address))
    }

    /// Makes a range the same under all schedules as it is under the first.
    fn agree(&mut self, address: usize, bytes: Range<usize>) {
        let mut areas = self.areas(address);
        if let Some(first) = areas.next() {
            areas.for_each(|area| area.receive(bytes.start, first, bytes.clone()));
        }
    }
}

/// An access of the other stream of a conflict that one of this kind to a range must not meet.
pub fn clash(
    history: &[Launched],
    conflict: &Conflict,
    area: &Area,
    bytes: Range<usize>,
    kind: Kind,
) -> Option<(usize, Access)> {
    area.shadow.accesses(bytes).find(|(_, other)| {
        let launched = &history[other.launch as usize];
        (other.kind != kind || kind == Kind::Write)
            && launched.queue == conflict.queue
            && launched.sequence > conflict.ordered_until
    })
}
