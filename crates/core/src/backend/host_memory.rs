//! Memory from the host's allocator.

use super::{ALIGNMENT, Memory};
use crate::{Error, Result};

/// Zeros in the host's memory, for backends that need nothing more.
pub struct HostMemory {
    /// What the allocator gave, with room to align. Asking it for the alignment would make it write the
    /// zeros itself, where it can otherwise leave that to the operating system.
    block: *mut u8,
    layout: std::alloc::Layout,
}

// SAFETY: it only owns the allocation, and hands out its address.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    /// This many zeros, aligned to [`ALIGNMENT`].
    pub fn zeroed(bytes: usize) -> Result<Self> {
        let layout = std::alloc::Layout::array::<u8>(bytes.saturating_add(ALIGNMENT));
        let layout = layout.map_err(|_| Error::out_of_memory(bytes))?;
        // SAFETY: the size is not zero.
        let block = unsafe { std::alloc::alloc_zeroed(layout) };
        if block.is_null() { Err(Error::out_of_memory(bytes)) } else { Ok(Self { block, layout }) }
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.block.map_addr(|address| address.next_multiple_of(ALIGNMENT))
    }
}

impl Memory for HostMemory {
    fn address(&self) -> usize {
        self.start().expose_provenance()
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { std::alloc::dealloc(self.block, self.layout) }
    }
}
