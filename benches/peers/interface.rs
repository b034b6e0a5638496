//! What the benchmark passes to a peer's library. `cub.cu` has its twin.

/// See `Problem` in the benchmark.
#[repr(C)]
pub struct RawProblem {
    pub name: *const std::ffi::c_char,
    pub inputs: [*const u8; 2],
    pub input_bytes: [usize; 2],
    pub output_bytes: usize,
    pub size: usize,
    pub blocks: [usize; 2],
    pub threads: usize,
    /// The GPU's number.
    pub device: usize,
}
