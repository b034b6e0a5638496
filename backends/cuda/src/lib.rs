//! The CUDA backend of isokern. The driver and NVRTC are loaded at run time, so building needs neither.

mod context;
mod driver;
mod ffi;
mod guest;
mod nvrtc;
mod pinned;
#[cfg(feature = "cudarc")]
mod sharing;
mod status;
mod stream;

use std::ffi::CStr;

#[cfg(feature = "cudarc")]
pub use cudarc;
use isokern_core::backend::Backend;
use isokern_core::{DeviceInfo, Error, Result};
use isokern_gpu::{Cache, Gpu, Mode};

use ffi::driver::*;
use ffi::{
    CU_COMPUTEMODE_PROHIBITED, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, CU_DEVICE_ATTRIBUTE_WARP_SIZE, CUDA_ERROR_NO_DEVICE,
    CUDA_ERROR_STUB_LIBRARY, CUDA_SUCCESS, CUdevice, library,
};
pub use guest::{adopt_stream, keeping_context};
pub use nvrtc::Nvrtc;
#[cfg(feature = "cudarc")]
pub use sharing::{Lent, LentMut, SharedStream};
use status::{check, explain};

const NAME: &str = "cuda";

/// The first major version of CUDA with all that the backend uses.
const OLDEST_CUDA: i32 = 12;

fn unavailable(cause: impl std::fmt::Display, remedy: &str) -> Error {
    isokern_gpu::unavailable(NAME, cause, remedy)
}

/// Starts the driver, and gives the major version of CUDA that it supports.
fn start() -> Result<i32> {
    ffi::driver::load(library::open_driver)?;
    let mut version = 0;
    // SAFETY: the library is loaded, and the pointer is valid. This call alone needs no `cuInit`.
    unsafe { cuDriverGetVersion(&mut version) };
    let major = version / 1000;
    let started = std::thread::scope(|scope| {
        // The driver is slow to start and NVRTC to load, so they overlap. Any failure to load comes again later.
        let _ = std::thread::Builder::new().spawn_scoped(scope, || nvrtc::load(Some(major)));
        // SAFETY: the library is loaded.
        unsafe { cuInit(0) }
    });
    match started {
        CUDA_SUCCESS if major >= OLDEST_CUDA => Ok(major),
        CUDA_SUCCESS => Err(unavailable(
            format!("the driver supports only CUDA {major}"),
            "Install NVIDIA driver 525 or later",
        )),
        CUDA_ERROR_NO_DEVICE => Err(unavailable("the driver found no GPU", "Check CUDA_VISIBLE_DEVICES")),
        CUDA_ERROR_STUB_LIBRARY => Err(unavailable(
            "the driver's library is the toolkit's stub",
            "Take the folder `stubs` off the library path",
        )),
        failure => {
            Err(unavailable(format!("the driver did not start: {}", explain(failure)), "Reinstall it"))
        }
    }
}

/// A usable device, with its handle and compiler.
fn inspect(index: usize, driver_major: i32) -> Result<(DeviceInfo, CUdevice, Nvrtc)> {
    let mut device = 0;
    let mut name = [0u8; 256];
    let mut info = DeviceInfo::default();
    // SAFETY: the driver has started, and each pointer is valid for what is written. The name keeps a zero.
    unsafe {
        check("find the device", cuDeviceGet(&mut device, index as i32))?;
        check("name the device", cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
        check("size the device", cuDeviceTotalMem_v2(&mut info.memory_bytes, device))?;
    }
    let attribute = |attribute| {
        let mut value = 0;
        // SAFETY: as above.
        check("query the device", unsafe { cuDeviceGetAttribute(&mut value, attribute, device) })?;
        Ok::<_, Error>(value as usize)
    };
    info.backend = NAME;
    info.index = index;
    info.is_gpu = true;
    info.abilities.survives_illegal_access = true;
    info.name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into();
    info.warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?;
    info.processors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    if attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)? == CU_COMPUTEMODE_PROHIBITED as usize {
        return Err(unavailable(format!("{} is set to refuse computing", info.name), "Choose another GPU"));
    }
    let architecture = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    info.architecture = format!("sm_{architecture}");
    let compiler = Nvrtc::for_driver(architecture, Some(driver_major))?;
    Ok((info, device, compiler))
}

/// Each GPU, or why it cannot be used. An `Err` says why there are none.
pub fn list() -> Result<Vec<Result<DeviceInfo>>> {
    let driver_major = start()?;
    let mut count = 0;
    // SAFETY: the driver has started, and the pointer is valid.
    check("count the devices", unsafe { cuDeviceGetCount(&mut count) })?;
    Ok((0..count as usize).map(|index| inspect(index, driver_major).map(|(info, ..)| info)).collect())
}

/// Opens the numbered GPU.
pub fn open(index: usize, mode: Mode) -> Result<impl Backend> {
    let driver_major = start()?;
    let (info, device, compiler) = inspect(index, driver_major)?;
    let starts_early = driver::can_start_early(&info, driver_major);
    let context = context::Primary::retain(device).map_err(|error| match error {
        Error::Spoiled(_) => error,
        _ => unavailable(error, "Choose another GPU"),
    })?;
    Ok(Gpu::new(driver::Cuda { info, context, compiler, starts_early }, mode, Cache::from_env()?))
}
