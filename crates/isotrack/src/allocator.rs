//! The system's allocator, with huge pages for large blocks.

use std::alloc::{GlobalAlloc, Layout, System};

use isokern::backend::advise_huge_pages;

pub struct HugePages;

/// glibc reserves 64 MiB of address space for each arena, and makes one for each thread. Under `ulimit -v`, this keeps
/// them to a sixteenth of the limit.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn fit_arenas_to_address_space() {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: it writes only to `limit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    if let Ok(gibibytes) = i32::try_from(limit.rlim_cur >> 30) {
        // SAFETY: any positive number is allowed.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, gibibytes.max(1)) };
    }
}

fn advised(block: *mut u8, bytes: usize) -> *mut u8 {
    advise_huge_pages(block, bytes);
    block
}

// SAFETY: every block is the system allocator's.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        advised(unsafe { System.realloc(block, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}
