//! Runs the tracker against the clock.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::Result;
use isokern_tpc::{Clusters, Tracker, Tracks};
use serde::Serialize;

/// Times from clusters in host memory to tracks in host memory.
#[derive(Serialize)]
pub struct Timing {
    pub median_ms: f64,
    /// The first run also allocates memory and loads the kernels.
    pub first_ms: f64,
    /// Each run after the first.
    pub warm_ms: Vec<f64>,
    /// The steps of the last run.
    pub steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    pub name: &'static str,
    pub ms: f64,
}

/// Runs once and then `repeat` more times. The median is that of the repeats, if there are any.
pub fn run(
    tracker: &mut Tracker,
    clusters: &Clusters,
    repeat: Option<NonZeroUsize>,
) -> Result<(Tracks, Timing)> {
    let start = Instant::now();
    let tracks = tracker.run(clusters)?;
    let first_ms = milliseconds(start.elapsed());
    let tracks = tracks.clone();

    let mut warm_ms = Vec::new();
    for _ in 0..repeat.map_or(0, NonZeroUsize::get) {
        let start = Instant::now();
        let again = tracker.run(clusters)?;
        warm_ms.push(milliseconds(start.elapsed()));
        anyhow::ensure!(
            *again == tracks,
            "two runs on the same clusters gave different tracks: this is a bug"
        );
    }

    let steps =
        tracker.step_times()?.into_iter().map(|(name, time)| Step { name, ms: milliseconds(time) }).collect();
    Ok((tracks, Timing { median_ms: median(&warm_ms).unwrap_or(first_ms), first_ms, warm_ms, steps }))
}

fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

fn median(values: &[f64]) -> Option<f64> {
    let last = values.len().checked_sub(1)?;
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some(sorted[last / 2].midpoint(sorted[last.div_ceil(2)]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        assert_eq!(median(&[]), None);
        assert_eq!(median(&[9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median(&[9.0, 1.0, 2.0, 4.0]), Some(3.0));
    }
}
