//! NVIDIA's run-time compiler, which needs no GPU.

use std::ffi::CString;
use std::path::{Path, PathBuf};

use cudarc::nvrtc::{result, sys};
use isokern_codegen::{Compiler, Dialect, Mode};
use isokern_core::Result;
use once_cell::sync::OnceCell;

use crate::{OLDEST_CUDA, unavailable};

const FOLDER_VARIABLE: &str = "ISOKERN_NVRTC_DIR";
const INSTALL: &str =
    "Install the CUDA toolkit or pip's nvidia-cuda-nvrtc, naming its folder in ISOKERN_NVRTC_DIR";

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

/// Opens the libraries in a folder, so that cudarc's search by name finds them already loaded.
fn preload(folder: &Path) {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let wanted = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("libnvrtc.so") || name.starts_with("libnvrtc-builtins.so")
    };
    for path in files.filter(wanted) {
        // SAFETY: these are NVIDIA's libraries, from the toolkit's folder or one that the user named.
        std::mem::forget(unsafe { libloading::Library::new(&path) });
    }
}

/// Loads NVRTC, and gives its version.
fn load() -> Result<[i32; 2]> {
    // SAFETY: this only opens NVIDIA's library. cudarc would panic in any other call if it were missing.
    let is_present = || unsafe { sys::is_culib_present() };
    let named = std::env::var_os(FOLDER_VARIABLE).map(PathBuf::from);
    named.iter().for_each(|folder| preload(folder));
    let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    for toolkit in
        toolkits.chain(["/usr/local/cuda".into(), "/opt/cuda".into()]).take_while(|_| !is_present())
    {
        preload(&toolkit.join("lib64"));
    }
    if !is_present() {
        let searched = named.map(|folder| format!(", not even in {}", folder.display())).unwrap_or_default();
        return Err(unavailable(format!("libnvrtc.so was not found{searched}"), INSTALL));
    }
    let [mut major, mut minor] = [0; 2];
    // SAFETY: the library is present, and the pointers are valid.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) };
    if major < OLDEST_CUDA {
        return Err(unavailable(format!("NVRTC {major}.{minor} is older than {OLDEST_CUDA}.0"), INSTALL));
    }
    Ok([major, minor])
}

/// Loads NVRTC unless that has been done, and gives its version.
pub(crate) fn version() -> Result<[i32; 2]> {
    static VERSION: OnceCell<[i32; 2]> = OnceCell::new();
    VERSION.get_or_try_init(load).copied()
}

fn supported_architectures() -> Vec<i32> {
    let mut count = 0;
    // SAFETY: the library is loaded, and the list has room for the count that it gave.
    unsafe {
        sys::nvrtcGetNumSupportedArchs(&mut count);
        let mut architectures = vec![0; count as usize];
        sys::nvrtcGetSupportedArchs(architectures.as_mut_ptr());
        architectures
    }
}

impl Nvrtc {
    /// The compiler for an architecture such as 90, which is `sm_90`.
    pub fn new(architecture: usize) -> Result<Self> {
        let version @ [major, minor] = version()?;
        if architecture < OLDEST_ARCHITECTURE {
            return Err(unavailable(
                format!("sm_{architecture} is older than sm_{OLDEST_ARCHITECTURE}"),
                "Choose a newer GPU",
            ));
        }
        if !supported_architectures().contains(&(architecture as i32)) {
            let cause = format!("NVRTC {major}.{minor} cannot compile for sm_{architecture}");
            return Err(unavailable(cause, "Install a version that supports this GPU"));
        }
        Ok(Self { version, architecture, mode: Mode::default() })
    }

    /// Machine code loads on any driver of the compiler's major version or a later one.
    pub(crate) fn check_driver(&self, driver_major: i32) -> Result<()> {
        let major = self.version[0];
        if major > driver_major {
            let cause = format!("NVRTC {major} makes code that a driver for CUDA {driver_major} cannot load");
            return Err(unavailable(cause, &format!("Update the driver or install NVRTC {driver_major}")));
        }
        Ok(())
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
        let source = CString::new(source).map_err(|error| error.to_string())?;
        let program =
            result::create_program(&source, Some(c"kernel.cu")).map_err(|error| error.to_string())?;
        let options = [self.options(), further.iter().map(|&option| option.into()).collect()].concat();
        // SAFETY: the program exists until it is destroyed, and the code has room for the size that it gave.
        let (compiled, log, code) = unsafe {
            let compiled = result::compile_program(program, &options);
            let (log, mut size) = (result::get_program_log(program).unwrap_or_default(), 0);
            // A cubin, as PTX from a newer compiler would not load on an older driver.
            sys::nvrtcGetCUBINSize(program, &mut size);
            let mut code = vec![0u8; size];
            sys::nvrtcGetCUBIN(program, code.as_mut_ptr().cast());
            let _ = result::destroy_program(program);
            (compiled, log, code)
        };
        let log: Vec<u8> = log.into_iter().map(|byte| byte as u8).take_while(|&byte| byte != 0).collect();
        let log = String::from_utf8_lossy(&log).into_owned();
        compiled.map(|()| (code, log.clone())).map_err(|error| format!("{error}\n{log}"))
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

    #[test]
    fn only_a_driver_of_an_older_major_version_is_refused() {
        assert!(compiler([12, 9], 90).check_driver(12).is_ok());
        let refusal = compiler([13, 0], 90).check_driver(12).unwrap_err().to_string();
        assert!(refusal.contains("Update the driver or install NVRTC 12"), "{refusal}");
    }
}
