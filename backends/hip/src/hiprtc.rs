//! AMD's run-time compiler, which needs no GPU.

use std::ffi::{CString, c_char, c_int};
use std::ptr::{null, null_mut};

use isokern_core::Result;
use isokern_gpu::{Compiler, Dialect, Mode};

use crate::ffi::rtc::*;
use crate::ffi::{self, AMD_COMGR_STATUS_SUCCESS, HIPRTC_SUCCESS, comgr, hiprtcProgram, hiprtcResult};
use crate::{check, unavailable};

const OPTIONS: [&str; 4] = ["-std=c++17", "-O3", "-fno-strict-aliasing", "-w"];

/// The same bits as the CPU: nothing fused, flushed or approximated.
const STRICT: [&str; 3] =
    ["-ffp-contract=off", "-fno-gpu-flush-denormals-to-zero", "-fhip-fp32-correctly-rounded-divide-sqrt"];
/// Not `-ffast-math`, under which a NaN is undefined behaviour and could pass a bounds check.
const FAST: [&str; 3] =
    ["-ffp-contract=fast", "-fgpu-flush-denormals-to-zero", "-fno-hip-fp32-correctly-rounded-divide-sqrt"];

/// From this version, as `hipRuntimeGetVersion` counts, hiprtc is known to be able to leave out HIP's headers.
const HEADERS_OPTIONAL: c_int = 60_300_000;
/// With the first, hiprtc also stops passing the second. Without that, clang includes its wrapper for HIP, which needs
/// the host's C++ headers.
const NO_HEADERS: [&str; 2] = ["--hiprtc-no-builtin-header", "-nogpuinc"];

/// hiprtc, set to one architecture.
pub struct Hiprtc {
    /// That of the runtime: hiprtc gives one version for many releases.
    version: c_int,
    architecture: String,
    mode: Mode,
}

/// The architectures that the installed compiler knows, such as `gfx90a`.
fn known_architectures() -> Vec<String> {
    let mut count = 0;
    // SAFETY: the pointer is valid. After a failure, the count stays 0.
    unsafe { comgr::amd_comgr_get_isa_count(&mut count) };
    let architecture = |index| {
        let mut name = null();
        // SAFETY: the pointer is valid, and gets a static string such as `amdgcn-amd-amdhsa--gfx90a`.
        let name = unsafe {
            (comgr::amd_comgr_get_isa_name(index, &mut name) == AMD_COMGR_STATUS_SUCCESS)
                .then(|| ffi::text(name))
        };
        Some(name?.split_once("--")?.1.into())
    };
    (0..count).filter_map(architecture).collect()
}

/// 9 for `gfx90a`, and 11 for `gfx1100`.
fn generation(architecture: &str) -> Option<u32> {
    architecture.strip_prefix("gfx")?.get(..architecture.len().checked_sub(5)?)?.parse().ok()
}

impl Hiprtc {
    /// The compiler for an architecture such as `gfx90a`.
    ///
    /// Modes after it, as in `gfx90a:xnack-`, are dropped, which gives code that runs in any of them.
    pub fn new(target: &str) -> Result<Self> {
        ffi::runtime::load(|| ffi::Part::Runtime.open())
            .and_then(|()| ffi::rtc::load(|| ffi::Part::Hiprtc.open()))
            .and_then(|()| comgr::load(|| ffi::Part::Comgr.open()))?;
        let (architecture, mut version) = (target.split(':').next().unwrap_or_default(), 0);
        // SAFETY: the pointer is valid.
        check("tell its version", unsafe { ffi::runtime::hipRuntimeGetVersion(&mut version) })?;
        // A name that hiprtc does not know would crash it.
        if !known_architectures().iter().any(|known| known == architecture) {
            let (major, minor) = (version / 10_000_000, version / 100_000 % 100);
            let cause = format!("ROCm {major}.{minor} cannot compile for {architecture:?}");
            return Err(unavailable(cause, "Install a version that supports this GPU"));
        }
        if generation(architecture) < Some(9) {
            return Err(unavailable(format!("{architecture} is not gfx900 or later"), "Choose a newer GPU"));
        }
        Ok(Self { version, architecture: architecture.into(), mode: Mode::default() })
    }

    /// The lanes of a wave in the code that it makes.
    pub(crate) fn wave_size(&self) -> usize {
        if generation(&self.architecture) == Some(9) { 64 } else { 32 }
    }

    fn options(&self) -> Vec<String> {
        let mut options = OPTIONS.map(String::from).to_vec();
        options.extend(if self.mode.fast_maths { FAST } else { STRICT }.map(String::from));
        options.extend(self.mode.lines.then(|| "-gline-tables-only".into()));
        options.push(format!("--offload-arch={}", self.architecture));
        options.push(format!("-DIK_WARP_SIZE={}u", self.wave_size()));
        if self.version >= HEADERS_OPTIONAL {
            options.extend(NO_HEADERS.map(String::from));
        }
        options
    }

    /// Machine code and the compiler's log, with further options.
    pub fn compile_with(&self, source: &str, further: &[&str]) -> Result<(Vec<u8>, String), String> {
        let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let own = self.options();
        let options = own.iter().map(String::as_str).chain(further.iter().copied()).map(c_string);
        let (options, source) = (options.collect::<Result<Vec<_>, _>>()?, c_string(source)?);
        let mut pointers: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();

        let mut program = Program(null_mut());
        let name = c"kernel.hip".as_ptr();
        // SAFETY: the pointers are valid, and there are no headers.
        succeed(unsafe {
            hiprtcCreateProgram(&mut program.0, source.as_ptr(), name, 0, null_mut(), null_mut())
        })?;
        // SAFETY: the program exists, and there are this many options.
        let compiled =
            unsafe { hiprtcCompileProgram(program.0, pointers.len() as c_int, pointers.as_mut_ptr()) };
        let log = program.read(hiprtcGetProgramLogSize, hiprtcGetProgramLog).unwrap_or_default();
        let log = String::from_utf8_lossy(&log).trim_end_matches('\0').to_string();
        succeed(compiled).map_err(|error| format!("{error}\n{log}"))?;
        Ok((program.read(hiprtcGetCodeSize, hiprtcGetCode)?, log))
    }
}

fn succeed(status: hiprtcResult) -> Result<(), String> {
    // SAFETY: hiprtc gives a static string for a status of its own.
    if status == HIPRTC_SUCCESS { Ok(()) } else { Err(unsafe { ffi::text(hiprtcGetErrorString(status)) }) }
}

struct Program(hiprtcProgram);

impl Program {
    /// The log or the code, from its pair of calls.
    fn read(
        &self,
        size: unsafe fn(hiprtcProgram, *mut usize) -> hiprtcResult,
        get: unsafe fn(hiprtcProgram, *mut c_char) -> hiprtcResult,
    ) -> Result<Vec<u8>, String> {
        let mut len = 0;
        // SAFETY: the program exists, and the pointer is valid.
        succeed(unsafe { size(self.0, &mut len) })?;
        let mut bytes = vec![0; len + 1];
        // SAFETY: there is room for the size that it gave, and for a closing zero.
        succeed(unsafe { get(self.0, bytes.as_mut_ptr().cast()) })?;
        bytes.truncate(len);
        Ok(bytes)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: this is the program's only owner.
            unsafe { hiprtcDestroyProgram(&mut self.0) };
        }
    }
}

impl Compiler for Hiprtc {
    fn dialect(&self) -> Dialect {
        Dialect::HIP
    }

    fn in_mode(&self, mode: Mode) -> Box<dyn Compiler> {
        Box::new(Self { version: self.version, architecture: self.architecture.clone(), mode })
    }

    fn identity(&self) -> String {
        format!("hiprtc {} {}", self.version, self.options().join(" "))
    }

    fn compile(&self, source: &str) -> Result<Vec<u8>, String> {
        self.compile_with(source, &[]).map(|(code, _)| code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiler(version: c_int, architecture: &str) -> Hiprtc {
        Hiprtc { version, architecture: architecture.into(), mode: Mode::default() }
    }

    #[test]
    fn the_identity_names_version_architecture_and_options() {
        let identity = compiler(60_342_134, "gfx90a").identity();
        assert_ne!(identity, compiler(60_342_135, "gfx90a").identity());
        assert_ne!(identity, compiler(60_342_134, "gfx942").identity());
        assert!(OPTIONS.iter().chain(&STRICT).all(|option| identity.contains(option)));
    }

    #[test]
    #[ignore = "needs ROCm; `cargo xtask validate` runs it"]
    fn the_dialect_compiles_beside_hips_headers_as_on_older_versions() {
        use isokern_codegen::{Specialisation, emit};
        use isokern_core::{Kernel, Scatter, Thread, entry, kernel};

        struct Root;
        #[kernel(crate = isokern_core)]
        impl Kernel for Root {
            fn thread(t: Thread, x: f32, out: &[Scatter<f32>]) {
                out[t.global_index()].set(t.block_reduce(x.sqrt() % x, |a, b| a + b));
            }
        }

        let source = emit(&entry!(Root).program().unwrap(), Dialect::HIP, &Specialisation::default()).source;
        let older = Hiprtc { version: HEADERS_OPTIONAL - 1, ..Hiprtc::new("gfx906").unwrap() };
        let needs_headers = "static_assert(sizeof(dim3) == 12);";
        assert!(older.compile(&(source + needs_headers)).unwrap().starts_with(b"\x7fELF"));
    }

    #[test]
    fn clangs_headers_are_left_out_together_with_hips() {
        for (version, is_left_out) in [(HEADERS_OPTIONAL - 1, false), (70_000_000, true)] {
            let options = compiler(version, "gfx90a").options();
            let has = |option: &str| options.contains(&option.into());
            assert_eq!([has("--hiprtc-no-builtin-header"), has("-nogpuinc")], [is_left_out; 2]);
        }
    }

    #[test]
    fn waves_are_64_wide_only_on_gfx9() {
        let sizes =
            ["gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1201"].map(|name| compiler(0, name).wave_size());
        assert_eq!(sizes, [64, 64, 64, 32, 32]);
        assert_eq!(["gfx803", "gfx9-generic", "gfx", "sm_90"].map(generation), [Some(8), None, None, None]);
    }
}
