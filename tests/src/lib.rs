//! A stand-in for a GPU, which runs the generated C++ on the host under UBSan.
//!
//! It goes through the same emitter and runtime as a real GPU, so a fault in either fails a test on a
//! machine that has none. It says nothing about a real driver, compiler or device.

mod block;
mod compiler;
mod driver;

use isokern::{Context, Device, Result};
use isokern_codegen::Cache;
use isokern_codegen::runtime::Gpu;

/// The variable that asks for the emulator, with its warp width.
pub const EMULATOR_VARIABLE: &str = "ISOKERN_TEST_EMULATOR";

/// The emulator if its variable is set, and otherwise the device that `ISOKERN_BACKEND` selects.
pub fn device_from_env() -> Result<Device> {
    let Ok(width) = std::env::var(EMULATOR_VARIABLE) else { return Device::from_env() };
    let Ok(warp_size @ (32 | 64)) = width.parse() else {
        return Err(isokern::Error::Invalid(format!("{EMULATOR_VARIABLE} is 32 or 64, not {width:?}")));
    };
    let backend = Gpu::new(driver::Emulator::new(warp_size), Cache::none());
    Ok(Device::from_context(Context::new(backend), &format!("as asked in {EMULATOR_VARIABLE}")))
}
