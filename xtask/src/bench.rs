//! `cargo xtask bench`: builds the benchmark, `isotrack` and the peers into one folder, and runs or packs it.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{cargo, execute, root, target_dir};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// Put all that a GPU machine without Rust needs in this folder, and run nothing
    #[arg(long, value_name = "FOLDER", conflicts_with = "passed_on")]
    pack: Option<PathBuf>,
    /// The benchmark's own arguments
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    passed_on: Vec<OsString>,
}

pub fn run(Arguments { pack, passed_on }: &Arguments) -> Result<()> {
    let target = target_dir()?;
    let (built, mentions) = (target.join("release"), |word: &str| passed_on.iter().any(|it| it == word));
    let mut files = ["isokern-bench", "isotrack"].map(|name| format!("{name}{EXE_SUFFIX}")).to_vec();
    execute(cargo().args(["build", "--release", "--package", "isokern-bench", "--package", "isotrack"]))?;

    let only_reads = ["--from", "--help", "-h"].into_iter().any(mentions);
    if pack.is_some() || !only_reads && isokern_cuda::list().is_ok_and(|devices| !devices.is_empty()) {
        files.push(build_cubecl(&target, &built)?);
        files.extend(build_cub(&built)?);
    }
    let Some(folder) = pack else {
        let status = Command::new(built.join(&files[0])).args(passed_on).status()?;
        std::process::exit(status.code().unwrap_or(1));
    };
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let folder = std::path::absolute(folder)?;
    for file in files {
        execute(Command::new("strip").arg("-o").args([folder.join(&file), built.join(&file)]))?;
    }
    println!("Copy {} to the GPU machine, and start `isokern-bench` in it.", folder.display());
    Ok(())
}

fn build_cubecl(target: &Path, built: &Path) -> Result<String> {
    let (file, own_target) = ("libcubecl_peer.so", target.join("peers"));
    let mut command = cargo();
    command.args([
        "build",
        "--release",
        "--manifest-path",
        "benches/peers/cubecl/Cargo.toml",
        "--target-dir",
    ]);
    execute(command.arg(&own_target))?;
    fs::copy(own_target.join("release").join(file), built.join(file))?;
    Ok(file.into())
}

/// Gives no file if there is no nvcc.
fn build_cub(built: &Path) -> Result<Option<String>> {
    let (file, source) = ("libcub_peer.so", root().join("benches/peers/cub.cu"));
    let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    if changed(&built.join(file)) > changed(&source) {
        return Ok(Some(file.into()));
    }
    let nvcc = std::env::var_os("NVCC").unwrap_or("nvcc".into());
    if Command::new(&nvcc).arg("--version").output().is_err() {
        eprintln!("Leaving out CUB: {} was not found. Put it on PATH, or name it in NVCC.", nvcc.display());
        return Ok(None);
    }
    let mut command = Command::new(nvcc);
    command.args(["-O3", "-std=c++17", "--shared", "--compiler-options=-fPIC"]);
    // Later GPUs compile the second one's PTX.
    command.args(["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=[sm_90,compute_90]"]);
    execute(command.arg(source).arg("-o").arg(built.join(file)))?;
    Ok(Some(file.into()))
}
