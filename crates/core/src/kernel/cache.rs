//! A hint for the CPU's caches.

use crate::device;

/// Asks for `items[index]` to be brought into the cache, without waiting for it.
///
/// It changes no result, and an index out of range is no error. A GPU, which hides such waits behind other threads,
/// does nothing.
#[device(crate = crate)]
#[on_gpu({ let _ = (items, index); })]
pub fn prefetch<T>(items: &[T], index: usize) {
    // An address far outside would cost a search of the page tables.
    let address = items.as_ptr().wrapping_add(index.min(items.len()));
    // SAFETY: a prefetch reads nothing and cannot fault, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast())
    };
    let _ = address;
}
