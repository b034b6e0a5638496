//! How a chain is run.

use crate::plan::MAX_BATCH;
use crate::{Fault, LaunchSizes, Size};

/// How a [`Runner`](crate::Runner) runs a chain. Only the choice of steps can change an output.
///
/// Graphs, folded constants and timeouts belong to a device: see [`isokern::Options`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) steps: Option<Vec<String>>,
    pub(crate) gpu_steps: Option<Vec<String>>,
    pub(crate) streams: usize,
    pub(crate) lane_items: Option<usize>,
    pub(crate) batch: usize,
    pub(crate) weighs_events: bool,
    pub(crate) pipeline: usize,
    pub(crate) launch_sizes: LaunchSizes,
    pub(crate) capacity_scale: f64,
    pub(crate) memory_limit: Option<Size>,
    pub(crate) cpu_fallback: Option<bool>,
    pub(crate) fault: Option<Fault>,
    pub(crate) debug: bool,
    pub(crate) profile: bool,
    pub(crate) dumps: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            steps: None,
            gpu_steps: None,
            streams: 1,
            lane_items: None,
            batch: 1,
            weighs_events: false,
            pipeline: 1,
            launch_sizes: LaunchSizes::default(),
            capacity_scale: 1.0,
            memory_limit: None,
            cpu_fallback: None,
            fault: None,
            debug: false,
            profile: false,
            dumps: Vec::new(),
        }
    }
}

fn owned(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    names.into_iter().map(Into::into).collect()
}

impl Config {
    /// Every step on the device, on one stream, for one event at a time.
    pub fn new() -> Self {
        Self::default()
    }

    /// The only steps to run.
    pub fn steps(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { steps: Some(owned(names)), ..self }
    }

    /// The only steps to run on the device. The others run on the CPU.
    pub fn gpu_steps(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { gpu_steps: Some(owned(names)), ..self }
    }

    /// How many streams an event's lanes are spread over.
    pub fn streams(self, streams: usize) -> Self {
        Self { streams, ..self }
    }

    /// How many items each lane takes. By default each stream gets one lane.
    pub fn lane_items(self, items: impl Into<Option<usize>>) -> Self {
        Self { lane_items: items.into(), ..self }
    }

    /// How many events go to [`Chain::run_batch`](crate::Chain::run_batch) together.
    pub fn batch(self, batch: usize) -> Self {
        Self { batch, weighs_events: false, ..self }
    }

    /// In place of a fixed [`batch`](Self::batch), takes as many events together as fit by
    /// [`Chain::share_of_batch`](crate::Chain::share_of_batch).
    pub fn fill_batches(self) -> Self {
        Self { batch: MAX_BATCH, weighs_events: true, ..self }
    }

    /// How many events or batches each device has at once, each with streams and memory of its own.
    pub fn pipeline(self, pipeline: usize) -> Self {
        Self { pipeline, ..self }
    }

    /// Launch sizes that beat the chain's own.
    pub fn launch_sizes(self, launch_sizes: LaunchSizes) -> Self {
        Self { launch_sizes, ..self }
    }

    /// The factor on every estimate given to [`Run::capacity`](crate::Run::capacity), until it overflows.
    pub fn capacity_scale(self, capacity_scale: f64) -> Self {
        Self { capacity_scale, ..self }
    }

    /// The most memory to hold on each device.
    pub fn memory_limit(self, limit: impl Into<Option<Size>>) -> Self {
        Self { memory_limit: limit.into(), ..self }
    }

    /// Whether an event that fails twice on a device is finished on the CPU. By default it is if `auto` chose
    /// the device.
    pub fn cpu_fallback(self, allowed: bool) -> Self {
        Self { cpu_fallback: Some(allowed), ..self }
    }

    /// Makes devices fail on purpose, to test recovery.
    pub fn inject(self, fault: impl Into<Option<Fault>>) -> Self {
        Self { fault: fault.into(), ..self }
    }

    /// Waits for each kernel and reports its failure at once, and fills each new array with poison.
    pub fn debug(self, debug: bool) -> Self {
        Self { debug, ..self }
    }

    /// Times each launch and copy, for [`Finished::profile`](crate::Finished::profile). The events that this
    /// records keep launches out of graphs.
    pub fn profile(self, profile: bool) -> Self {
        Self { profile, ..self }
    }

    /// The intermediate results to keep in [`Finished::dump`](crate::Finished::dump): some of
    /// [`Chain::DUMPS`](crate::Chain::DUMPS), or `all`.
    pub fn dump(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { dumps: owned(names), ..self }
    }
}
