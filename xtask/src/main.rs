//! Development tasks, run as `cargo xtask`.

mod bench;
mod bundle;
mod fuzz;
mod package;
mod resources;
mod setup;
mod simulate;
mod validate;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Development tasks of the isokern workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Fetch NVRTC and ROCm into the target folder; needs pip and micromamba or conda, but no root and no GPU
    Setup,
    /// Time isokern beside its peers, and the tracker beside its targets; `--pack FOLDER` packs that for a GPU machine
    Bench(bench::Arguments),
    /// Pack the tests and isotrack for a GPU machine that has no Rust
    Bundle(bundle::Arguments),
    /// Compare generated kernels with their oracles in plain Rust
    Fuzz(fuzz::Arguments),
    /// Package the crates, and use them from outside the checkout as a stranger would
    Package(package::Arguments),
    /// Run the conformance suite as generated C++ under UBSan, and compile every kernel with hiprtc and three NVRTCs
    Validate(validate::Arguments),
    /// Run a command with the HIP backend on a stand-in for ROCm, which runs kernels on the host under UBSan
    Simulate(simulate::Arguments),
    /// One target's part of `validate`
    #[command(hide = true)]
    Resources(resources::Arguments),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Setup => setup::run(),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Bundle(arguments) => bundle::run(&arguments),
        Task::Fuzz(arguments) => fuzz::run(&arguments),
        Task::Package(arguments) => package::run(&arguments),
        Task::Validate(arguments) => validate::run(&arguments),
        Task::Simulate(arguments) => simulate::run(&arguments),
        Task::Resources(arguments) => resources::run(&arguments),
    }
}
