//! Which accesses of a launch come before which.
//!
//! A launch counts its synchronising operations, and each access carries that count as its *tick*. A thread
//! knows the ticks of its warp's and block's last barriers. What it learns through atomics is a [`Clock`].

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Access;

/// For runs of threads, each given by its first and its length, the tick up to which their accesses are
/// known. Most kernels never have one.
#[derive(Clone, Default)]
pub struct Clock(Option<Arc<BTreeMap<(u32, u32), u64>>>);

impl Clock {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    fn tick(&self, threads: (u32, u32)) -> u64 {
        self.0.as_ref().and_then(|ticks| ticks.get(&threads)).copied().unwrap_or(0)
    }

    fn raise(&mut self, threads: (u32, u32), tick: u64) {
        if tick > self.tick(threads) {
            Arc::make_mut(self.0.get_or_insert_default()).insert(threads, tick);
        }
    }

    pub fn join(&mut self, other: &Self) {
        match (&self.0, &other.0) {
            (None, _) => *self = other.clone(),
            (Some(own), Some(others)) if !Arc::ptr_eq(own, others) => {
                others.iter().for_each(|(&threads, &tick)| self.raise(threads, tick));
            }
            _ => {}
        }
    }
}

/// What one thread knows to have happened.
#[derive(Clone, Default)]
pub struct Observer {
    /// Its number in the grid.
    pub thread: u32,
    block_size: u32,
    warp_size: u32,
    /// The ticks of its block's last barrier, and of its warp's, which may be the same one.
    pub block_tick: u64,
    pub warp_tick: u64,
    pub known: Clock,
    /// What its relaxed loads have seen, and a fence would make known.
    pub seen: Clock,
    /// What it knew at its last fence, and its relaxed stores publish.
    pub fenced: Clock,
}

impl Observer {
    pub fn new(thread: u32, block_size: u32, warp_size: u32) -> Self {
        Self { thread, block_size, warp_size, ..Self::default() }
    }

    /// A thread alone, its warp and its block.
    fn groups(&self, thread: u32) -> [(u32, u32); 3] {
        let index = thread % self.block_size;
        [(thread, 1), (thread - index % self.warp_size, self.warp_size), (thread - index, self.block_size)]
    }

    /// 0 for the same thread, 1 for the same warp, 2 for the same block, and otherwise 3.
    pub fn distance(&self, a: u32, b: u32) -> usize {
        let (a, b) = (self.groups(a), self.groups(b));
        (0..3).find(|&level| a[level] == b[level]).unwrap_or(3)
    }

    /// Whether an access of the same launch comes before this thread's next one.
    #[inline]
    pub fn follows(&self, access: &Access) -> bool {
        if access.thread == self.thread {
            return true;
        }
        let barrier = [0, self.warp_tick, self.block_tick, 0][self.distance(access.thread, self.thread)];
        access.tick <= barrier
            || self.groups(access.thread).iter().any(|&it| access.tick <= self.known.tick(it))
    }

    /// All that comes before this thread's next access.
    pub fn publish(&self, now: u64) -> Clock {
        let mut clock = self.known.clone();
        for (threads, tick) in
            self.groups(self.thread).into_iter().zip([now, self.warp_tick, self.block_tick])
        {
            clock.raise(threads, tick);
        }
        clock
    }
}
