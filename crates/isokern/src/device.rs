//! Choosing and opening a device.

use std::cmp::Reverse;
use std::ops::Deref;
use std::time::Duration;

use isokern_codegen::Mode;
use isokern_core::{Context, DeviceInfo, Error, Result};

use crate::backends::{DRIVERS, Driver};
use crate::selector::Selector;
use crate::watchdog::Watchdog;

const VARIABLE: &str = "ISOKERN_BACKEND";

/// How to choose and open a device.
#[derive(Clone, Debug, Default)]
pub struct Options {
    backend: Option<String>,
    pub(crate) threads: Option<usize>,
    pub(crate) check: isokern_check::Settings,
    pub(crate) block_size: Option<usize>,
    pub(crate) graphs: bool,
    pub(crate) folds: bool,
    pub(crate) mode: Mode,
    timeout: Option<Duration>,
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

    fn open(&self, driver: &Driver, index: usize) -> Result<Context> {
        let context = (driver.open)(index, self)?.__tuned(|tuning| {
            (tuning.block_size, tuning.graphs, tuning.folds) = (self.block_size, self.graphs, self.folds);
        });
        Ok(match self.timeout {
            Some(timeout) => context.__layered(true, |backend| Watchdog::new(backend, timeout)),
            None => context,
        })
    }
}

/// A device that exists, or a backend that has none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// What to pass to [`Device::open`].
    pub selector: String,
    /// What it is, or why it cannot be used.
    pub status: Result<DeviceInfo, String>,
}

/// A device, chosen at run time. It has all the methods of [`Context`]; clones are the same device.
#[derive(Clone, Debug)]
pub struct Device {
    context: Context,
    choice: String,
    options: Options,
    is_automatic: bool,
}

impl Device {
    /// Opens the backend in `ISOKERN_BACKEND`, or else the best one.
    pub fn from_env() -> Result<Self> {
        Self::open_with(&Options::new())
    }

    /// Opens `auto`, a backend such as `cuda`, one of its devices such as `cuda:1`, or either with settings such
    /// as `check:warp=64,seed=7`.
    pub fn open(backend: &str) -> Result<Self> {
        Self::open_with(&Options::new().backend(backend))
    }

    /// Opens a device. `auto` takes the best usable GPU and otherwise the CPU; a backend that is named
    /// and missing is an error.
    pub fn open_with(options: &Options) -> Result<Self> {
        let variable = std::env::var_os(VARIABLE).map(|value| value.to_string_lossy().into_owned());
        let (request, origin) = match (&options.backend, &variable) {
            (Some(backend), _) => (backend.trim(), String::new()),
            (None, Some(backend)) if !backend.trim().is_empty() => {
                (backend.trim(), format!(" in {VARIABLE}"))
            }
            _ => ("auto", String::new()),
        };
        let Selector { driver, index, options } = Selector::parse(request, &origin, options)?;
        let Some(driver) = driver else { return Ok(Self { is_automatic: true, ..Self::best(&options)? }) };
        let context = options.open(driver, pick(driver, index)?.index)?;
        Ok(Self::new(context, &options, &format!("as asked{origin}")))
    }

    /// Opens the same device with the same options again. The two share no memory, streams or kernels.
    pub fn reopen(&self) -> Result<Self> {
        let context = self.options.open(driver(self.info().backend), self.info().index)?;
        Ok(Self { context, ..self.clone() })
    }

    /// Opens the CPU with this device's threads and timeout.
    #[doc(hidden)]
    pub fn __cpu(&self) -> Result<Self> {
        Self::open_with(
            &Options::new().backend("cpu").threads(self.options.threads).timeout(self.options.timeout),
        )
    }

    /// The same device, but its new streams use blocks of this many threads wherever the launch and the
    /// [kernel](crate::Entry::leeway) leave the choice, and the kernel allows that size.
    pub fn with_block_size(&self, threads: usize) -> Self {
        let context = self.context.__tuned(|tuning| tuning.block_size = Some(threads));
        Self {
            context,
            options: Options { block_size: Some(threads), ..self.options.clone() },
            ..self.clone()
        }
    }

    fn best(options: &Options) -> Result<Self> {
        let mut candidates: Vec<_> =
            DRIVERS.iter().filter(|driver| driver.automatic).map(|d| (d, pick(d, None))).collect();
        candidates.sort_by_key(|(_, info)| Reverse(info.as_ref().map_or((true, usize::MAX, 0), rank)));
        let (mut passed_over, mut last) = (Vec::new(), None);
        for (driver, info) in candidates {
            match info.and_then(|info| options.open(driver, info.index)) {
                Ok(context) if context.info().is_gpu => {
                    return Ok(Self::new(context, options, "the best usable GPU"));
                }
                Ok(context) => {
                    return Ok(Self::new(
                        context,
                        options,
                        &format!("as no GPU is usable{}", passed_over.concat()),
                    ));
                }
                Err(error) => {
                    passed_over.push(format!("; {}: {}", driver.name, cause(&error)));
                    last = Some(error);
                }
            }
        }
        Err(last.unwrap_or_else(|| Error::unavailable("auto", "there is no backend")))
    }

    fn new(context: Context, options: &Options, why: &str) -> Self {
        let info = context.info();
        let choice = match (info.is_gpu, info.processors) {
            (true, _) if options.mode.fast_maths => {
                format!("{} ({}, fast maths), {why}", selector(info), info.name)
            }
            (true, _) => format!("{} ({}), {why}", selector(info), info.name),
            _ if info.warp_size > 1 => format!("{} ({}), {why}", info.backend, info.name),
            (false, 1) => format!("{} ({}, 1 thread), {why}", info.backend, info.name),
            (false, threads) => format!("{} ({}, {threads} threads), {why}", info.backend, info.name),
        };
        Self { context, choice, options: options.clone(), is_automatic: false }
    }

    /// Which device this is, and why it was taken.
    pub fn choice(&self) -> &str {
        &self.choice
    }

    /// Whether `auto` chose it.
    pub fn is_automatic(&self) -> bool {
        self.is_automatic
    }

    /// Every device of every backend, usable or not.
    pub fn list() -> Vec<Listing> {
        let devices = |driver: &Driver| match (driver.list)() {
            Err(error) => vec![Listing { selector: driver.name.into(), status: Err(reason(error)) }],
            Ok(devices) => (devices.into_iter().enumerate())
                .map(|(index, status)| Listing {
                    selector: match &status {
                        Ok(info) => selector(info),
                        Err(_) => format!("{}:{index}", driver.name),
                    },
                    status: status.map_err(reason),
                })
                .collect(),
        };
        DRIVERS.iter().flat_map(devices).collect()
    }
}

impl Deref for Device {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

fn driver(backend: &str) -> &'static Driver {
    DRIVERS.iter().find(|driver| driver.name == backend).expect("every device comes from the list")
}

fn selector(info: &DeviceInfo) -> String {
    if info.is_gpu { format!("{}:{}", info.backend, info.index) } else { info.backend.into() }
}

fn rank(info: &DeviceInfo) -> (bool, usize, usize) {
    (info.is_gpu, info.processors, info.memory_bytes)
}

fn reason(error: Error) -> String {
    if let Error::Unavailable { reason, .. } = error { reason } else { error.to_string() }
}

/// The first sentence of a reason, without its advice.
fn cause(error: &Error) -> String {
    reason(error.clone()).split(". ").next().unwrap_or_default().into()
}

/// The numbered device of a backend, or else its best.
fn pick(driver: &Driver, index: Option<usize>) -> Result<DeviceInfo> {
    let devices = (driver.list)()?;
    let count = devices.len();
    let chosen = match index {
        Some(index) => devices.into_iter().nth(index),
        None => devices.into_iter().rev().max_by_key(|device| device.as_ref().ok().map(rank)),
    };
    chosen.unwrap_or_else(|| {
        let name = index.map_or(driver.name.into(), |index| format!("{}:{index}", driver.name));
        Err(Error::unavailable(name, format!("it has {count} devices, numbered from 0")))
    })
}
