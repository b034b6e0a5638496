//! Makes calls on other threads, and gives up on one that takes too long.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use isokern_core::backend::{Process, last_compile, lock};
use isokern_core::{Error, Result};

/// A call may lower a kernel or interpret one, and both recurse.
const STACK_BYTES: usize = 16 << 20;

type Call = Box<dyn FnOnce() + Send>;

pub struct Watch {
    device: String,
    timeout: Duration,
    is_stuck: AtomicBool,
    process: Process,
    /// The threads that are not in a call. Each ends when its sender is dropped.
    idle: Mutex<Vec<Sender<Call>>>,
}

impl Watch {
    pub fn new(device: String, timeout: Duration) -> Arc<Self> {
        Arc::new(Self {
            device,
            timeout,
            is_stuck: AtomicBool::new(false),
            process: Process::current(),
            idle: Mutex::default(),
        })
    }

    /// An `Err` if the device is stuck, or if this is a forked child, which has none of the watch's threads.
    pub fn check(&self) -> Result<()> {
        self.process.check()?;
        if self.is_stuck.load(Ordering::Acquire) {
            Err(Error::stuck(&self.device, self.timeout))
        } else {
            Ok(())
        }
    }

    /// Makes a call unless the device is stuck. A call that is not made is leaked, with all that it owns.
    pub fn call<R: Send + 'static>(&self, call: impl FnOnce() -> Result<R> + Send + 'static) -> Result<R> {
        let worker = match self.check().and_then(|()| self.worker()) {
            Ok(worker) => worker,
            Err(error) => {
                std::mem::forget(call);
                return Err(error);
            }
        };
        let (answer, answered) = mpsc::sync_channel(1);
        let task = move || drop(answer.send(catch_unwind(AssertUnwindSafe(call))));
        worker.send(Box::new(task)).expect("a worker outlives its sender");
        let mut patience = self.timeout;
        while !patience.is_zero() {
            if let Ok(outcome) = answered.recv_timeout(patience) {
                lock(&self.idle).push(worker);
                return outcome.unwrap_or_else(|panic| resume_unwind(panic));
            }
            patience = last_compile().map_or(Duration::ZERO, |at| self.timeout.saturating_sub(at.elapsed()));
        }
        self.is_stuck.store(true, Ordering::Release);
        // An answer that has come just now owns resources, and freeing them here could block.
        std::mem::forget(answered);
        Err(Error::stuck(&self.device, self.timeout))
    }

    fn worker(&self) -> Result<Sender<Call>> {
        if let Some(worker) = lock(&self.idle).pop() {
            return Ok(worker);
        }
        let (worker, calls) = mpsc::channel::<Call>();
        let thread = std::thread::Builder::new().name("isokern-watched".into()).stack_size(STACK_BYTES);
        match thread.spawn(move || calls.into_iter().for_each(|call| call())) {
            Ok(_) => Ok(worker),
            Err(error) => {
                // Nothing can wait for the work that the device already has, so it counts as stuck from now on.
                self.is_stuck.store(true, Ordering::Release);
                Err(Error::stuck(
                    format!("{} (no thread could watch it: {error})", self.device),
                    self.timeout,
                ))
            }
        }
    }
}

/// A part of a device, whose calls and whose release go through the watch.
pub struct Watched<T: ?Sized + Send + Sync + 'static> {
    /// Only taken when this is dropped.
    part: Option<Arc<T>>,
    pub watch: Arc<Watch>,
}

impl<T: ?Sized + Send + Sync + 'static> Watched<T> {
    pub fn new(part: Arc<T>, watch: &Arc<Watch>) -> Self {
        Self { part: Some(part), watch: watch.clone() }
    }

    /// The part, for calls that do not reach the device.
    pub fn direct(&self) -> &Arc<T> {
        self.part.as_ref().expect("it has not been dropped")
    }

    pub fn call<R: Send + 'static>(&self, call: impl FnOnce(&T) -> Result<R> + Send + 'static) -> Result<R> {
        let part = self.direct().clone();
        self.watch.call(move || call(&part))
    }
}

impl<T: ?Sized + Send + Sync + 'static> Drop for Watched<T> {
    fn drop(&mut self) {
        let part = self.part.take();
        let _ = self.watch.call(move || {
            drop(part);
            Ok(())
        });
    }
}
