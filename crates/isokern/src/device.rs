//! Choosing and opening a device.

use std::cmp::Reverse;
use std::ops::Deref;

use isokern_core::{Context, DeviceInfo, Error, Result};

use crate::Options;
use crate::backends::{Listed, listed};
use crate::selector::{Selector, refusal};

const VARIABLE: &str = "ISOKERN_BACKEND";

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
    listed: Listed,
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
        let Selector { backend, index, options } = Selector::parse(request, &origin, options)?;
        let Some(backend) = backend else { return Ok(Self { is_automatic: true, ..Self::best(&options)? }) };
        let context = options.open(&backend, pick(&backend, index)?.index).map_err(|error| match error {
            Error::Invalid(why) if options.settings().next().is_some() => refusal(request, &origin, &why),
            error => error,
        })?;
        Ok(Self::new(context, backend, &options, &format!("as asked{origin}")))
    }

    /// Opens the same device with the same options again. The two share no memory, streams or kernels.
    pub fn reopen(&self) -> Result<Self> {
        let context = self.options.open(&self.listed, self.info().index)?;
        Ok(Self { context, ..self.clone() })
    }

    /// Opens the host's processor with this device's threads and timeout, for work that is to run beside it.
    pub fn open_host(&self) -> Result<Self> {
        Self::open_with(&self.options.for_host())
    }

    /// The same device, but its new streams use blocks of this many threads wherever the launch and the
    /// [kernel](crate::Entry::leeway) leave the choice, and the kernel allows that size.
    pub fn with_block_size(&self, threads: usize) -> Self {
        let context = self.context.tuned(|tuning| tuning.block_size = Some(threads));
        Self {
            context,
            options: Options { block_size: Some(threads), ..self.options.clone() },
            ..self.clone()
        }
    }

    fn best(options: &Options) -> Result<Self> {
        let automatic = listed().into_iter().filter(|backend| backend.is_automatic);
        let mut candidates: Vec<_> = automatic.map(|backend| (backend, pick(&backend, None))).collect();
        candidates.sort_by_key(|(_, info)| Reverse(info.as_ref().map_or((true, usize::MAX, 0), rank)));
        let mut passed_over = String::new();
        let mut last = None;
        for (backend, info) in candidates {
            match info.and_then(|info| options.open(&backend, info.index)) {
                Ok(context) if context.info().is_gpu => {
                    return Ok(Self::new(context, backend, options, "the best usable GPU"));
                }
                Ok(context) => {
                    return Ok(Self::new(
                        context,
                        backend,
                        options,
                        &format!("as no GPU is usable{passed_over}"),
                    ));
                }
                // A bad setting is not a missing device.
                Err(error @ Error::Invalid(_)) => return Err(error),
                Err(error) => {
                    passed_over += &format!("; {}: {}", backend.name, cause(&error));
                    last = Some(error);
                }
            }
        }
        Err(last.unwrap_or_else(|| Error::unavailable("auto", "there is no backend")))
    }

    fn new(context: Context, listed: Listed, options: &Options, why: &str) -> Self {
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
        Self { context, listed, choice, options: options.clone(), is_automatic: false }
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
        let devices = |backend: &Listed| match (backend.list)() {
            Err(error) => vec![Listing { selector: backend.name.into(), status: Err(reason(error)) }],
            Ok(devices) => (devices.into_iter().enumerate())
                .map(|(index, status)| Listing {
                    selector: match &status {
                        Ok(info) => selector(info),
                        Err(_) => format!("{}:{index}", backend.name),
                    },
                    status: status.map_err(reason),
                })
                .collect(),
        };
        listed().iter().flat_map(devices).collect()
    }
}

impl Deref for Device {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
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
fn pick(backend: &Listed, index: Option<usize>) -> Result<DeviceInfo> {
    let devices = (backend.list)()?;
    let count = devices.len();
    let chosen = match index {
        Some(index) => devices.into_iter().nth(index),
        None => devices.into_iter().rev().max_by_key(|device| device.as_ref().ok().map(rank)),
    };
    chosen.unwrap_or_else(|| {
        let name = index.map_or(backend.name.into(), |index| format!("{}:{index}", backend.name));
        Err(Error::unavailable(name, format!("it has {count} devices, numbered from 0")))
    })
}
