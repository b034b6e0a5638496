//! How to choose and open a device.

use std::time::Duration;

use isokern_codegen::Mode;
use isokern_core::{Context, Result};

use crate::backends::{CPU, Listed};
use crate::watchdog::Watchdog;

/// How to choose and open a device.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) backend: Option<String>,
    pub(crate) threads: Option<usize>,
    pub(crate) settings: Vec<(String, String)>,
    pub(crate) block_size: Option<usize>,
    pub(crate) graphs: bool,
    pub(crate) folds: bool,
    pub(crate) mode: Mode,
    pub(crate) timeout: Option<Duration>,
}

impl Options {
    /// The backend in `ISOKERN_BACKEND` or else `auto`, with a CPU thread for each core.
    pub fn new() -> Self {
        Self::default()
    }

    /// A backend such as `cpu` or `cuda:1`, which beats the variable.
    pub fn backend<'a>(self, backend: impl Into<Option<&'a str>>) -> Self {
        Self { backend: backend.into().map(String::from), ..self }
    }

    /// The number of threads, if the CPU is chosen.
    pub fn threads(self, threads: impl Into<Option<usize>>) -> Self {
        Self { threads: threads.into(), ..self }
    }

    /// Lets a GPU replay a series of launches as one graph, from the second time that a stream gets it with the
    /// same arguments. A series ends, and only then starts to run, at the stream's next copy, event or wait.
    pub fn graphs(self, graphs: bool) -> Self {
        Self { graphs, ..self }
    }

    /// Lets a GPU compile the values of `&T` parameters into kernels. Each new value costs a compile.
    pub fn fold_constants(self, folds: bool) -> Self {
        Self { folds, ..self }
    }

    /// Treats every kernel as if it declared [`FAST_MATHS`](crate::Kernel::FAST_MATHS). A GPU then no longer gives
    /// the same bits as other devices.
    pub fn fast_maths(self, fast_maths: bool) -> Self {
        Self { mode: Mode { fast_maths, ..self.mode }, ..self }
    }

    /// Makes a GPU's code name its lines of Rust, for profilers and sanitizers. An edit that only moves a kernel
    /// then costs a compile too.
    pub fn line_info(self, lines: bool) -> Self {
        Self { mode: Mode { lines, ..self.mode }, ..self }
    }

    /// How long any one call may wait for the device, not counting compilation. After that the device is
    /// [stuck](Error::Stuck), and what it holds is leaked. Each call then costs a hand-over to another thread.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// The selector's settings that belong to [its backend](crate::backend::Listed::settings), as keys and values.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Those for the CPU beside a device with these.
    pub(crate) fn for_host(&self) -> Self {
        Self::new().backend(CPU).threads(self.threads).timeout(self.timeout)
    }

    pub(crate) fn open(&self, backend: &Listed, index: usize) -> Result<Context> {
        let context = (backend.open)(index, self)?.tuned(|tuning| {
            tuning.block_size = self.block_size;
            tuning.graphs = self.graphs;
            tuning.folds = self.folds;
        });
        Ok(match self.timeout {
            Some(timeout) => context.layered(Watchdog::new(context.backend().clone(), timeout)),
            None => context,
        })
    }
}
