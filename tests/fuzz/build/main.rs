//! Writes what the tests include: a batch of kernels, stacks of adaptors and the list of the library's methods.

mod methods;
mod stacks;

use std::path::PathBuf;
use std::{env, fs, io};

use isokern_fuzz_generator::{Batch, Features, Side};

const SEEDS: std::ops::Range<u64> = 0..100;

/// The seeds of the stacks, as `FIRST..END`, where more are wanted than the usual ones.
const STACKS_VARIABLE: &str = "ISOKERN_STACKS";
const STACKS: std::ops::Range<u64> = 0..80;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-changed={}", methods::LIBRARY);
    println!("cargo::rerun-if-env-changed={STACKS_VARIABLE}");
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let batch = Batch { seeds: SEEDS.collect(), features: Features::ALL };
    fs::write(
        folder.join("batch.rs"),
        batch.source(Side::Kernel) + &batch.source(Side::Oracle) + &batch.list(),
    )?;
    fs::write(folder.join("stacks.rs"), stacks::source(seeds_of_stacks()))?;
    fs::write(folder.join("methods.rs"), format!("{:?}", methods::list()?))
}

fn seeds_of_stacks() -> std::ops::Range<u64> {
    let Ok(text) = env::var(STACKS_VARIABLE) else { return STACKS };
    let seeds = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    seeds.unwrap_or_else(|| panic!("{STACKS_VARIABLE} is {text:?}; write a range of seeds, such as 100..400"))
}
