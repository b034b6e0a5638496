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
        if block.is_null() {
            return Err(Error::out_of_memory(bytes));
        }
        advise_huge_pages(block, layout.size());
        Ok(Self { block, layout })
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.block.map_addr(|address| address.next_multiple_of(ALIGNMENT))
    }
}

/// Asks Linux for huge pages under a block, if that is large. They are faulted in twice as fast, and spare most searches
/// of the page tables.
pub fn advise_huge_pages(block: *const u8, bytes: usize) {
    const MIN_BYTES: usize = 4 << 20;
    if bytes >= MIN_BYTES && !block.is_null() {
        #[cfg(all(target_os = "linux", not(miri)))]
        // SAFETY: this advice changes no byte of any page. It is refused for those that are not mapped.
        unsafe {
            let before = block.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
            libc::madvise(block.wrapping_sub(before).cast_mut().cast(), before + bytes, libc::MADV_HUGEPAGE);
        }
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
