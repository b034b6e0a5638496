//! One attempt at an event or a batch.

use std::cell::{Cell, RefCell};
use std::rc::Weak;
use std::sync::Arc;

use isokern::Event;
use isokern::prelude::Stream;

use super::array::Movable;
use super::{Capacity, Lane, Slot};
use crate::inspect::{Dump, NvtxRange, Profile};
use crate::plan::Place;
use crate::runner::Common;
use crate::{Error, Result, Size};

/// One attempt at an event or a batch, with the streams and memory that it has to itself.
pub struct Run {
    pub(super) slot: Slot,
    pub(super) common: Arc<Common>,
    /// Where the current step runs.
    place: Cell<Option<Place>>,
    /// The arrays that may move between steps.
    pub(super) arrays: RefCell<Vec<Weak<dyn Movable>>>,
    pub(super) dump: RefCell<Dump>,
    range: Cell<Option<NvtxRange>>,
}

impl Run {
    pub(crate) fn new(slot: Slot, common: Arc<Common>) -> Self {
        Self {
            slot,
            common,
            place: None.into(),
            arrays: RefCell::default(),
            dump: RefCell::default(),
            range: None.into(),
        }
    }

    /// Whether a step is among those chosen to run.
    pub fn includes(&self, step: &str) -> bool {
        self.common.plan.step(step).is_some()
    }

    /// The most memory that the runner may hold on the device, for a chain that can cut its work into pieces.
    pub fn memory_limit(&self) -> Option<Size> {
        self.common.plan.config.memory_limit
    }

    /// Begins a step, and gives its main lane. That comes after all lanes of the step before, and the arrays that
    /// the step reads and writes have been brought to its device.
    pub fn step(&self, name: &str) -> Result<Lane<'_>> {
        let Some((step, place)) = self.common.plan.step(name) else {
            return Err(Error::Config(format!(
                "the chain cannot do without step {name:?}, which is not among those to run"
            )));
        };
        let place = self.slot.resolve(place);
        drop(self.range.take());
        self.range.set(NvtxRange::start(name));
        tracing::debug!(device = self.slot.side(place).device.info().backend, "step {name}");
        self.slot.sides().for_each(|side| side.monitor.begin(step.name));

        if let Some(before) = self.place.replace(Some(place)) {
            let side = self.slot.side(before);
            for end in side.streams.iter().filter_map(|stream| stream.unjoined.take()) {
                self.order(side.main(), &end)?;
            }
            if before != place {
                side.main().wait()?;
            }
        }
        if self.slot.host.is_some() {
            let arrays: Vec<_> = self.arrays.borrow().iter().filter_map(Weak::upgrade).collect();
            arrays
                .iter()
                .filter(|array| step.uses(array.name()))
                .try_for_each(|array| array.move_to(place, &self.slot))?;
            // The CPU must not reuse or read what is still being copied.
            self.slot.device.main().wait()?;
        }
        Ok(Lane::main(self, step.name, place))
    }

    /// Room for a list that is expected to have at most `estimate` elements. Its kernels count all of them, and
    /// store those that fit; the chain then passes the count to [`confirm`](Self::confirm).
    pub fn capacity(&self, name: &'static str, estimate: usize) -> Capacity {
        self.common.scales.capacity(name, estimate)
    }

    /// Gives an [`Error::Overflow`] if any count is over its capacity, and makes more room for the next attempt.
    pub fn confirm(&self, counts: impl IntoIterator<Item = (Capacity, usize)>) -> Result<()> {
        let mut verdict = Ok(());
        for (capacity, needed) in counts.into_iter().filter(|(capacity, needed)| *needed > capacity.get()) {
            self.common.scales.raise(capacity, needed);
            verdict = verdict.and(Err(Error::Overflow { name: capacity.name, room: capacity.get(), needed }));
        }
        verdict
    }

    /// Makes a stream wait for an event of another lane.
    pub(super) fn order(&self, stream: &Stream, event: &Event) -> Result<()> {
        if !self.slot.device.monitor.injector.loses_wait() {
            stream.wait_for(event)?;
        }
        Ok(())
    }

    /// Whether new arrays are filled. Unwritten parts would differ between two dumps, and the `check` backend
    /// would report them when they are moved.
    pub(super) fn poisons(&self) -> bool {
        let config = &self.common.plan.config;
        config.debug
            || !config.dumps.is_empty()
            || (self.slot.host.is_some() && !self.slot.device.device.info().is_gpu)
    }

    /// Waits for all that the chain has queued. The slot comes back if it is fit for another event.
    pub(crate) fn end<O>(self, result: Result<O>) -> (Option<Slot>, Result<(O, Profile, Dump)>) {
        let Self { slot, common, dump, .. } = self;
        let finished = slot.sides().try_for_each(|side| side.finish());
        if let Some((needed, limit)) = slot.device.monitor.needed().zip(common.plan.config.memory_limit)
            && finished.is_ok()
        {
            return (None, Err(Error::MemoryLimit { needed: Size(needed), limit }));
        }
        let profile = finished.and_then(|()| Profile::of(&slot, common.epoch));
        match (profile, result) {
            // The chain's own verdict may rest on what a failed kernel left behind.
            (_, Err(error @ Error::Device(_))) | (Err(error), _) => (None, Err(error)),
            (Ok(profile), result) => (Some(slot), result.map(|output| (output, profile, dump.into_inner()))),
        }
    }
}
