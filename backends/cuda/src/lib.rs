//! The CUDA backend of isokern. The driver and NVRTC are loaded at run time, so building needs neither.

mod context;
mod driver;
mod nvrtc;
mod sharing;
mod stream;

use std::ffi::CStr;

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use isokern_codegen::runtime::{self, Gpu};
use isokern_codegen::{Cache, Mode};
use isokern_core::backend::Backend;
use isokern_core::{DeviceInfo, Error, Result};

pub use cudarc;
pub use nvrtc::Nvrtc;
pub use sharing::{Lent, LentMut, SharedStream};

const NAME: &str = "cuda";

/// The first major version of CUDA with all that the backend uses.
const OLDEST_CUDA: i32 = 12;

fn unavailable(cause: impl std::fmt::Display, remedy: &str) -> Error {
    runtime::unavailable(NAME, cause, remedy)
}

/// The driver's own words for a result.
fn explain(result: CUresult) -> String {
    let mut text = std::ptr::null();
    // SAFETY: the driver is loaded, and gives a static string or leaves the pointer null.
    let text = unsafe {
        sys::cuGetErrorString(result, &mut text);
        (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
    };
    format!("{} ({result:?})", text.unwrap_or("no description".into()))
}

fn check(what: &str, result: CUresult) -> Result<()> {
    use CUresult::*;
    let complaint = || format!("CUDA could not {what}: {}", explain(result));
    match result {
        CUDA_SUCCESS => Ok(()),
        // After any of these, the driver refuses all work until the process ends.
        CUDA_ERROR_ILLEGAL_ADDRESS
        | CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUDA_ERROR_MISALIGNED_ADDRESS
        | CUDA_ERROR_INVALID_ADDRESS_SPACE
        | CUDA_ERROR_INVALID_PC
        | CUDA_ERROR_HARDWARE_STACK_ERROR
        | CUDA_ERROR_ASSERT
        | CUDA_ERROR_LAUNCH_FAILED
        | CUDA_ERROR_LAUNCH_TIMEOUT
        | CUDA_ERROR_ECC_UNCORRECTABLE => Err(Error::Spoiled(complaint())),
        _ => Err(Error::Device(complaint())),
    }
}

/// Starts the driver, and gives the major version of CUDA that it supports.
fn start() -> Result<i32> {
    // SAFETY: this only opens NVIDIA's library. cudarc would panic in any other call if it were missing.
    if !unsafe { sys::is_culib_present() } {
        return Err(unavailable("libcuda.so.1 was not found", "Install the NVIDIA driver"));
    }
    let mut version = 0;
    let (started, _) = std::thread::scope(|scope| {
        // The driver is slow to start and NVRTC to load, so they overlap. Any failure to load comes again later.
        let _ = std::thread::Builder::new().spawn_scoped(scope, nvrtc::version);
        // SAFETY: the library is present, and the pointer is valid.
        unsafe { (sys::cuInit(0), sys::cuDriverGetVersion(&mut version)) }
    });
    match (started, version / 1000) {
        (CUresult::CUDA_SUCCESS, major) if major >= OLDEST_CUDA => Ok(major),
        (CUresult::CUDA_SUCCESS, major) => Err(unavailable(
            format!("the driver supports only CUDA {major}"),
            "Install NVIDIA driver 525 or later",
        )),
        (CUresult::CUDA_ERROR_NO_DEVICE, _) => {
            Err(unavailable("the driver found no GPU", "Check CUDA_VISIBLE_DEVICES"))
        }
        (failure, _) => {
            Err(unavailable(format!("the driver did not start: {}", explain(failure)), "Reinstall it"))
        }
    }
}

/// A usable device, with its handle and compiler.
fn inspect(index: usize, driver_major: i32) -> Result<(DeviceInfo, sys::CUdevice, Nvrtc)> {
    let (mut device, mut name, mut info) = (0, [0u8; 256], DeviceInfo::default());
    // SAFETY: the driver has started, and each pointer is valid for what is written. The name keeps a zero.
    unsafe {
        check("find the device", sys::cuDeviceGet(&mut device, index as i32))?;
        check(
            "name the device",
            sys::cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device),
        )?;
        check("size the device", sys::cuDeviceTotalMem_v2(&mut info.memory_bytes, device))?;
    }
    let attribute = |attribute| {
        let mut value = 0;
        // SAFETY: as above.
        check("query the device", unsafe { sys::cuDeviceGetAttribute(&mut value, attribute, device) })
            .map(|()| value as usize)
    };
    (info.backend, info.index, info.is_gpu) = (NAME, index, true);
    info.name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into();
    info.warp_size = attribute(Attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE)?;
    info.processors = attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
    if attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)?
        == sys::CUcomputemode::CU_COMPUTEMODE_PROHIBITED as usize
    {
        return Err(unavailable(format!("{} is set to refuse computing", info.name), "Choose another GPU"));
    }
    let architecture = 10 * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    info.architecture = format!("sm_{architecture}");
    let compiler = Nvrtc::new(architecture)?;
    compiler.check_driver(driver_major)?;
    Ok((info, device, compiler))
}

/// Each GPU, or why it cannot be used. An `Err` says why there are none.
pub fn list() -> Result<Vec<Result<DeviceInfo>>> {
    let (driver_major, mut count) = (start()?, 0);
    // SAFETY: the driver has started, and the pointer is valid.
    check("count the devices", unsafe { sys::cuDeviceGetCount(&mut count) })?;
    Ok((0..count as usize).map(|index| inspect(index, driver_major).map(|(info, ..)| info)).collect())
}

/// Opens the numbered GPU.
pub fn open(index: usize, mode: Mode) -> Result<impl Backend> {
    let (info, device, compiler) = inspect(index, start()?)?;
    let context = context::Primary::retain(device).map_err(|error| match error {
        Error::Spoiled(_) => error,
        _ => unavailable(error, "Choose another GPU"),
    })?;
    Ok(Gpu::new(driver::Cuda { info, context, compiler }, mode, Cache::from_env()))
}
