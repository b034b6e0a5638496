//! Writes the batch of kernels that `cargo test` runs.

use std::path::PathBuf;

const SEEDS: std::ops::Range<u64> = 0..100;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(folder.join("batch.rs"), isokern_fuzz_generator::program(SEEDS))
}
