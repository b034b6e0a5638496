//! The processes that share a run: one alone, or the ranks that `mpirun` or `srun` has started.

mod dispatcher;
mod gpu;
#[cfg(feature = "mpi")]
mod mpi;

use std::hash::Hash;
use std::ops::AddAssign;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use self::dispatcher::Answer;
pub use self::dispatcher::{Dispatcher, Ticket};
pub use self::gpu::own_gpu;

/// Where Open MPI, MPICH and Slurm put the number of processes that they have started.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// Hands out each event once.
pub trait Queue {
    /// `held` is the file that the caller has in memory.
    fn take(&mut self, held: Option<usize>) -> Option<Ticket>;

    /// Must follow the reading of each file, and come before the next `take`.
    fn announce(&mut self, file: usize, events: usize);
}

impl Queue for Dispatcher {
    fn take(&mut self, held: Option<usize>) -> Option<Ticket> {
        if let Answer::Take(ticket) = Dispatcher::take(self, held) { Some(ticket) } else { None }
    }

    fn announce(&mut self, file: usize, events: usize) {
        Dispatcher::announce(self, file, events);
    }
}

/// One of several processes.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "mpi"), allow(dead_code))]
pub struct Rank {
    pub global: usize,
    /// Among those of its machine.
    pub local: usize,
}

/// How many events got each verdict. A file that cannot be read counts as one.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub written: usize,
    pub skipped: usize,
    pub failures: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.written += other.written;
        self.skipped += other.skipped;
        self.failures += other.failures;
    }
}

impl Tally {
    pub fn events(&self) -> usize {
        self.written + self.skipped + self.failures
    }
}

/// Has `work` take the dispatcher's events, together with any other ranks, whose `plan` must be the same. One
/// process gets the tally of all, and the others get `None`.
#[cfg_attr(not(feature = "mpi"), allow(unused_variables))]
pub fn share(
    mut dispatcher: Dispatcher,
    plan: &impl Hash,
    work: impl FnOnce(&mut dyn Queue, Option<Rank>) -> Result<Tally>,
) -> Result<Option<Tally>> {
    let size = SIZE_VARIABLES.iter().find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
    if let Some(size @ 2..) = size {
        #[cfg(feature = "mpi")]
        return mpi::share(dispatcher, size, plan, work);
        #[cfg(not(feature = "mpi"))]
        crate::log::say!(
            "warning: this is one of {size} processes, but it will do every event itself: \
             to share them, build isotrack with --features mpi"
        );
    }
    let tally = work(&mut dispatcher, None)?;
    check_drained(&dispatcher).map(|()| Some(tally))
}

fn check_drained(dispatcher: &Dispatcher) -> Result<()> {
    ensure!(dispatcher.is_drained(), "some events were never started: run the command again with --resume");
    Ok(())
}
