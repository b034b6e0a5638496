//! Runs the tracker against the clock.

use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use isokern::backend::lock;
use isokern_chain::{Finished, Profile, Runner};
use isokern_tpc::{Clusters, Tracker, Tracks};
use serde::Serialize;

/// Comparing and freeing a large event's tracks takes as long as a GPU takes to find them, so other threads do that.
const COMPARING_THREADS: usize = 3;

/// Times from clusters in host memory to tracks in host memory.
#[derive(Serialize)]
pub struct Timing {
    pub median_ms: f64,
    /// The first run also allocates memory and loads the kernels.
    pub first_ms: f64,
    /// Each run after the first. In a batch or a pipeline, these overlap.
    pub warm_ms: Vec<f64>,
    /// Over the runs after the first.
    pub events_per_second: Option<f64>,
}

impl Timing {
    pub fn of(first: &Finished<Tracks>) -> Self {
        let first_ms = milliseconds(first.elapsed);
        Self { median_ms: first_ms, first_ms, warm_ms: Vec::new(), events_per_second: None }
    }

    /// Runs an event that has run once this many more times. `first` takes their profile and their recoveries.
    pub fn repeat(
        runner: &mut Runner<Tracker>,
        clusters: &Clusters,
        first: &mut Finished<Tracks>,
        times: NonZeroUsize,
    ) -> Result<Self> {
        let (start, mut warm_ms) = (Instant::now(), Vec::new());
        first.profile = Profile::default();
        let (to_compare, outputs) = mpsc::sync_channel::<Tracks>(1);
        let outputs = Mutex::new(outputs);
        let Finished { output: expected, profile, recoveries, .. } = &mut *first;
        let next = || lock(&outputs).recv().ok();
        let compare = || std::iter::from_fn(next).filter(|output| output != expected).count();
        std::thread::scope(|scope| {
            let to_compare = to_compare;
            let start_one = |_| std::thread::Builder::new().spawn_scoped(scope, compare);
            let differing = (0..COMPARING_THREADS).map(start_one).collect::<Result<Vec<_>, _>>()?;
            for (_, again) in runner.run_all(std::iter::repeat_n(clusters, times.get())) {
                let again = again?;
                warm_ms.push(milliseconds(again.elapsed));
                profile.merge(again.profile);
                recoveries.extend(again.recoveries);
                to_compare.send(again.output)?;
            }
            drop(to_compare);
            ensure!(
                differing.into_iter().all(|count| matches!(count.join(), Ok(0))),
                "two runs on the same clusters gave different tracks: this is a bug"
            );
            Ok(())
        })?;
        let events_per_second = Some(warm_ms.len() as f64 / start.elapsed().as_secs_f64());
        Ok(Self { median_ms: median(&warm_ms), warm_ms, events_per_second, ..Self::of(first) })
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn median(values: &[f64]) -> f64 {
    let (mut sorted, last) = (values.to_vec(), values.len() - 1);
    sorted.sort_by(f64::total_cmp);
    sorted[last / 2].midpoint(sorted[last.div_ceil(2)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        assert_eq!(median(&[9.0, 1.0, 2.0]), 2.0);
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), 3.0);
    }
}
