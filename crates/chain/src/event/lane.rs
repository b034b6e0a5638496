//! A stream with its share of a step's work.

use std::any::{Any, TypeId};
use std::cell::RefMut;
use std::ops::{Deref, Range};
use std::rc::Rc;

use isokern::prelude::*;

use super::download::Staged;
use super::side::StreamState;
use super::{Array, Download, Lifetime, Run, Side};
use crate::error::require;
use crate::plan::Place;
use crate::{Result, Table};

/// A stream on a step's device, with memory to work in. Pass it to `launch!` as a [`Stream`].
pub struct Lane<'r> {
    run: &'r Run,
    step: &'static str,
    place: Place,
    stream: &'r StreamState,
    items: Range<usize>,
    /// The items of all lanes of its spread. A main lane has none.
    all_items: usize,
}

/// The ends of the lanes of one [`Lane::spread`], for later work to wait for.
#[derive(Clone, Debug)]
pub struct Done {
    /// One for each lane; none if they all ran on the main stream.
    ends: Vec<Event>,
    lane_items: usize,
    all_items: usize,
}

impl Deref for Lane<'_> {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.stream.handle
    }
}

impl<'r> Lane<'r> {
    pub(super) fn main(run: &'r Run, step: &'static str, place: Place) -> Self {
        Self { run, step, place, stream: &run.slot.side(place).streams[0], items: 0..0, all_items: 0 }
    }

    fn side(&self) -> &'r Side {
        self.run.slot.side(self.place)
    }

    /// The items that this lane takes. A step's main lane has none.
    pub fn items(&self) -> Range<usize> {
        self.items.clone()
    }

    /// Its items with the one before and the one after, as if all items stood in a ring.
    pub fn with_neighbours(&self) -> impl Iterator<Item = usize> + use<> {
        let (Range { start, end }, all) = (self.items(), self.all_items);
        (start..if all == 0 { start } else { end + 2 }).map(move |item| (item + all - 1) % all)
    }

    /// The ranges into which [`spread`](Self::spread) divides this many items.
    pub fn divide(&self, items: usize) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let size = self.lane_items(items);
        (0..items).step_by(size).map(move |start| start..items.min(start + size))
    }

    fn lane_items(&self, items: usize) -> usize {
        let config = &self.run.common.plan.config;
        config.lane_items.unwrap_or(items.div_ceil(config.streams)).max(1)
    }

    /// Divides items, such as sectors or tiles, among lanes, and lets `queue` give each lane its work, in order.
    ///
    /// The lanes start after all that this one has queued, and may overlap each other and whatever it queues next.
    pub fn spread(&self, items: usize, mut queue: impl FnMut(&Lane<'r>) -> Result<()>) -> Result<Done> {
        require(self.all_items == 0, || "only a step's main lane can spread its work".into())?;
        let mut done = Done { ends: Vec::new(), lane_items: self.lane_items(items), all_items: items };
        let ranges = self.divide(items);
        let streams = &self.side().streams[1..];
        if streams.is_empty() {
            for items in ranges {
                queue(&Self { items, all_items: done.all_items, ..*self })?;
            }
            return Ok(done);
        }
        let start = self.record()?;
        streams.iter().take(ranges.len()).try_for_each(|stream| self.run.order(&stream.handle, &start))?;
        for (items, stream) in ranges.zip(streams.iter().cycle()) {
            queue(&Self { stream, items, all_items: done.all_items, ..*self })?;
            let end = stream.handle.record()?;
            stream.unjoined.replace(Some(end.clone()));
            done.ends.push(end);
        }
        Ok(done)
    }

    /// Makes this lane's later work wait for the lanes that took these items in an earlier spread of this step.
    pub fn after(&self, done: &Done, items: impl IntoIterator<Item = usize>) -> Result<()> {
        let mut is_awaited = vec![false; done.ends.len()];
        for item in items {
            require(item < done.all_items, || {
                format!("a lane waits for item {item}, but only {} were spread", done.all_items)
            })?;
            let lane = item / done.lane_items;
            if is_awaited.get_mut(lane).is_some_and(|awaited| !std::mem::replace(awaited, true)) {
                self.run.order(self, &done.ends[lane])?;
            }
        }
        Ok(())
    }

    fn lend<'a, T: Data>(&self, name: &'static str, len: usize, lifetime: Lifetime) -> Result<Array<'a, T>> {
        let buffer = self.side().arena.borrow_mut().lend(self, len, lifetime)?;
        let mut array = Array::new(name, len, self.place, buffer);
        if self.run.poisons() && self.side().monitor.needed().is_none() {
            self.poison(&mut array)?;
        }
        Ok(array)
    }

    /// An array that may last for the rest of the event. Its name says which [`Step`](crate::Step)s it follows.
    pub fn array<T: Data>(&self, name: &'static str, len: usize) -> Result<Array<'r, T>> {
        let array = self.lend(name, len, Lifetime::Event)?;
        self.run.arrays.borrow_mut().push(Rc::downgrade(&array.copies) as _);
        Ok(array)
    }

    /// An array for this lane alone.
    pub fn scratch<T: Data>(&self, len: usize) -> Result<Array<'_, T>> {
        self.lend("scratch", len, Lifetime::Scratch)
    }

    /// A table that is made and uploaded once for each device, and again after a fault. Kernels must not change it.
    pub fn permanent<T: Data>(
        &self,
        name: &'static str,
        values: impl FnOnce() -> Vec<T>,
    ) -> Result<Array<'_, T>> {
        let buffer = self.side().arena.borrow_mut().table(self, name, values)?;
        Ok(Array::new(name, buffer.len(), self.place, buffer))
    }

    /// A value that stays with this lane's stream until a fault, such as the primitives' `Scratch`.
    ///
    /// # Panics
    ///
    /// If the result of an earlier call is still held.
    pub fn state<S: Any + Default + Send>(&self) -> RefMut<'r, S> {
        RefMut::map(self.stream.values.borrow_mut(), |state| {
            let value = state.entry(TypeId::of::<S>()).or_insert_with(|| Box::new(S::default()));
            value.downcast_mut().expect("values are filed under their type")
        })
    }

    /// An [`array`](Self::array) with a copy of `values`.
    pub fn upload<T: Data>(&self, name: &'static str, values: &[T]) -> Result<Array<'r, T>> {
        let mut array = self.array(name, values.len())?;
        self.send(&mut array, |staged| staged.copy_from_slice(values))?;
        Ok(array)
    }

    /// Lets `fill` write every element of `to` in pinned memory, and queues the copy from there.
    pub fn send<'v, T: Data>(
        &self,
        to: impl Into<ViewMut<'v, T>>,
        fill: impl FnOnce(&mut [T]),
    ) -> Result<()> {
        let mut to = to.into();
        let mut staged = Staged::new(self.side(), to.len())?;
        fill(&mut staged.pinned().write()?[..to.len()]);
        self.copy(staged.pinned().slice(..to.len())?, &mut to)?;
        Ok(())
    }

    /// Queues a copy to the host.
    pub fn download<'v, T: Data>(&self, from: impl Into<View<'v, T>>) -> Result<Download<'r, T>> {
        let from = from.into();
        let mut staged = Staged::new(self.side(), from.len())?;
        self.copy(from.slice(..)?, staged.pinned().slice_mut(..from.len())?)?;
        Ok(Download { staged, len: from.len(), stream: &self.stream.handle })
    }

    /// Whether [`dump`](Self::dump) would keep a result of this name.
    pub fn dumps(&self, name: &str) -> bool {
        self.run.common.plan.dumps(name)
    }

    /// If dumps of this name were asked for, waits for the lane and keeps a copy of the values.
    ///
    /// The name is one of [`Chain::DUMPS`](crate::Chain::DUMPS), or one of those, a dot and more.
    pub fn dump<'v, T: Data>(&self, name: &str, values: impl Into<View<'v, T>>) -> Result<()> {
        if self.dumps(name) {
            let Range { start, end } = self.items;
            let name =
                if end - start < self.all_items { format!("{name}@{start}..{end}") } else { name.into() };
            self.run.dump.borrow_mut().push(Table::new(
                self.step,
                &name,
                &self.stream.handle.download(values)?,
            ));
        }
        Ok(())
    }
}
