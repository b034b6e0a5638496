//! The HIP backend of isokern, for AMD GPUs. ROCm is loaded at run time, so building does not need it.
//!
//! It has been compiled and simulated, but has not run on AMD hardware: see `docs/backends.md`.

mod driver;
mod ffi;
mod hiprtc;

use std::ffi::{CStr, c_int};
use std::sync::Arc;

use isokern_core::backend::Backend;
use isokern_core::{DeviceInfo, Error, Result};
use isokern_gpu::{Cache, Gpu, Mode};

use ffi::runtime::*;
use ffi::{hipError_t, hipErrorInvalidDevice, hipErrorNoDevice, hipSuccess};
pub use hiprtc::Hiprtc;

const NAME: &str = "hip";

/// After any of these, the runtime refuses all work until the process ends.
const SPOILING: [hipError_t; 5] = [
    ffi::hipErrorECCNotCorrectable,
    ffi::hipErrorIllegalAddress,
    ffi::hipErrorLaunchTimeOut,
    ffi::hipErrorAssert,
    ffi::hipErrorLaunchFailure,
];

fn unavailable(cause: impl std::fmt::Display, remedy: &str) -> Error {
    isokern_gpu::unavailable(NAME, cause, remedy)
}

/// The runtime's own words for a status.
fn explain(status: hipError_t) -> String {
    // SAFETY: the runtime takes any status, and gives a static string.
    format!("{} (error {status})", unsafe { ffi::text(hipGetErrorString(status)) })
}

fn check(what: &str, status: hipError_t) -> Result<()> {
    if status == hipSuccess {
        return Ok(());
    }
    let complaint = format!("HIP could not {what}: {}", explain(status));
    Err(if SPOILING.contains(&status) { Error::Spoiled(complaint) } else { Error::Device(complaint) })
}

/// Starts the runtime, and gives the number of its devices.
fn start() -> Result<usize> {
    ffi::runtime::load(|| ffi::Part::Runtime.open())?;
    let mut count = 0;
    // SAFETY: the flags must be 0, and the pointer is valid.
    let statuses = unsafe { [hipInit(0), hipGetDeviceCount(&mut count)] };
    match statuses.into_iter().find(|&status| status != hipSuccess) {
        None if count > 0 => Ok(count as usize),
        // Which of the two a machine without a GPU gets depends on the version of ROCm.
        Some(failure) if failure != hipErrorNoDevice && failure != hipErrorInvalidDevice => {
            Err(unavailable(format!("ROCm did not start: {}", explain(failure)), "Reinstall it"))
        }
        _ => Err(unavailable(
            "ROCm is installed, but found no AMD GPU",
            "Check the amdgpu driver, your access to /dev/kfd and HIP_VISIBLE_DEVICES",
        )),
    }
}

/// A usable device, with its compiler.
fn inspect(index: usize) -> Result<(DeviceInfo, Hiprtc)> {
    // SAFETY: it holds only integers.
    let mut properties: ffi::hipDeviceProp_tR0600 = unsafe { std::mem::zeroed() };
    // SAFETY: the pointer is valid.
    check("query the device", unsafe { hipGetDevicePropertiesR0600(&mut properties, index as c_int) })?;
    let text =
        |bytes: &[u8]| CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned();
    let mut info = DeviceInfo::default();
    info.backend = NAME;
    info.index = index;
    info.is_gpu = true;
    info.name = text(&properties.name);
    info.warp_size = properties.warpSize as usize;
    info.processors = properties.multiProcessorCount as usize;
    info.memory_bytes = properties.totalGlobalMem;
    let target = text(&properties.gcnArchName);
    info.architecture = target.split(':').next().unwrap_or_default().into();
    let compiler = Hiprtc::new(&target)?;
    if info.warp_size != compiler.wave_size() {
        let cause = format!("{} has waves of {}, not {}", info.name, info.warp_size, compiler.wave_size());
        return Err(unavailable(cause, "Unset GPU_ENABLE_WAVE32_MODE"));
    }
    Ok((info, compiler))
}

/// Each GPU, or why it cannot be used. An `Err` says why there are none.
pub fn list() -> Result<Vec<Result<DeviceInfo>>> {
    Ok((0..start()?).map(|index| inspect(index).map(|(info, _)| info)).collect())
}

/// Opens the numbered GPU.
pub fn open(index: usize, mode: Mode) -> Result<impl Backend> {
    start()?;
    let (info, compiler) = inspect(index)?;
    let device = Arc::new(driver::Numbered(index as c_int));
    Ok(Gpu::new(driver::Hip { info, device, compiler }, mode, Cache::from_env()?))
}
