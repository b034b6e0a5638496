//! The worker threads of a device.

use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;

use isokern_core::backend::Process;
use isokern_core::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Kernels are inlined into one frame, which in debug builds is large.
pub const STACK_BYTES: usize = 16 << 20;

pub struct Pool {
    threads: ManuallyDrop<ThreadPool>,
    process: Process,
}

impl Pool {
    pub fn start(threads: usize) -> Result<Self> {
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let builder = builder.start_handler(|_| crate::float_mode::reset());
        let threads = builder.thread_name(|index| format!("isokern-{index}")).build().map_err(|error| {
            Error::unavailable(crate::NAME, format!("its threads did not start ({error}); ask for fewer"))
        })?;
        Ok(Self { threads: ManuallyDrop::new(threads), process: Process::current() })
    }

    /// Runs `work` on one of the threads, where rayon's calls use this pool, and blocks meanwhile.
    ///
    /// `ThreadPool::install` would let a caller that belongs to another pool run that pool's tasks while it waits. They
    /// may need the lock of the very stream that the caller holds.
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> Result<R> {
        self.process.check()?;
        if rayon::current_thread_index().is_none() {
            return Ok(self.threads.install(work));
        }
        let mut work = Some(work);
        let mut outcome = None;
        let mut task = || outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
        let task: &mut (dyn FnMut() + Send) = &mut task;
        // SAFETY: this function does not return or unwind before the sender has been dropped, after the task's last use.
        let task: &'static mut (dyn FnMut() + Send) = unsafe { std::mem::transmute(task) };
        let task = Task(task);
        let (running, ended) = mpsc::channel::<()>();
        self.threads.spawn(move || {
            task.run();
            drop(running);
        });
        let _ = ended.recv();
        Ok(outcome.expect("the task has run").unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

/// A task on another thread's stack. Unlike a reference, it promises nothing once it has run.
struct Task(*mut (dyn FnMut() + Send));

// SAFETY: what it points to may be sent.
unsafe impl Send for Task {}

impl Task {
    fn run(self) {
        // SAFETY: it was made from a unique reference, whose owner waits for this call.
        unsafe { (*self.0)() }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // A forked child has none of the threads, and their locks may be held for ever.
        if self.process.check().is_ok() {
            // SAFETY: it is not used again.
            unsafe { ManuallyDrop::drop(&mut self.threads) };
        }
    }
}
