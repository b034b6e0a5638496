//! Shares events among MPI ranks. Every rank reconstructs, and a second thread of rank 0 answers their requests.
//!
//! Only tickets travel: each rank reads and writes the files itself.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mpi::Threading;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Source};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Answer, Dispatcher, Queue, Rank, RunId, Tally, Ticket, check_drained};
use crate::log::say;

/// MPI's own waits spin, which would take a core from the tracker.
const POLL: Duration = Duration::from_micros(200);
/// How long to wait for a file that another rank is reading, before asking again.
const PATIENCE: Duration = Duration::from_millis(10);
const ROOT: i32 = 0;

#[derive(Serialize, Deserialize)]
enum Message {
    Take {
        held: Option<usize>,
    },
    Announce {
        file: usize,
        events: usize,
    },
    /// A rank's last. It has no tally if it gave up.
    Finish(Option<Tally>),
}

/// `None` if MPI knows of no other process.
pub fn join() -> Result<Option<Universe>> {
    let (universe, threading) =
        mpi::initialize_with_threading(Threading::Serialized).context("MPI was started twice")?;
    if universe.world().size() == 1 {
        return Ok(None);
    }
    ensure!(threading >= Threading::Serialized, "this MPI library cannot be called from a second thread");
    Ok(Some(universe))
}

pub fn share(
    universe: &Universe,
    dispatcher: Dispatcher,
    plan: &impl Hash,
    prepare: impl FnOnce(Option<usize>) -> Result<RunId>,
    work: impl FnOnce(&mut dyn Queue, Option<Rank>, RunId) -> Result<Tally>,
) -> Result<Option<Tally>> {
    let world = universe.world();
    let size = world.size() as usize;
    check_same_plan(&world, plan)?;
    let run_id = if world.rank() == ROOT {
        let _exit = ExitOnPanic;
        let prepared = prepare(Some(size));
        (1..world.size()).for_each(|rank| send(rank, &prepared.as_ref().ok()));
        prepared?
    } else {
        // If the first rank has failed, it says why.
        let (_, Some(run_id)) = receive() else { return Ok(None) };
        run_id
    };
    let rank =
        Rank { global: world.rank() as usize, local: world.split_shared(world.rank()).rank() as usize };
    let work = |queue: &mut dyn Queue| {
        let _exit = ExitOnPanic;
        // Told at once, as no rank can exit before the others have finished.
        work(queue, Some(rank), run_id)
            .inspect_err(|error| say!("error: rank {}: {error:#}", rank.global))
            .ok()
    };

    if world.rank() != ROOT {
        send(ROOT, &Message::Finish(work(&mut Remote)));
        return Ok(None);
    }
    let dispatcher = Mutex::new(dispatcher);
    let (own, mut tallies) = thread::scope(|scope| {
        let server = scope.spawn(|| serve(&dispatcher, size - 1));
        (work(&mut Local(&dispatcher)), server.join().expect("a panic ends the process"))
    });
    tallies.push(own);
    let quitters = tallies.iter().filter(|tally| tally.is_none()).count();
    ensure!(quitters == 0, "{quitters} of {size} ranks gave up: --resume does any events that are left");
    let mut tally = Tally::default();
    tallies.into_iter().flatten().for_each(|other| tally += other);
    check_drained(&lock(&dispatcher)).map(|()| Some(tally))
}

fn check_same_plan(world: &SimpleCommunicator, plan: &impl Hash) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    plan.hash(&mut hasher);
    let mut all = vec![0_u64; world.size() as usize];
    world.all_gather_into(&hasher.finish(), &mut all[..]);
    ensure!(
        all.iter().all(|&hash| hash == all[0]),
        "the ranks differ in their files, their settings or --out: each must get the same, and see the same folders"
    );
    Ok(())
}

/// Answers the other ranks until each has finished, and gives their tallies.
fn serve(dispatcher: &Mutex<Dispatcher>, others: usize) -> Vec<Option<Tally>> {
    let (_exit, mut tallies) = (ExitOnPanic, Vec::new());
    while tallies.len() < others {
        match receive() {
            (rank, Message::Take { held }) => send(rank, &lock(dispatcher).take(held)),
            (_, Message::Announce { file, events }) => lock(dispatcher).announce(file, events),
            (_, Message::Finish(tally)) => tallies.push(tally),
        }
    }
    tallies
}

/// The queue of rank 0.
struct Local<'a>(&'a Mutex<Dispatcher>);

impl Queue for Local<'_> {
    fn take(&mut self, held: Option<usize>) -> Option<Ticket> {
        persist(|| lock(self.0).take(held))
    }

    fn announce(&mut self, file: usize, events: usize) {
        lock(self.0).announce(file, events);
    }
}

/// The queue of any other rank.
struct Remote;

impl Queue for Remote {
    fn take(&mut self, held: Option<usize>) -> Option<Ticket> {
        persist(|| {
            send(ROOT, &Message::Take { held });
            receive().1
        })
    }

    fn announce(&mut self, file: usize, events: usize) {
        send(ROOT, &Message::Announce { file, events });
    }
}

fn persist(ask: impl Fn() -> Answer) -> Option<Ticket> {
    loop {
        match ask() {
            Answer::Take(ticket) => return Some(ticket),
            Answer::Wait => thread::sleep(PATIENCE),
            Answer::Done => return None,
        }
    }
}

fn lock(dispatcher: &Mutex<Dispatcher>) -> MutexGuard<'_, Dispatcher> {
    dispatcher.lock().expect("a panic ends the process")
}

fn send(rank: i32, message: &impl Serialize) {
    let bytes = serde_json::to_vec(message).expect("messages hold only numbers");
    SimpleCommunicator::world().process_at_rank(rank).send(&bytes[..]);
}

/// The next message, and who sent it.
fn receive<T: DeserializeOwned>() -> (i32, T) {
    loop {
        if let Some(probed) = SimpleCommunicator::world().any_process().immediate_matched_probe() {
            let (bytes, status) = mpi::traits::MatchedReceiveVec::matched_receive_vec::<u8>(probed);
            return (
                status.source_rank(),
                serde_json::from_slice(&bytes).expect("all ranks run one program"),
            );
        }
        thread::sleep(POLL);
    }
}

/// Unwinding would finalise MPI, and so wait for ranks that wait for this one. An exit makes the launcher end them.
struct ExitOnPanic;

impl Drop for ExitOnPanic {
    fn drop(&mut self) {
        if thread::panicking() {
            std::process::exit(101);
        }
    }
}
