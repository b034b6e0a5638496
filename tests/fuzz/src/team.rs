//! A block for the oracle, from the standard library's threads and locks. Its methods mean what the manual says.
#![allow(missing_docs)]

use std::ops::{BitAnd, BitOr, BitXor};
use std::sync::{Condvar, Mutex};
use std::{array, panic, thread};

use crate::data::{Input, TEAM_SIZE, Trace};
use crate::panics::line_of_panic;

/// The plain side of a case whose threads work together.
pub type Teamwork = fn(&Input, &mut Trace, Thread<Board>, &[Atomic<u64>]);

/// Stands for a cell too.
#[derive(Default)]
pub struct Atomic<T>(Mutex<T>);

pub trait Integer: Copy + Ord + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Integer for $ty {
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
        }
    )*};
}

integers!(u32 u64 i64);

macro_rules! updates {
    ($($name:ident($old:ident, $value:ident) $new:expr;)*) => {$(
        pub fn $name(&self, $value: T) -> T {
            self.update(|$old| $new)
        }
    )*};
}

impl<T: Integer> Atomic<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Gives the old value.
    fn update(&self, change: impl FnOnce(T) -> T) -> T {
        let mut held = self.0.lock().unwrap();
        let old = *held;
        *held = change(old);
        old
    }

    updates! {
        swap(_old, value) value;
        add(old, value) old.plus(value);
        sub(old, value) old.minus(value);
        min(old, value) old.min(value);
        max(old, value) old.max(value);
        and(old, value) old & value;
        or(old, value) old | value;
        xor(old, value) old ^ value;
    }

    pub fn get(&self) -> T {
        self.update(|old| old)
    }

    pub fn set(&self, value: T) {
        self.swap(value);
    }

    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        let old = self.update(|old| if old == current { new } else { old });
        if old == current { Ok(old) } else { Err(old) }
    }
}

pub struct Board {
    pub cells: [Atomic<u64>; TEAM_SIZE],
    pub unsigned: [Atomic<u32>; TEAM_SIZE],
    pub signed: [Atomic<i64>; TEAM_SIZE],
}

#[derive(Default)]
struct Barrier {
    waiting: usize,
    rounds: u64,
    /// Whether a thread has failed, and so will never come.
    is_broken: bool,
}

/// Ends a thread that waits at a broken barrier.
struct GivesUp;

struct Block<S> {
    index: usize,
    size: usize,
    shared: S,
    barrier: Mutex<Barrier>,
    changed: Condvar,
    /// What each thread brings to a collective.
    offers: [Atomic<u64>; TEAM_SIZE],
}

pub struct Thread<'a, S> {
    block: &'a Block<S>,
    index: usize,
}

impl<S> Clone for Thread<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Thread<'_, S> {}

impl<'a, S> Thread<'a, S> {
    pub fn thread_index(self) -> usize {
        self.index
    }

    pub fn block_index(self) -> usize {
        self.block.index
    }

    pub fn block_size(self) -> usize {
        self.block.size
    }

    pub fn shared(self) -> &'a S {
        &self.block.shared
    }

    pub fn sync(self) {
        let mut barrier = self.block.barrier.lock().unwrap();
        let round = barrier.rounds;
        barrier.waiting += 1;
        if barrier.waiting == self.block.size {
            barrier.waiting = 0;
            barrier.rounds += 1;
            self.block.changed.notify_all();
        }
        let barrier =
            self.block.changed.wait_while(barrier, |it| it.rounds == round && !it.is_broken).unwrap();
        if barrier.rounds == round {
            drop(barrier);
            panic::resume_unwind(Box::new(GivesUp));
        }
    }

    /// The values of all threads.
    fn gather(self, value: u64) -> Vec<u64> {
        self.block.offers[self.index].set(value);
        self.sync();
        let values = self.block.offers[..self.block.size].iter().map(Atomic::get).collect();
        self.sync();
        values
    }

    pub fn block_count_if(self, condition: bool) -> usize {
        self.gather(condition.into()).into_iter().filter(|&vote| vote == 1).count()
    }

    pub fn block_any(self, condition: bool) -> bool {
        self.block_count_if(condition) > 0
    }

    pub fn block_all(self, condition: bool) -> bool {
        self.block_count_if(condition) == self.block.size
    }

    pub fn block_broadcast(self, value: u64, thread: usize) -> u64 {
        self.gather(value)[thread]
    }

    pub fn block_reduce(self, value: u64, combine: fn(u64, u64) -> u64) -> u64 {
        self.gather(value).into_iter().reduce(combine).expect("a block has a thread")
    }

    pub fn block_scan(self, value: u64, combine: fn(u64, u64) -> u64) -> u64 {
        self.gather(value).into_iter().take(self.index + 1).reduce(combine).expect("it has its own value")
    }
}

/// Runs one block, with a thread for each input. Gives their traces, or the threads that failed with their lines.
pub(crate) fn run_block(
    work: Teamwork,
    index: usize,
    inputs: &[Input],
    totals: &[Atomic<u64>],
) -> Result<Vec<Trace>, Vec<(usize, u32)>> {
    let shared = Board { cells: zeros(), unsigned: zeros(), signed: zeros() };
    let block = &Block {
        index,
        size: inputs.len(),
        shared,
        barrier: Mutex::default(),
        changed: Condvar::new(),
        offers: zeros(),
    };
    let mut traces = vec![Trace::default(); inputs.len()];
    let failures = &Mutex::new(Vec::new());
    thread::scope(|scope| {
        for (index, trace) in traces.iter_mut().enumerate() {
            scope.spawn(move || {
                let Some(line) =
                    line_of_panic(|| work(&inputs[index], trace, Thread { block, index }, totals))
                else {
                    return;
                };
                // A thread that gives up has no line.
                failures.lock().unwrap().extend((line != 0).then_some((index, line)));
                block.barrier.lock().unwrap().is_broken = true;
                block.changed.notify_all();
            });
        }
    });
    let mut failures = failures.lock().unwrap().clone();
    failures.sort();
    if failures.is_empty() { Ok(traces) } else { Err(failures) }
}

fn zeros<T: Default>() -> [Atomic<T>; TEAM_SIZE] {
    array::from_fn(|_| Atomic::default())
}
