//! Ranges for NVIDIA's profilers.

use std::ffi::{CString, c_char};
use std::sync::LazyLock;

/// A profiler sets this for the programs that it starts.
const PROFILER_VARIABLE: &str = "NVTX_INJECTION64_PATH";
/// Where CUDA 13 and CUDA 12 keep the calls.
const LIBRARIES: [&str; 2] = ["libnvtx3interop.so.1", "libnvToolsExt.so.1"];

struct Nvtx {
    start: unsafe extern "C" fn(*const c_char) -> u64,
    end: unsafe extern "C" fn(u64),
    _library: libloading::Library,
}

static NVTX: LazyLock<Option<Nvtx>> = LazyLock::new(|| {
    std::env::var_os(PROFILER_VARIABLE)?;
    // SAFETY: these are NVIDIA's libraries, in which the two functions have these signatures.
    let loaded = LIBRARIES.into_iter().find_map(|name| unsafe {
        let library = libloading::Library::new(name).ok()?;
        Some(Nvtx {
            start: *library.get("nvtxRangeStartA").ok()?,
            end: *library.get("nvtxRangeEnd").ok()?,
            _library: library,
        })
    });
    if loaded.is_none() {
        tracing::warn!(
            "the profile will have no NVTX ranges, as neither {} was found",
            LIBRARIES.join(" nor ")
        );
    }
    loaded
});

/// A named stretch of the host's time. Ranges may overlap, as the steps of pipelined events do.
pub struct NvtxRange(&'static Nvtx, u64);

impl NvtxRange {
    /// `None` unless a profiler is listening.
    pub fn start(name: &str) -> Option<Self> {
        let (nvtx, name) = (NVTX.as_ref()?, CString::new(name).ok()?);
        // SAFETY: the name is a C string, which NVTX copies.
        Some(Self(nvtx, unsafe { (nvtx.start)(name.as_ptr()) }))
    }
}

impl Drop for NvtxRange {
    fn drop(&mut self) {
        // SAFETY: this range has been started, and is ended once.
        unsafe { (self.0.end)(self.1) }
    }
}
