//! The IR and the C++ that a kernel becomes.

use isokern_codegen::{Dialect, marked_source};
use isokern_core::{Entry, Result};

/// A form that a kernel takes on its way to a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// CUDA C++, for NVRTC.
    Cuda,
    /// HIP C++, for hiprtc.
    Hip,
    /// The typed IR that both are written from, and that the `check` backend runs.
    Ir,
}

/// A kernel's generated source, with marks that point at the Rust. It needs no GPU.
///
/// The C++ is the code for the kernel's preferred block, with a buffer for each view. It is there to be read, and may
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
/// let ir = isokern::source(&entry!(Clear), isokern::Language::Ir)?;
/// assert!(ir.starts_with("kernel Clear(Writable f32)"));
/// # Ok::<(), isokern::Error>(())
/// ```
pub fn source(kernel: &Entry, language: Language) -> Result<String> {
    let dialect = match language {
        Language::Cuda => Dialect::CUDA,
        Language::Hip => Dialect::HIP,
        Language::Ir => return Ok(format!("{:#}", kernel.program()?)),
    };
    marked_source(kernel, dialect)
}
