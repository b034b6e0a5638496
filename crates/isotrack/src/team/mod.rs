//! The processes that share a run: one alone, or the ranks that `mpirun` or `srun` has started.

mod dispatcher;
mod gpu;
mod launch;
#[cfg(feature = "mpi")]
mod mpi;

use std::fmt;
use std::hash::{BuildHasher, Hash, RandomState};
use std::ops::AddAssign;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use self::dispatcher::Answer;
pub use self::dispatcher::{Dispatcher, Ticket};
pub use self::gpu::own_gpu;

/// Tells one run's results from another's. All its processes have the same.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct RunId(u64);

impl RunId {
    pub fn random() -> Self {
        Self(RandomState::new().hash_one(std::process::id()))
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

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

/// Has `work` take the dispatcher's events, together with any other ranks, whose `plan` must be the same.
///
/// One process first calls `prepare`, with the number of any ranks, and at the end gets the tally of all. The others
/// get `None`.
#[cfg_attr(not(feature = "mpi"), allow(unused_variables))]
pub fn share(
    mut dispatcher: Dispatcher,
    plan: &impl Hash,
    prepare: impl FnOnce(Option<usize>) -> Result<RunId>,
    work: impl FnOnce(&mut dyn Queue, Option<Rank>, RunId) -> Result<Tally>,
) -> Result<Option<Tally>> {
    if let Some(size) = launch::size(|name| std::env::var(name).ok(), std::process::id()) {
        #[cfg(feature = "mpi")]
        let advice = match mpi::join()? {
            Some(universe) => return mpi::share(&universe, dispatcher, plan, prepare, work),
            None => {
                "MPI does not connect them; give srun one of the --mpi types that `srun --mpi=list` shows"
            }
        };
        #[cfg(not(feature = "mpi"))]
        let advice = "to share the events, build isotrack with --features mpi";
        // The lock on the output keeps the others from doing the same at once.
        crate::log::say!("warning: this seems to be one of {size} processes, but it works alone: {advice}");
    }
    let tally = work(&mut dispatcher, None, prepare(None)?)?;
    check_drained(&dispatcher).map(|()| Some(tally))
}

fn check_drained(dispatcher: &Dispatcher) -> Result<()> {
    ensure!(dispatcher.is_drained(), "some events were never started: run the command again with --resume");
    Ok(())
}
