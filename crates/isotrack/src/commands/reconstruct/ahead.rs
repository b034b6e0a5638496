//! Work that other threads do meanwhile, and whose results and warnings come in order.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};

use super::helpers::{Helper, Work};
use crate::log;

const MAX_BUNDLE: usize = 16;

/// When no more is to be started.
#[derive(Clone, Copy)]
pub struct Limit {
    pub tasks: usize,
    /// In any unit that stands for memory.
    pub weight: usize,
    /// Tasks go to a thread together until they weigh this much, as waking it takes longer than a light one.
    pub bundle: usize,
}

struct Task<T> {
    weight: usize,
    result: Receiver<(T, Vec<String>)>,
}

/// It must not be used on a thread of rayon's, which it blocks.
pub struct Ahead<'s, 'a, T> {
    /// Without one, each task runs at once, and is taken before the next.
    helper: Option<&'s dyn Helper<'a>>,
    limit: Limit,
    tasks: VecDeque<Task<T>>,
    weight: usize,
    /// The work of the newest tasks, which no thread has been given yet.
    bundle: Vec<Work<'a>>,
}

impl<'s, 'a, T: Send + 'a> Ahead<'s, 'a, T> {
    pub fn new(helper: Option<&'s dyn Helper<'a>>, limit: Limit) -> Self {
        Self { helper, limit, tasks: VecDeque::new(), weight: 0, bundle: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty()
    }

    /// Of the tasks whose results have not been taken.
    pub fn weight(&self) -> usize {
        self.weight
    }

    /// Whether a task of this weight may run beside the others.
    pub fn has_room_for(&self, weight: usize) -> bool {
        self.helper.is_some()
            && self.tasks.len() < self.limit.tasks
            && self.weight.saturating_add(weight) <= self.limit.weight
    }

    pub fn start(&mut self, weight: usize, work: impl FnOnce() -> T + Send + 'a) {
        let (sender, result) = mpsc::sync_channel(1);
        // Nobody listens any more if the run has ended in an error.
        let run = move || _ = sender.send(log::gather(work));
        self.weight += weight;
        self.tasks.push_back(Task { weight, result });
        self.bundle.push(Box::new(run));
        let bundled: usize = self.tasks.iter().rev().take(self.bundle.len()).map(|task| task.weight).sum();
        if bundled >= self.limit.bundle || self.bundle.len() == MAX_BUNDLE || self.helper.is_none() {
            self.hand_over();
        }
    }

    /// Lets the tasks begin that wait for others to join them.
    pub fn hand_over(&mut self) {
        if self.bundle.is_empty() {
            return;
        }
        let bundle = std::mem::take(&mut self.bundle);
        let run = move || bundle.into_iter().for_each(|work| work());
        match self.helper {
            Some(helper) => helper.give(Box::new(run)),
            None => run(),
        }
    }

    /// The oldest task's result, which it waits for.
    pub fn take(&mut self) -> Option<T> {
        if self.tasks.len() == self.bundle.len() {
            self.hand_over();
        }
        let result = self.tasks.front()?.result.recv().expect("a task has panicked");
        Some(self.retire(result))
    }

    /// The same, if that takes no waiting.
    pub fn take_if_done(&mut self) -> Option<T> {
        let result = self.tasks.front()?.result.try_recv().ok()?;
        Some(self.retire(result))
    }

    fn retire(&mut self, (value, warnings): (T, Vec<String>)) -> T {
        self.weight -= self.tasks.pop_front().map_or(0, |task| task.weight);
        warnings.into_iter().for_each(log::say_line);
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_and_warnings_keep_their_order_when_a_later_task_ends_first() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let (go, wait) = mpsc::channel();
        let (taken, said) = log::gather(|| {
            pool.in_place_scope(|scope| {
                let mut ahead = Ahead::new(Some(scope), Limit { tasks: 3, weight: 10, bundle: 0 });
                ahead.start(4, move || wait.recv().map(|()| log::say!("first")).map_or(0, |()| 1));
                assert!(ahead.has_room_for(6) && !ahead.has_room_for(7) && ahead.take_if_done().is_none());
                ahead.start(6, move || {
                    log::say!("second");
                    go.send(()).map_or(0, |()| 2)
                });
                [ahead.take(), ahead.take(), ahead.take(), Some(ahead.weight())]
            })
        });
        assert_eq!(taken, [Some(1), Some(2), None, Some(0)]);
        assert_eq!(said, ["first", "second"]);
    }

    #[test]
    fn light_tasks_are_given_together_and_none_is_left_waiting() {
        let (helper, given) = mpsc::channel::<Work>();
        let worker = std::thread::spawn(|| given.into_iter().map(|work| work()).count());
        let mut ahead = Ahead::new(Some(&helper), Limit { tasks: 99, weight: 99, bundle: 10 });
        [4, 4, 4, 10, 1, 1]
            .into_iter()
            .zip(0..)
            .for_each(|(weight, number)| ahead.start(weight, move || number));
        assert!(std::iter::from_fn(|| ahead.take()).eq(0..6));
        drop(ahead);
        drop(helper);
        assert_eq!(worker.join().unwrap(), 3);
    }
}
