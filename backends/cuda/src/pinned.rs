//! Large blocks of page-locked memory.
//!
//! The driver faults in and locks small pages on one thread, which takes longer than copying them to the device. Huge pages
//! that all cores have touched are locked many times as fast.

use std::ffi::c_void;
use std::sync::Arc;

use isokern_core::backend::Memory;
use isokern_gpu::{Context, Handle};
use memmap2::MmapMut;

use crate::context::Primary;
use crate::ffi::CU_MEMHOSTREGISTER_PORTABLE;
use crate::ffi::driver::{cuMemHostRegister_v2, cuMemHostUnregister};

const PAGE_BYTES: usize = 4 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Less is not worth a thread.
const SHARE_BYTES: usize = 2 * HUGE_PAGE_BYTES;

/// The lock goes before the pages.
struct Registered {
    lock: Handle<Primary, *mut c_void>,
    _pages: MmapMut,
}

impl Memory for Registered {
    fn address(&self) -> usize {
        self.lock.address()
    }
}

/// Zeros for copies, but not for kernels. `None` if they are too few, or if the system refuses.
pub fn in_huge_pages(context: &Arc<Primary>, bytes: usize) -> Option<Box<dyn Memory>> {
    if bytes < SHARE_BYTES || cfg!(not(target_os = "linux")) {
        return None;
    }
    let mut pages = MmapMut::map_anon(bytes.checked_next_multiple_of(HUGE_PAGE_BYTES)?).ok()?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok()?;
    touch(&mut pages);
    let start = pages.as_mut_ptr().cast();
    // SAFETY: the pages stay mapped until the handle has been dropped.
    let register =
        |_: &mut _| unsafe { cuMemHostRegister_v2(start, pages.len(), CU_MEMHOSTREGISTER_PORTABLE) };
    let lock = context.create("lock pages", start, register, cuMemHostUnregister).ok()?;
    Some(Box::new(Registered { lock, _pages: pages }))
}

/// The driver faults in the share of any thread that cannot start.
fn touch(pages: &mut [u8]) {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let share_bytes = pages.len().div_ceil(cores).next_multiple_of(SHARE_BYTES);
    std::thread::scope(|scope| {
        for share in pages.chunks_mut(share_bytes) {
            let write = || share.iter_mut().step_by(PAGE_BYTES).for_each(|byte| *byte = 0);
            let _ = std::thread::Builder::new().spawn_scoped(scope, write);
        }
    });
}
