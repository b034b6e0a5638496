//! Arrays that are borrowed from an arena, and follow the steps that use them.

use std::cell::{Cell, OnceCell};
use std::marker::PhantomData;
use std::ops::RangeBounds;
use std::rc::Rc;
use std::sync::Arc;

use isokern::{Buffer, Data, View, ViewMut, Viewable};

use super::{Lifetime, Slot};
use crate::Result;
use crate::plan::Place;

/// Elements on the device of the current step, which start unspecified. It is passed to kernels as a
/// [`Buffer`] is. Dropping it lets the arena lend its memory again, to work that comes after all its uses.
///
/// ```compile_fail,E0382
/// # fn step(lane: &isokern_chain::Lane) -> isokern_chain::Result<()> {
/// let counts = lane.scratch::<u32>(10)?;
/// drop(counts);
/// let _ = lane.download(&counts)?;
/// # Ok(()) }
/// ```
///
/// Scratch cannot leave its lane:
///
/// ```compile_fail,E0521
/// # fn step(step: &isokern_chain::Lane) -> isokern_chain::Result<()> {
/// let mut kept = Vec::new();
/// step.spread(36, |lane| Ok(kept.push(lane.scratch::<u32>(10)?)))?;
/// # Ok(()) }
/// ```
///
/// And no array can leave its event:
///
/// ```compile_fail
/// # use isokern_chain::{Array, Result, Run};
/// fn keep(run: &Run) -> Result<Array<'static, u32>> {
///     run.step("count")?.array("counts", 10)
/// }
/// ```
pub struct Array<'a, T> {
    pub(super) copies: Rc<Copies<T>>,
    owner: PhantomData<&'a ()>,
}

/// An array's memory in each place where it has been.
pub(super) struct Copies<T> {
    name: &'static str,
    len: usize,
    buffers: [OnceCell<Arc<Buffer<T>>>; 2],
    current: Cell<Place>,
    /// The current buffer's count of changes, when the other one last equalled it.
    equal_at: Cell<Option<u64>>,
}

impl<T: Data> Copies<T> {
    fn buffer(&self) -> &Buffer<T> {
        self.buffers[self.current.get() as usize].get().expect("an array is somewhere")
    }

    fn view(&self) -> View<'_, T> {
        self.buffer().slice(..self.len).expect("the buffer is long enough")
    }
}

/// An array of any element type.
pub(super) trait Movable {
    fn name(&self) -> &'static str;

    /// Makes it current in a place, which has finished all earlier work. A copy is queued on the device's main stream.
    fn move_to(&self, place: Place, slot: &Slot) -> Result<()>;
}

impl<T: Data> Movable for Copies<T> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn move_to(&self, place: Place, slot: &Slot) -> Result<()> {
        if place == self.current.get() {
            return Ok(());
        }
        let side = slot.side(place);
        let target = &self.buffers[place as usize];
        if target.get().is_none() {
            _ = target.set(side.arena.borrow_mut().lend(side.main(), self.len, Lifetime::Event)?);
        }
        let from = self.view();
        let is_unchanged = self.equal_at.get() == Some(self.buffer().changes());
        self.current.set(place);
        if !is_unchanged {
            slot.device.main().copy(from, self.view().writable())?;
        }
        self.equal_at.set(Some(self.buffer().changes()));
        Ok(())
    }
}

impl<T: Data> Array<'_, T> {
    pub(super) fn new(name: &'static str, len: usize, place: Place, buffer: Arc<Buffer<T>>) -> Self {
        let buffers = <[OnceCell<_>; 2]>::default();
        _ = buffers[place as usize].set(buffer);
        Self {
            copies: Rc::new(Copies { name, len, buffers, current: place.into(), equal_at: None.into() }),
            owner: PhantomData,
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.copies.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All of it, to read during the current step.
    pub fn view(&self) -> View<'_, T> {
        self.copies.view()
    }

    /// All of it, to write during the current step.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.view().writable()
    }

    /// A range of it, to read.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> isokern::Result<View<'_, T>> {
        self.view().slice(range)
    }

    /// A range of it, to write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> isokern::Result<ViewMut<'_, T>> {
        self.view_mut().slice_mut(range)
    }
}

impl<T: Data> std::fmt::Debug for Array<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Array").field("name", &self.copies.name).field("len", &self.len()).finish()
    }
}

impl<'a, T: Data> From<&'a Array<'_, T>> for View<'a, T> {
    fn from(array: &'a Array<'_, T>) -> Self {
        array.view()
    }
}

impl<'a, T: Data> From<&'a mut Array<'_, T>> for ViewMut<'a, T> {
    fn from(array: &'a mut Array<'_, T>) -> Self {
        array.view_mut()
    }
}

impl<T: Data> Viewable for Array<'_, T> {
    type Element = T;

    fn view(&self) -> View<'_, T> {
        self.view()
    }

    fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.view_mut()
    }
}
