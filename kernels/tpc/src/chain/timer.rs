//! Times the steps of a run by events on its stream, without waiting for any.

use std::time::Duration;

use isokern::prelude::*;

use crate::Result;

/// The events of the last run, each with the step that it ends.
#[derive(Default)]
pub struct Timer {
    laps: Vec<(&'static str, Event)>,
}

impl Timer {
    pub fn start(&mut self, stream: &Stream) -> Result<()> {
        self.laps.clear();
        self.lap(stream, "start")
    }

    pub fn lap(&mut self, stream: &Stream, step: &'static str) -> Result<()> {
        self.laps.push((step, stream.record()?));
        Ok(())
    }

    /// The time of each step, summed over its laps.
    pub fn totals(&self) -> Result<Vec<(&'static str, Duration)>> {
        let mut totals: Vec<(&'static str, Duration)> = Vec::new();
        for ((_, start), (step, end)) in self.laps.iter().zip(self.laps.iter().skip(1)) {
            let time = end.elapsed_since(start)?;
            match totals.iter_mut().find(|(name, _)| name == step) {
                Some((_, total)) => *total += time,
                None => totals.push((step, time)),
            }
        }
        Ok(totals)
    }
}
