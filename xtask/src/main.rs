//! Development tasks, run as `cargo xtask`.

mod bundle;
mod setup;
mod validate;
mod workspace;

use anyhow::Result;
use clap::Parser;

/// Development tasks of the isokern workspace.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Fetch NVIDIA's run-time compiler into the target folder; needs pip, but no root and no GPU
    Setup,
    /// Pack the tests and isotrack for a GPU machine that has no Rust
    Bundle(bundle::Arguments),
    /// Run the conformance suite as generated C++ under UBSan, and compile every kernel with NVRTC
    Validate(validate::Arguments),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Setup => setup::run(),
        Task::Bundle(arguments) => bundle::run(&arguments),
        Task::Validate(arguments) => validate::run(&arguments),
    }
}
