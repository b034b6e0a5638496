//! A queue that runs each operation at once, and keeps a failure for the next wait.

use std::sync::Arc;

use isokern_core::backend::{Endpoint, Job, Marker, Passed, Queue};
use isokern_core::{Error, Result};
use rayon::prelude::*;

use crate::pool::Pool;

/// One core cannot fill the memory bus, so longer copies are split into pieces of this size.
const COPY_PIECE_BYTES: usize = 1 << 20;

pub struct CpuQueue {
    pool: Arc<Pool>,
    failure: Option<(u64, Error)>,
}

impl CpuQueue {
    pub fn new(pool: Arc<Pool>) -> Self {
        Self { pool, failure: None }
    }
}

impl Queue for CpuQueue {
    unsafe fn launch(&mut self, job: Job<'_>) -> Result<()> {
        if self.failure.is_none() {
            // SAFETY: the caller's promise.
            let failure = self.pool.run(|| unsafe { crate::launch::run(job) })??;
            self.failure = failure.map(|failure| (job.sequence, failure.into()));
        }
        Ok(())
    }

    unsafe fn copy(&mut self, from: Endpoint, to: Endpoint, bytes: usize) -> Result<()> {
        let copy_piece = |piece: usize| {
            let offset = piece * COPY_PIECE_BYTES;
            let from = std::ptr::with_exposed_provenance::<u8>(from.address + offset);
            let to = std::ptr::with_exposed_provenance_mut(to.address + offset);
            // SAFETY: the caller's promise covers each piece, and the pieces are disjoint.
            unsafe { std::ptr::copy_nonoverlapping(from, to, COPY_PIECE_BYTES.min(bytes - offset)) }
        };
        match bytes.div_ceil(COPY_PIECE_BYTES) {
            1 => copy_piece(0),
            pieces => self.pool.run(|| (0..pieces).into_par_iter().for_each(copy_piece))?,
        }
        Ok(())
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
}
