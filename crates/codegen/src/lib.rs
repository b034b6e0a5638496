//! From isokern's IR to C++. [`emit`] writes a kernel over a small [`Dialect`].
//!
//! This crate is an internal part of isokern and follows no compatibility promise of its own.

mod emit;

pub use emit::{Emitted, Specialisation, emit, marked_source, print_words, symbol};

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
