//! Work that other threads do meanwhile, and whose results and warnings come in order.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};

use super::helpers::Helper;
use crate::log;

/// When no more is to be started.
#[derive(Clone, Copy)]
pub struct Limit {
    pub tasks: usize,
    /// In any unit that stands for memory.
    pub weight: usize,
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
}

impl<'s, 'a, T: Send + 'a> Ahead<'s, 'a, T> {
    pub fn new(helper: Option<&'s dyn Helper<'a>>, limit: Limit) -> Self {
        Self { helper, limit, tasks: VecDeque::new(), weight: 0 }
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
        match self.helper {
            Some(helper) => helper.give(Box::new(run)),
            None => run(),
        }
        self.weight += weight;
        self.tasks.push_back(Task { weight, result });
    }

    /// The oldest task's result, which it waits for.
    pub fn take(&mut self) -> Option<T> {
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
                let mut ahead = Ahead::new(Some(scope), Limit { tasks: 3, weight: 10 });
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
}
