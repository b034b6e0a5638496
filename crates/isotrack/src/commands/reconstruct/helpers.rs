//! The threads on which each kind of work runs meanwhile.
//!
//! A thread of rayon's that waits for a part of one task takes up another, and finishes that first. So a long task must
//! not share a pool with anything that is awaited sooner.

use std::sync::Mutex;
use std::sync::mpsc::{self, Sender};
use std::thread::Builder;

use isokern::backend::lock;
use rayon::{Scope, ThreadPoolBuilder};

/// A few files at once keep all threads busy with their pieces.
const MAX_READERS: usize = 8;

pub type Work<'a> = Box<dyn FnOnce() + Send + 'a>;

pub trait Helper<'a> {
    fn give(&self, work: Work<'a>);
}

impl<'a> Helper<'a> for Scope<'a> {
    fn give(&self, work: Work<'a>) {
        self.spawn(|_| work());
    }
}

impl<'a> Helper<'a> for Sender<Work<'a>> {
    fn give(&self, work: Work<'a>) {
        self.send(work).expect("the queue outlives its sender");
    }
}

#[derive(Clone, Copy)]
pub struct Helpers<'s, 'a> {
    /// Plain threads, which hand the pieces of their files to the global pool.
    pub reading: &'s dyn Helper<'a>,
    /// The global pool.
    pub brief: &'s dyn Helper<'a>,
    /// A pool of its own, as one table can take long on one thread.
    pub writing: &'s dyn Helper<'a>,
}

/// `work` gets none unless they are `wanted` and their threads can start.
pub fn with_helpers<'a, R>(wanted: bool, work: impl FnOnce(Option<Helpers<'_, 'a>>) -> R) -> R {
    let threads = rayon::current_num_threads();
    let start = || ThreadPoolBuilder::new().num_threads(threads).build().ok();
    let Some(pool) = wanted.then(start).flatten() else { return work(None) };
    let (reading, queue) = mpsc::channel::<Work<'a>>();
    let queue = Mutex::new(queue);
    let read = || std::iter::from_fn(|| lock(&queue).recv().ok()).for_each(|work| work());
    std::thread::scope(|scope| {
        // The readers end when this is dropped.
        let reading = reading;
        let started =
            (0..threads.min(MAX_READERS)).filter(|_| Builder::new().spawn_scoped(scope, read).is_ok());
        if started.count() == 0 {
            return work(None);
        }
        pool.in_place_scope(|writing| {
            rayon::in_place_scope(|brief| work(Some(Helpers { reading: &reading, brief, writing })))
        })
    })
}
