//! The C++ that a kernel becomes.

use isokern_codegen::{Dialect, marked_source};
use isokern_core::{Entry, Result};

/// What a GPU's compiler is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// CUDA C++, for NVRTC.
    Cuda,
    /// HIP C++, for hiprtc.
    Hip,
}

/// A kernel's generated source, with `#line` marks that point at the Rust. It needs no GPU.
///
/// This is the code for the kernel's preferred block, with a buffer for each view. It is there to be read, and may
/// change in any release.
///
/// ```
/// use isokern::prelude::*;
///
/// struct Clear;
///
/// #[kernel]
/// impl Kernel for Clear {
///     fn thread(t: Thread, values: &[Scatter<f32>]) {
///         values[t.global_index()].set(0.0);
///     }
/// }
///
/// let source = isokern::source(&entry!(Clear), isokern::Language::Cuda)?;
/// assert!(source.contains("kernel_Clear("));
/// # Ok::<(), isokern::Error>(())
/// ```
pub fn source(kernel: &Entry, language: Language) -> Result<String> {
    let dialect = match language {
        Language::Cuda => Dialect::CUDA,
        Language::Hip => Dialect::HIP,
    };
    marked_source(kernel, dialect)
}
