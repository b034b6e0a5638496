//! Pinned memory for transfers, and waiting for a download.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ops::Deref;
use std::task::Poll;

use isokern::PinnedRead;
use isokern::prelude::*;

use super::Side;
use crate::{Result, size_class};

/// Pinned buffers, each of which serves one transfer of an event: the nth of its element type.
#[derive(Default)]
pub struct Staging(HashMap<TypeId, Shelf>);

#[derive(Default)]
struct Shelf {
    buffers: Vec<Option<Box<dyn Any + Send>>>,
    taken: usize,
}

impl Staging {
    /// Lets the next event use all buffers. The last one has finished.
    pub fn reset(&mut self) {
        self.0.values_mut().for_each(|shelf| shelf.taken = 0);
    }
}

/// A buffer from a side's staging memory, which goes back when this is dropped.
pub struct Staged<'r, T: Data> {
    pinned: Option<Box<Pinned<T>>>,
    place: usize,
    side: &'r Side,
}

impl<'r, T: Data> Staged<'r, T> {
    /// At least `len` elements.
    pub fn new(side: &'r Side, len: usize) -> Result<Self> {
        let mut staging = side.staging.borrow_mut();
        let shelf = staging.0.entry(TypeId::of::<T>()).or_default();
        let place = shelf.taken;
        shelf.taken += 1;
        shelf.buffers.resize_with(shelf.buffers.len().max(shelf.taken), || None);
        let held = shelf.buffers[place].take().and_then(|it| it.downcast::<Pinned<T>>().ok());
        let pinned = match held.filter(|pinned| pinned.len() >= len) {
            Some(pinned) => pinned,
            None => Box::new(side.device.pinned(size_class(len))?),
        };
        Ok(Self { pinned: Some(pinned), place, side })
    }

    pub fn pinned(&mut self) -> &mut Pinned<T> {
        self.pinned.as_mut().expect("it has not been dropped")
    }
}

impl<T: Data> Drop for Staged<'_, T> {
    fn drop(&mut self) {
        let mut staging = self.side.staging.borrow_mut();
        let shelf = staging.0.entry(TypeId::of::<T>()).or_default();
        shelf.buffers[self.place] = self.pinned.take().map(|pinned| pinned as _);
    }
}

/// A copy to the host that has been queued.
#[must_use = "the values are only there once `read` has been awaited"]
pub struct Download<'r, T: Data> {
    pub(super) staged: Staged<'r, T>,
    pub(super) len: usize,
    pub(super) stream: &'r Stream,
}

impl<T: Data> Download<'_, T> {
    /// Lets the runner queue other events, then waits for the lane, and gives the values.
    pub async fn read(&mut self) -> Result<impl Deref<Target = [T]>> {
        pause().await;
        self.stream.wait()?;
        Ok(Values(self.staged.pinned().read()?, self.len))
    }
}

struct Values<'a, T: Data>(PinnedRead<'a, T>, usize);

impl<T: Data> Deref for Values<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0[..self.1]
    }
}

/// Gives control back to the runner once.
pub async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|_| {
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await
}
