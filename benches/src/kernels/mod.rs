//! Kernels, each beside the same algorithm in CUDA C++, CubeCL and plain Rust.

#![allow(clippy::needless_range_loop, reason = "GPUs unroll loops over ranges, but not all others")]

pub mod histogram;
pub mod matmul;
pub mod nbody;
pub mod stencil;
pub mod stream;

use isokern::prelude::*;

/// The share of rayon's speed that they aim for.
const OF_RAYON: f64 = 0.97;

/// Shows the CPU's vectoriser which order some sums end in. It would otherwise shuffle them in every pass.
#[device]
fn in_order<T>(sums: T) -> T {
    std::hint::black_box(sums)
}

/// A thread for each item on a GPU, and runs of items on the CPU.
fn grid_for(device: &Device, items: usize) -> Grid {
    if device.info().is_gpu { Grid::items(items) } else { Grid::auto() }
}

/// As many blocks of 256 threads as a GPU holds at once.
fn resident_blocks(device: &Device) -> [usize; 2] {
    [8 * device.info().processors, 1]
}

#[test]
fn every_kernel_compiles() -> isokern::Result<()> {
    Device::from_env()?.compile(&[
        entry!(stream::Each::<{ stream::TRIAD }, 1>),
        entry!(stream::Dot::<1>),
        entry!(matmul::Product),
        entry!(stencil::Diffuse),
        entry!(nbody::Forces),
        entry!(histogram::Count),
    ])
}
