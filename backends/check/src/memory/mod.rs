//! Memory that threads can share, with what is known about each word of it.

mod order;
mod shadow;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use isokern_core::Result;
use isokern_core::backend::{HostMemory, Memory};
use isokern_ir::{Literal, Scalar};

use crate::shape::Shape;
pub use order::{Clock, Observer};
pub use shadow::{Access, Kind, Shadow};

/// One allocation, or one part of a block's shared memory.
pub struct Area {
    memory: HostMemory,
    len: usize,
    /// Whether each byte has been written; `None` if all started so.
    written: Option<Vec<bool>>,
    /// What it is an array of, once a kernel has said so.
    pub element: Option<Arc<Shape>>,
    pub shadow: Shadow,
    /// What the release stores of this launch have published at each offset.
    pub released: HashMap<usize, Clock>,
}

impl Area {
    pub fn new(len: usize, is_written: bool) -> Result<Self> {
        let (memory, written) = (HostMemory::zeroed(len)?, (!is_written).then(|| vec![false; len]));
        Ok(Self { memory, len, written, element: None, shadow: Shadow::default(), released: HashMap::new() })
    }

    pub fn duplicate(&self) -> Result<Self> {
        let mut twin = Self::new(self.len, true)?;
        twin.write(0, self.bytes(0..self.len));
        (twin.written, twin.element, twin.shadow) =
            (self.written.clone(), self.element.clone(), self.shadow.clone());
        Ok(twin)
    }

    pub fn address(&self) -> usize {
        self.memory.address()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Notes the type of the elements.
    pub fn holds(&mut self, element: &Arc<Shape>) {
        if self.element.is_none() {
            self.shadow = Shadow::new(element.leaves.iter().map(|(_, ty)| ty.size()).min().unwrap_or(1));
            self.element = Some(element.clone());
        }
    }

    /// Makes it as new, for another block or another owner.
    pub fn forget(&mut self) {
        self.written.iter_mut().for_each(|written| written.fill(false));
        self.shadow.forget(0..self.len);
        self.released.clear();
    }

    #[inline]
    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        assert!(range.start <= range.end && range.end <= self.len, "lowering checks every index");
        // SAFETY: the range is inside the memory. The host writes only pinned memory, and not while a
        // stream uses it.
        unsafe { std::slice::from_raw_parts(self.memory.start().add(range.start), range.len()) }
    }

    #[inline]
    pub fn write(&mut self, at: usize, bytes: &[u8]) {
        assert!(at + bytes.len() <= self.len, "lowering checks every index");
        // SAFETY: the range is inside the memory, and nothing else uses it while a stream writes it.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), self.memory.start().add(at), bytes.len()) };
        if let Some(written) = &mut self.written {
            written[at..at + bytes.len()].fill(true);
        }
    }

    /// Fills it from the host's memory.
    ///
    /// # Safety
    ///
    /// `from` is valid for reading as many bytes as the area has.
    pub unsafe fn fill_from(&mut self, from: *const u8) {
        // SAFETY: the caller's promise.
        unsafe { std::ptr::copy_nonoverlapping(from, self.memory.start(), self.len) };
    }

    /// The scalar at an offset.
    pub fn scalar(&self, at: usize, ty: Scalar) -> Literal {
        let mut word = [0; 8];
        word[..ty.size()].copy_from_slice(self.bytes(at..at + ty.size()));
        Literal::new(ty, u64::from_le_bytes(word))
    }

    pub fn is_padding(&self, byte: usize) -> bool {
        self.element.as_ref().is_some_and(|element| element.leaf_at(byte).is_none())
    }

    /// The first byte of a range that is not padding and has never been written.
    #[inline]
    pub fn first_unwritten(&self, mut range: Range<usize>) -> Option<usize> {
        let written = self.written.as_ref()?;
        range.find(|&byte| !written[byte] && !self.is_padding(byte))
    }

    /// Takes over a range of another area, with all that is known about it.
    pub fn receive(&mut self, at: usize, from: &Self, range: Range<usize>) {
        self.write(at, from.bytes(range.clone()));
        if let Some(source) = from.written.as_ref().filter(|_| from.first_unwritten(range.clone()).is_some())
        {
            let written = self.written.get_or_insert_with(|| vec![true; self.len]);
            written[at..at + range.len()].copy_from_slice(&source[range.clone()]);
        }
        from.element.iter().for_each(|element| self.holds(element));
        self.shadow.forget(at..at + range.len());
        self.shadow.inherit(at, &from.shadow, range);
    }

    /// A range of it as an area of its own.
    pub fn extract(&self, range: Range<usize>) -> Result<Self> {
        let mut part = Self::new(range.len(), true)?;
        part.receive(0, self, range);
        Ok(part)
    }

    /// Names the element that holds a byte, counting from `start`.
    pub fn name(&self, byte: usize, start: usize) -> String {
        match &self.element {
            Some(element) => format!("element {}", (byte - start) / element.size),
            None => format!("byte {}", byte - start),
        }
    }
}
