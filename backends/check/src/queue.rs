//! A queue that runs each operation at once, and keeps a failure for the next wait.

use std::sync::{Arc, Mutex};

use isokern_core::backend::{Conflict, Endpoint, Job, Marker, Passed, Queue, lock};
use isokern_core::{Error, KernelFailure, Result};

use crate::world::World;

pub struct CheckQueue {
    id: usize,
    world: Arc<Mutex<World>>,
    failure: Option<(u64, Error)>,
}

impl CheckQueue {
    pub fn new(id: usize, world: Arc<Mutex<World>>) -> Self {
        Self { id, world, failure: None }
    }
}

impl Queue for CheckQueue {
    unsafe fn launch(&mut self, job: Job<'_>) -> Result<()> {
        if self.failure.is_none() {
            let failure = lock(&self.world).launch(self.id, job)?;
            self.failure = failure.map(|failure| (job.sequence, failure.into()));
        }
        Ok(())
    }

    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { lock(&self.world).copy(from, to, bytes, self.failure.is_none()) }
    }

    fn record(&mut self) -> Result<Arc<dyn Marker>> {
        Ok(Passed::now())
    }

    fn wait_for(&mut self, _: &dyn Marker) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn failure(&self) -> Option<(u64, Error)> {
        self.failure.clone()
    }

    fn clear_failure(&mut self) -> Result<()> {
        self.failure = None;
        Ok(())
    }

    fn id(&self) -> usize {
        self.id
    }

    fn explain(&mut self, job: Option<Job<'_>>, conflict: &Conflict) -> Option<KernelFailure> {
        let mut world = lock(&self.world);
        match job {
            Some(job) => world.try_launch(self.id, job, conflict).ok().flatten(),
            None => world.clash_with_copy(conflict),
        }
    }
}
