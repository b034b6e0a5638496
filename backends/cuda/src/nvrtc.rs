//! NVIDIA's run-time compiler, which needs no GPU.

use std::ffi::{CString, c_char, c_int};
use std::ptr::{null, null_mut};

use isokern_core::Result;
use isokern_gpu::{Compiler, Dialect, Mode, text};

use crate::ffi::library::{INSTALL_NVRTC, open_nvrtc};
use crate::ffi::nvrtc::*;
use crate::ffi::{NVRTC_SUCCESS, nvrtcProgram, nvrtcResult};
use crate::{OLDEST_CUDA, ffi, unavailable};

/// Before this architecture, the threads of a warp could not end one by one.
const OLDEST_ARCHITECTURE: usize = 70;

const OPTIONS: [&str; 2] = ["--std=c++17", "-w"];

/// The same bits as the CPU: nothing fused, flushed or approximated.
const STRICT: &[&str] = &["--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"];
const FAST: &[&str] = &["--use_fast_math"];

/// NVRTC, set to one architecture.
pub struct Nvrtc {
    version: [i32; 2],
    architecture: usize,
    mode: Mode,
}

/// Loads the NVRTC that best suits a driver unless one has been loaded, and gives its version.
pub(crate) fn load(driver_major: Option<i32>) -> Result<[i32; 2]> {
    ffi::nvrtc::load(|| open_nvrtc(driver_major))?;
    let [mut major, mut minor] = [0; 2];
    // SAFETY: the library is loaded, and the pointers are valid.
    unsafe { nvrtcVersion(&mut major, &mut minor) };
    if major < OLDEST_CUDA {
        return Err(unavailable(
            format!("NVRTC {major}.{minor} is older than {OLDEST_CUDA}.0"),
            INSTALL_NVRTC,
        ));
    }
    Ok([major, minor])
}

/// A program's log or code.
///
/// # Safety
///
/// The program exists, and `read` writes as many bytes as `measure` gives.
unsafe fn output(
    program: nvrtcProgram,
    measure: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
    read: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
) -> Vec<u8> {
    let mut size = 0;
    // SAFETY: the caller's promise, and the pointer is valid.
    unsafe { measure(program, &mut size) };
    let mut bytes = vec![0u8; size];
    // SAFETY: the caller's promise.
    if size > 0 && unsafe { read(program, bytes.as_mut_ptr().cast()) } != NVRTC_SUCCESS {
        bytes.clear();
    }
    bytes
}

fn check(status: nvrtcResult) -> Result<(), String> {
    // SAFETY: NVRTC takes any status, and gives a static string.
    let explain = || format!("{} (error {status})", unsafe { text(nvrtcGetErrorString(status)) });
    if status == NVRTC_SUCCESS { Ok(()) } else { Err(explain()) }
}

fn supported_architectures() -> Vec<i32> {
    let mut count = 0;
    // SAFETY: the library is loaded, and the list has room for the count that it gave.
    unsafe {
        nvrtcGetNumSupportedArchs(&mut count);
        let mut architectures = vec![0; count as usize];
        nvrtcGetSupportedArchs(architectures.as_mut_ptr());
        architectures
    }
}

impl Nvrtc {
    /// The compiler for an architecture such as 90, which is `sm_90`.
    pub fn new(architecture: usize) -> Result<Self> {
        Self::for_driver(architecture, None)
    }

    /// The same, if a driver of this major version can load its code.
    pub(crate) fn for_driver(architecture: usize, driver_major: Option<i32>) -> Result<Self> {
        let version @ [major, minor] = load(driver_major)?;
        if architecture < OLDEST_ARCHITECTURE {
            return Err(unavailable(
                format!("sm_{architecture} is older than sm_{OLDEST_ARCHITECTURE}"),
                "Choose a newer GPU",
            ));
        }
        if !supported_architectures().contains(&(architecture as i32)) {
            let cause = format!("NVRTC {major}.{minor} cannot compile for sm_{architecture}");
            return Err(unavailable(cause, INSTALL_NVRTC));
        }
        // Machine code loads on any driver of the compiler's major version or a later one.
        if let Some(older) = driver_major.filter(|&driver| driver < major) {
            let cause = format!("NVRTC {major} makes code that a driver for CUDA {older} cannot load");
            let package = if older == OLDEST_CUDA {
                "nvidia-cuda-nvrtc-cu12".into()
            } else {
                format!("nvidia-cuda-nvrtc=={older}.*")
            };
            let remedy = format!(
                "Update the driver, or install pip's {package} and name its folder in ISOKERN_NVRTC_DIR"
            );
            return Err(unavailable(cause, &remedy));
        }
        Ok(Self { version, architecture, mode: Mode::default() })
    }

    fn options(&self) -> Vec<String> {
        OPTIONS
            .iter()
            .chain(if self.mode.fast_maths { FAST } else { STRICT })
            .chain(self.mode.lines.then_some(&"--generate-line-info"))
            .map(|&option| option.into())
            .chain([format!("--gpu-architecture=sm_{}", self.architecture)])
            .collect()
    }

    /// Machine code and the compiler's log, with further options.
    pub fn compile_with(&self, source: &str, further: &[&str]) -> Result<(Vec<u8>, String), String> {
        let in_c = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let source = in_c(source)?;
        let options = self.options();
        let options = options.iter().map(String::as_str).chain(further.iter().copied());
        let options: Vec<_> = options.map(in_c).collect::<Result<_, _>>()?;
        let pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let mut program = null_mut();
        // SAFETY: the strings end in zeros, and there are no headers.
        check(unsafe {
            nvrtcCreateProgram(&mut program, source.as_ptr(), c"kernel.cu".as_ptr(), 0, null(), null())
        })?;
        // SAFETY: the program exists, and there are this many options.
        let status = unsafe { nvrtcCompileProgram(program, pointers.len() as c_int, pointers.as_ptr()) };
        // SAFETY: the program exists, and the two calls belong together.
        let log = unsafe { output(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog) };
        // SAFETY: as above. It is a cubin, as PTX from a newer compiler would not load on an older driver.
        let code = unsafe { output(program, nvrtcGetCUBINSize, nvrtcGetCUBIN) };
        // SAFETY: it is not used again.
        unsafe { nvrtcDestroyProgram(&mut program) };

        let log = String::from_utf8_lossy(&log).trim_end_matches('\0').to_string();
        check(status).map_err(|why| format!("{why}\n{log}"))?;
        if code.is_empty() { Err(format!("NVRTC gave no machine code\n{log}")) } else { Ok((code, log)) }
    }
}

impl Compiler for Nvrtc {
    fn dialect(&self) -> Dialect {
        Dialect::CUDA
    }

    fn in_mode(&self, mode: Mode) -> Box<dyn Compiler> {
        Box::new(Self { mode, ..*self })
    }

    fn identity(&self) -> String {
        format!("NVRTC {}.{} {}", self.version[0], self.version[1], self.options().join(" "))
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        self.compile_with(source, &[]).map(|(code, _)| code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiler(version: [i32; 2], architecture: usize) -> Nvrtc {
        Nvrtc { version, architecture, mode: Mode::default() }
    }

    #[test]
    fn the_identity_names_version_architecture_and_options() {
        let identity = |version, architecture| compiler(version, architecture).identity();
        assert_ne!(identity([13, 0], 90), identity([13, 1], 90));
        assert_ne!(identity([13, 0], 90), identity([13, 0], 80));
        assert!(OPTIONS.iter().chain(STRICT).all(|option| identity([13, 0], 90).contains(option)));
        for mode in [Mode { fast_maths: true, lines: false }, Mode { fast_maths: false, lines: true }] {
            assert_ne!(identity([13, 0], 90), compiler([13, 0], 90).in_mode(mode).identity());
        }
    }
}
