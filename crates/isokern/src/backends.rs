//! The list of backends. A new one needs only an entry here, or a call of [`register`].

use std::sync::{LazyLock, RwLock};

use isokern_core::{Context, DeviceInfo, Error, Result};

use crate::Options;

/// A backend's entry in the list, by which selectors, `auto` and the test kit know it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Listed {
    /// Its name in selectors, and its devices' [`backend`](DeviceInfo::backend).
    pub name: &'static str,
    /// Each device, or why it cannot be used; an `Err` if the backend itself cannot.
    pub list: fn() -> Result<Vec<Result<DeviceInfo>>>,
    /// Opens the numbered device.
    pub open: fn(usize, &Options) -> Result<Context>,
    /// Whether `auto` considers it.
    pub is_automatic: bool,
    /// What the names of its devices' [architectures](DeviceInfo::architecture) start with.
    pub architectures: &'static [&'static str],
    /// The keys of its own settings in a selector, which `open` gets from [`Options::settings`].
    pub settings: &'static [&'static str],
}

impl Listed {
    /// An entry that is only used when it is named, and has no settings or architectures of its own.
    pub const fn new(
        name: &'static str,
        list: fn() -> Result<Vec<Result<DeviceInfo>>>,
        open: fn(usize, &Options) -> Result<Context>,
    ) -> Self {
        Self { name, list, open, is_automatic: false, architectures: &[], settings: &[] }
    }
}

pub(crate) const CPU: &str = "cpu";

/// GPUs come first.
const BUILT_IN: [Listed; 4] = [
    Listed {
        is_automatic: true,
        architectures: &["sm_"],
        ..Listed::new("cuda", isokern_cuda::list, |index, options| {
            isokern_cuda::open(index, options.mode).map(Context::new)
        })
    },
    Listed {
        is_automatic: true,
        architectures: &["gfx"],
        ..Listed::new("hip", isokern_hip::list, |index, options| {
            isokern_hip::open(index, options.mode).map(Context::new)
        })
    },
    Listed {
        is_automatic: true,
        architectures: &["x86_64", "aarch64", std::env::consts::ARCH],
        ..Listed::new(
            CPU,
            || Ok(vec![Ok(isokern_cpu::describe(None))]),
            |_, options| isokern_cpu::Cpu::open(options.threads).map(Context::new),
        )
    },
    Listed {
        settings: isokern_check::Settings::KEYS,
        ..Listed::new("check", || Ok(vec![Ok(isokern_check::describe(&Default::default()))]), open_check)
    },
];

fn open_check(_: usize, options: &Options) -> Result<Context> {
    let mut settings = isokern_check::Settings::default();
    for (key, value) in options.settings() {
        settings.set(key, value).map_err(|rule| Error::Invalid(format!("{key} must be {rule}")))?;
    }
    Ok(Context::new(isokern_check::Check::open(settings)))
}

static LIST: LazyLock<RwLock<Vec<Listed>>> = LazyLock::new(|| RwLock::new(BUILT_IN.into()));

/// Every backend, usable or not.
pub fn listed() -> Vec<Listed> {
    LIST.read().unwrap_or_else(|poisoned| poisoned.into_inner()).clone()
}

/// Adds a backend to the list for the rest of the process. Its name must be new, and made of letters, digits, `-` and `_`.
pub fn register(backend: Listed) -> Result<()> {
    let name = backend.name;
    let mut list = LIST.write().unwrap_or_else(|poisoned| poisoned.into_inner());
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Err(Error::Invalid(format!(
            "a backend's name is made of letters, digits, - and _, unlike {name:?}"
        )));
    }
    if list.iter().map(|known| known.name).chain(["auto"]).any(|known| known.eq_ignore_ascii_case(name)) {
        return Err(Error::Invalid(format!(
            "there is a backend {name:?} already; give this one another name"
        )));
    }
    list.push(backend);
    Ok(())
}
