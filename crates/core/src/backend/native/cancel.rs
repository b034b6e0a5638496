//! Ending the threads that may be waiting for one that has failed. An atomic does not know its launch, so each of
//! the host's threads notes which one it works on.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// How many launches of this process have been cancelled and have not ended yet.
static CANCELLED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static WATCHED: RefCell<Option<Arc<Cancellation>>> = const { RefCell::new(None) };
    static ACQUIRES: Cell<u8> = const { Cell::new(0) };
}

/// What a thread unwinds with when its launch has been cancelled.
pub struct Abandoned;

/// Whether a launch has been cancelled.
#[derive(Default)]
pub struct Cancellation(AtomicBool);

impl Cancellation {
    /// Makes the launch's threads give up at their next look at an atomic. True for the first caller.
    pub fn cancel(&self) -> bool {
        let is_first = !self.0.swap(true, Relaxed);
        CANCELLED.fetch_add(is_first.into(), Relaxed);
        is_first
    }

    /// Whether that has happened.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Makes this the launch of the kernel code that the calling thread runs, until the result is dropped.
    pub fn watch(self: &Arc<Self>) -> Watching {
        WATCHED.set(Some(self.clone()));
        Watching(())
    }
}

impl Drop for Cancellation {
    fn drop(&mut self) {
        if self.is_cancelled() {
            CANCELLED.fetch_sub(1, Relaxed);
        }
    }
}

/// What [`Cancellation::watch`] gives.
pub struct Watching(());

impl Drop for Watching {
    fn drop(&mut self) {
        WATCHED.set(None);
    }
}

/// Ends a thread that may be waiting for one that has failed.
#[inline(always)]
pub(crate) fn leave_if_failed() {
    #[cold]
    fn leave_if_own() {
        if WATCHED.with_borrow(|launch| launch.as_ref().is_some_and(|launch| launch.is_cancelled())) {
            std::panic::resume_unwind(Box::new(Abandoned));
        }
    }
    if CANCELLED.load(Relaxed) != 0 {
        leave_if_own();
    }
}

/// Now and then lets another thread run, which may be the one that this is waiting for.
#[inline]
pub(crate) fn give_way() {
    if ACQUIRES.replace(ACQUIRES.get().wrapping_add(1)) == u8::MAX {
        std::thread::yield_now();
    }
}
