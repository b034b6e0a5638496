//! The list of backends. A new one needs only an entry here.

use isokern_core::{Context, DeviceInfo, Result};

use crate::Options;

pub struct Driver {
    pub name: &'static str,
    /// Whether `auto` considers it.
    pub automatic: bool,
    /// Each device, or why it cannot be used; an `Err` if the backend itself cannot.
    pub list: fn() -> Result<Vec<Result<DeviceInfo>>>,
    pub open: fn(usize, &Options) -> Result<Context>,
}

/// GPUs come first.
pub const DRIVERS: &[Driver] = &[
    Driver {
        name: "cuda",
        automatic: true,
        list: isokern_cuda::list,
        open: |index, options| isokern_cuda::open(index, options.mode).map(Context::new),
    },
    Driver {
        name: "hip",
        automatic: true,
        list: isokern_hip::list,
        open: |index, options| isokern_hip::open(index, options.mode).map(Context::new),
    },
    Driver {
        name: "cpu",
        automatic: true,
        list: || Ok(vec![Ok(isokern_cpu::describe(None))]),
        open: |_, options| isokern_cpu::Cpu::open(options.threads).map(Context::new),
    },
    Driver {
        name: "check",
        automatic: false,
        list: || Ok(vec![Ok(isokern_check::describe(&Default::default()))]),
        open: |_, options| Ok(Context::new(isokern_check::Check::open(options.check.clone()))),
    },
];
