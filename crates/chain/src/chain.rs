//! What a user implements.

use isokern::Entry;

use crate::{LaunchSizes, Result, Run};

/// The work for one event, as a sequence of steps.
///
/// A runner may drop an attempt at any `await` and start it again, on any device. So an attempt must change
/// nothing but what it gets from its [`Run`].
pub trait Chain {
    /// One event, in the host's memory.
    type Input: ?Sized;
    /// Its result, in the host's memory.
    type Output;

    /// Every step, in the order in which they run.
    const STEPS: &[Step];
    /// The names that it passes to [`Lane::dump`](crate::Lane::dump).
    const DUMPS: &[&str] = &[];

    /// Queues the event's steps. At each `await`, the runner may queue other events.
    fn run(&self, run: &Run, input: &Self::Input) -> impl Future<Output = Result<Self::Output>>;

    /// Gives an output for each of several events. Implement it to put them all into one set of launches.
    fn run_batch(
        &self,
        run: &Run,
        inputs: &[&Self::Input],
    ) -> impl Future<Output = Result<Vec<Self::Output>>> {
        async move {
            let mut outputs = Vec::with_capacity(inputs.len());
            for input in inputs {
                outputs.push(self.run(run, input).await?);
            }
            Ok(outputs)
        }
    }

    /// How much of a batch an event takes up under [`Config::fill_batches`](crate::Config::fill_batches). At 1 or more it
    /// runs alone.
    fn share_of_batch(&self, _input: &Self::Input) -> f64 {
        1.0
    }

    /// The kernels to compile at start-up, in parallel. Only these can be named in a table of launch sizes.
    fn kernels(&self) -> Vec<Entry> {
        Vec::new()
    }

    /// Those of libraries, such as the primitives. They are compiled with the others on a GPU, but not tuned.
    fn library_kernels(&self) -> Vec<Entry> {
        Vec::new()
    }

    /// The launch sizes that suit each architecture. Those of the [`Config`](crate::Config) beat them.
    fn launch_sizes(&self) -> Result<LaunchSizes> {
        Ok(LaunchSizes::default())
    }
}

/// A part of a chain that can be left out, or placed on the CPU, as a whole.
///
/// It names the data that it shares with other steps. The data `hits` is every array that is called `hits`, or
/// whose name starts with `hits.`.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub(crate) name: &'static str,
    pub(crate) reads: &'static [&'static str],
    pub(crate) writes: &'static [&'static str],
    pub(crate) cpu_only: bool,
}

impl Step {
    /// A step that shares nothing.
    pub const fn new(name: &'static str) -> Self {
        Self { name, reads: &[], writes: &[], cpu_only: false }
    }

    /// The data that it needs from earlier steps.
    pub const fn reads(self, reads: &'static [&'static str]) -> Self {
        Self { reads, ..self }
    }

    /// The data that it makes or changes.
    pub const fn writes(self, writes: &'static [&'static str]) -> Self {
        Self { writes, ..self }
    }

    /// Keeps it off the GPU.
    pub const fn cpu_only(self) -> Self {
        Self { cpu_only: true, ..self }
    }

    pub(crate) fn uses(&self, array: &str) -> bool {
        self.reads.iter().chain(self.writes).any(|data| belongs_to(array, data))
    }
}

/// Whether a name is that of a group, or of one of its parts.
pub(crate) fn belongs_to(name: &str, group: &str) -> bool {
    name.strip_prefix(group).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
