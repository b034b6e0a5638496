//! Runs a series of launches as one graph, from the second time that it is queued.
//!
//! A series is known by its kernels, grids and arguments, addresses included. So a graph only ever stands in for
//! launches that the host layer has just checked.

use std::collections::VecDeque;

use isokern_core::Result;

use super::Driver;
use super::failure::{IN_GRAPH, Status};
use super::queue::Ready;

/// A shorter series gains nothing from a graph.
const SHORTEST: usize = 3;
/// How many series a queue remembers. The one that has gone unused for longest makes room.
const REMEMBERED: usize = 64;

struct Series<D: Driver> {
    launches: Vec<Ready<D>>,
    graph: Option<D::Graph>,
}

/// The series that a queue has seen, the latest first.
pub struct Graphs<D: Driver>(VecDeque<Series<D>>);

impl<D: Driver> Graphs<D> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    /// Queues launches that are numbered from `first`.
    ///
    /// # Safety
    ///
    /// As for [`Call::launch`](super::queue::Call::launch), for each.
    pub unsafe fn run(
        &mut self,
        driver: &D,
        stream: &D::Stream,
        status: &Status,
        first: u64,
        launches: Vec<Ready<D>>,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let launch =
            |ready: &Ready<D>, sequence| unsafe { ready.call().launch(driver, stream, status, sequence) };
        let known = self.0.iter().position(|series| series.launches == launches);
        let Some(series) = known.and_then(|index| self.0.remove(index)) else {
            launches.iter().try_for_each(|ready| launch(ready, first + ready.offset))?;
            if launches.len() >= SHORTEST {
                self.0.push_front(Series { launches, graph: None });
            }
            if self.0.get(REMEMBERED).is_some_and(|oldest| oldest.graph.is_some()) {
                // ROCm cannot destroy a graph that is still running.
                driver.finish(stream)?;
            }
            self.0.truncate(REMEMBERED);
            return Ok(());
        };
        self.0.push_front(series);
        let graph =
            match &mut self.0[0].graph {
                Some(graph) => graph,
                none => none.insert(driver.capture(stream, || {
                    launches.iter().try_for_each(|it| launch(it, IN_GRAPH + it.offset))
                })?),
            };
        status.begin_series(driver, stream, first)?;
        // SAFETY: the graph holds launches that equal these.
        unsafe { driver.replay(stream, graph) }
    }
}
