//! A stream's queue and bookkeeping, which events and the uses of buffers refer to after the stream is gone.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::thread::ThreadId;

use super::failure::{Failures, Taint, this_thread};
use super::plan::Plans;
use super::point::{Past, Point};
use super::{Context, lock};
use crate::backend::Queue;
use crate::{Error, Result};

pub(super) struct Timeline {
    state: Mutex<State>,
    /// The last operation that the host knows to have run.
    finished: AtomicU64,
    pub failures: Failures,
    pub queue_id: usize,
    pub context: Context,
}

pub(super) struct State {
    /// Absent once the stream has been dropped and has finished.
    pub queue: Option<Box<dyn Queue>>,
    /// The last operation that was queued.
    pub queued: u64,
    pub past: Past,
    pub plans: Plans,
    /// The thread that queued the last operation, and the last one of each other thread, since the last wait.
    author: Option<ThreadId>,
    earlier_authors: HashMap<ThreadId, u64>,
    /// Threads whose latest work was skipped, for a failure that another thread's wait has cleared.
    uninformed: HashMap<ThreadId, Taint>,
}

impl State {
    /// The queue of a stream that exists.
    #[inline]
    pub fn queue(&mut self) -> &mut dyn Queue {
        self.queue.as_deref_mut().expect("the stream has not been dropped")
    }

    /// Blocks until the queue has run all its work, and notes nothing.
    pub fn drain(&mut self) -> Result<()> {
        self.queue.as_mut().map_or(Ok(()), |queue| queue.finish())
    }

    /// Counts an operation of this thread.
    #[inline]
    pub fn advance(&mut self) {
        let thread = this_thread();
        if self.author != Some(thread) {
            self.change_author(thread);
        }
        self.queued += 1;
    }

    #[inline(never)]
    fn change_author(&mut self, thread: ThreadId) {
        self.earlier_authors.extend(self.author.replace(thread).map(|earlier| (earlier, self.queued)));
        if !self.uninformed.is_empty() {
            self.uninformed.remove(&thread);
        }
    }

    /// The threads that have queued an operation from this one on, since the last wait.
    fn authors_from(&self, first: u64) -> impl Iterator<Item = ThreadId> {
        let earlier = self.earlier_authors.iter().map(|(author, last)| (*author, *last));
        let all = earlier.chain(self.author.map(|author| (author, self.queued)));
        all.filter(move |(_, last)| *last >= first).map(|(author, _)| author)
    }
}

impl Timeline {
    pub fn new(context: &Context, queue: Box<dyn Queue>) -> Arc<Self> {
        Arc::new(Self {
            queue_id: queue.id(),
            state: Mutex::new(State {
                queue: Some(queue),
                queued: 0,
                past: Past::default(),
                plans: Plans::default(),
                author: None,
                earlier_authors: HashMap::new(),
                uninformed: HashMap::new(),
            }),
            finished: AtomicU64::new(0),
            failures: Failures::default(),
            context: context.clone(),
        })
    }

    /// Its state. In a forked child, the thread that holds the lock may not exist.
    #[inline]
    pub fn lock(&self) -> Result<MutexGuard<'_, State>> {
        match self.state.try_lock() {
            Ok(state) => Ok(state),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => self.context.process.check().map(|()| lock(&self.state)),
        }
    }

    #[inline]
    pub fn finished(&self) -> u64 {
        self.finished.load(Ordering::Acquire)
    }

    /// Only for [`Point::pass`].
    pub fn finish_until(&self, number: u64) {
        self.finished.fetch_max(number, Ordering::AcqRel);
    }

    /// The point after all work queued so far.
    #[inline]
    pub fn end(self: &Arc<Self>, state: &State) -> Point {
        Point { timeline: self.clone(), number: state.queued, past: state.past.clone() }
    }

    /// Notes any failure of the work that has run.
    pub fn note_failure(&self, state: &State) {
        if let Some((number, error)) = state.queue.as_ref().and_then(|queue| queue.failure()) {
            self.failures.note(number, error, state.authors_from(number));
        }
    }

    /// Blocks until everything queued has run, and leaves any failure to be reported later.
    pub fn finish(self: &Arc<Self>, mut state: MutexGuard<State>) -> Result<Point> {
        state.drain()?;
        self.note_failure(&state);
        let end = self.end(&state);
        drop(state);
        end.pass().map(|()| end)
    }

    /// Blocks until everything queued has run, and reports the failures here and in what it depends on.
    pub fn wait(self: &Arc<Self>, mut state: MutexGuard<State>) -> Result<()> {
        state.drain()?;
        self.note_failure(&state);
        let end = self.end(&state);
        let missed = state.uninformed.remove(&this_thread()).filter(Taint::is_due);
        let own = self.failures.lasting_at(end.number);
        if let Some(taint) = &own {
            Self::resume(&mut state, taint)?;
        }
        let authors: Vec<_> = state.authors_from(0).filter(|author| *author != this_thread()).collect();
        state.author = None;
        state.earlier_authors.clear();
        drop(state);

        end.pass()?;
        let mut taints = end.foreign_taints();
        for taint in taints.iter() {
            authors.iter().for_each(|author| taint.owe(*author));
        }
        taints.extend(missed.into_iter().chain(own));
        let verdict = taints.report();
        if !end.past.is_empty() {
            self.lock()?.past.forget(&end.past);
        }
        verdict
    }

    /// Lets a queue that has finished run launches again.
    #[cold]
    fn resume(state: &mut State, taint: &Taint) -> Result<()> {
        state.queue.as_mut().map_or(Ok(()), |queue| queue.clear_failure())?;
        let others = state.authors_from(taint.first()).filter(|author| *author != this_thread());
        let uninformed: Vec<_> = others.map(|author| (author, taint.clone())).collect();
        state.uninformed.extend(uninformed);
        taint.end();
        Ok(())
    }

    /// Waits for the work of a stream that has been dropped, and frees its queue.
    pub fn close(self: &Arc<Self>) -> Result<()> {
        let state = self.lock()?;
        let end = self.end(&state);
        let finished = if end.is_known_passed() {
            drop(state);
            Ok(())
        } else {
            self.finish(state).map(drop)
        };
        let mut state = self.lock()?;
        // Two streams that have waited for each other would keep each other alive.
        state.past = Past::default();
        state.plans = Plans::default();
        match finished {
            // The queue stays, so that the memory which it may still use is never freed.
            Err(stuck @ Error::Stuck { .. }) => return Err(stuck),
            // A device that has failed has stopped, and has left the work undone.
            Err(error) => self.failures.note(self.finished() + 1, error, std::iter::empty()),
            Ok(()) => {}
        }
        drop(state.queue.take());
        self.finish_until(end.number);
        Ok(())
    }
}
