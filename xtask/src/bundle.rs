//! `cargo xtask bundle`: one folder of stripped test binaries, `isotrack`, and a script that runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::setup::NVRTC_RELEASES;
use crate::workspace::{capture, cargo, execute, remove_folder, root, target_dir};

#[derive(clap::Args)]
pub struct Arguments {
    /// The packages whose tests are packed
    #[arg(short, long, default_values = ["isokern", "isokern-chain", "isokern-primitives", "isokern-tests", "isokern-tpc", "isotrack"])]
    package: Vec<String>,
    /// The cargo profile to build with
    #[arg(long, default_value = "release")]
    profile: String,
    /// Pack NVRTC too (about 110 MB), for a machine that has only the driver
    #[arg(long)]
    nvrtc: bool,
}

/// The parts that matter here of one line of cargo's JSON messages.
#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
    target: Target,
    profile: Profile,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let executables = build(arguments)?;
    let bundle = target_dir()?.join("bundle");
    remove_folder(&bundle)?;
    fs::create_dir_all(bundle.join("tests"))?;

    for Artifact { executable, target, profile } in executables {
        let copy = if profile.test { bundle.join("tests") } else { bundle.clone() }.join(&target.name);
        ensure!(!copy.exists(), "two test binaries are called {}: bundle their packages apart", target.name);
        execute(Command::new("strip").arg("-o").args([copy, executable]))?;
    }
    fs::copy(root().join("xtask/run-bundle.sh"), bundle.join("run"))?;
    if arguments.nvrtc {
        copy_nvrtc(&bundle.join("nvrtc"))?;
    }
    println!("Copy {} to the GPU machine, and start `run` in it.", bundle.display());
    Ok(())
}

/// Builds the tests, and with them any program that they start.
fn build(arguments: &Arguments) -> Result<Vec<Artifact>> {
    let mut command = cargo();
    command.args(["test", "--no-run", "--tests", "--message-format=json-render-diagnostics"]);
    command.args(["--profile", &arguments.profile]);
    command.args(arguments.package.iter().flat_map(|package| ["--package", package]));
    // Messages about anything but an executable do not parse as an `Artifact`.
    Ok(capture(&mut command)?.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}

fn copy_nvrtc(to: &Path) -> Result<()> {
    fs::create_dir(to)?;
    let [.., newest] = &NVRTC_RELEASES;
    for library in fs::read_dir(newest.fetch()?)? {
        let library = library?;
        // The package also holds an alternative build of each library, which isokern does not load.
        if !library.file_name().to_string_lossy().contains(".alt.") {
            fs::copy(library.path(), to.join(library.file_name()))?;
        }
    }
    Ok(())
}
