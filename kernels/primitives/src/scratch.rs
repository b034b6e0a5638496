//! Working memory that outlives a call.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;

use isokern::Result;
use isokern::prelude::*;

use crate::Primitives;

/// Device memory for the primitives to work in. Keep one for each stream.
///
/// It grows to suit the longest call of each kind and element type, and then allocates no more.
#[derive(Default)]
pub struct Scratch {
    /// Tickets, flags and counts through which blocks cooperate.
    pub(crate) counters: Pool,
    pub(crate) keys: Pool,
    pub(crate) values: Pool,
    /// Stands in for an argument that a call leaves out.
    pub(crate) absent: Pool,
}

impl Scratch {
    /// Scratch memory that holds nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Begins a call that works in this memory and is queued on `stream`.
    pub fn on<'a>(&'a mut self, stream: &'a Stream) -> Primitives<'a> {
        Primitives::new(self, stream)
    }

    /// The device memory held, in bytes.
    pub fn bytes(&self) -> usize {
        [&self.counters, &self.keys, &self.values, &self.absent].iter().map(|pool| pool.bytes).sum()
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("bytes", &self.bytes()).finish()
    }
}

/// One buffer for each element type.
#[derive(Default)]
pub(crate) struct Pool {
    buffers: HashMap<TypeId, Box<dyn Any + Send>>,
    bytes: usize,
}

impl Pool {
    /// `len` elements with unspecified contents.
    pub(crate) fn take<T: Data>(&mut self, stream: &Stream, len: usize) -> Result<ViewMut<'_, T>> {
        let held = match self.buffers.entry(TypeId::of::<T>()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Box::new(stream.device().alloc::<T>(0)?)),
        };
        let buffer: &mut Buffer<T> = held.downcast_mut().expect("buffers are filed under their type");
        if buffer.len() < len {
            // Growing by a share keeps slowly rising lengths from allocating on every call.
            let larger = stream.device().alloc(len.max(buffer.len() + buffer.len() / 2))?;
            self.bytes += (larger.len() - buffer.len()) * size_of::<T>();
            *buffer = larger;
        }
        buffer.slice_mut(0..len)
    }
}
