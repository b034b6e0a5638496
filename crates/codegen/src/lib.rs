//! From isokern's IR to C++, and what the GPU backends have in common.
//!
//! This crate is an internal part of isokern and follows no compatibility promise of its own.
//!
//! [`emit`] writes a kernel as C++ over a small [`Dialect`], [`Cache`] keeps what a compiler made of it,
//! and [`runtime::Gpu`] turns a thin [`runtime::Driver`] into a whole backend.

mod cache;
mod emit;
pub mod runtime;

pub use cache::Cache;
pub use emit::{Emitted, Specialisation, emit, marked_source, symbol};

/// The C++ that differs between targets: the macros and functions that `prelude/common.hpp` builds on.
#[derive(Clone, Copy, Debug)]
pub struct Dialect(pub &'static str);

impl Dialect {
    /// For NVRTC.
    pub const CUDA: Self = Self(include_str!("prelude/cuda.hpp"));

    /// For hiprtc, which must define `IK_WARP_SIZE`.
    pub const HIP: Self = Self(include_str!("prelude/hip.hpp"));
}

/// How kernels are written and compiled. The default gives the CPU's bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mode {
    /// Whether float arithmetic may be fused, flushed and approximated.
    pub fast_maths: bool,
    /// Whether the code says which line of Rust each part came from.
    pub lines: bool,
}

/// A compiler for one kind of device.
pub trait Compiler: Send + Sync {
    /// The C++ that it takes.
    fn dialect(&self) -> Dialect;

    /// The same compiler, with the options for a mode.
    fn in_mode(&self, mode: Mode) -> Box<dyn Compiler>;

    /// All that decides its output besides the source: its name, version, target and options.
    fn identity(&self) -> String;

    /// Machine code, or the compiler's complaint.
    fn compile(&self, source: &str) -> Result<Vec<u8>, String>;
}
