//! `cargo xtask setup`: fetches NVRTC, which compiles kernels for NVIDIA GPUs and needs none to do so.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::{execute, target_dir};

const PACKAGE: &str = "nvidia-cuda-nvrtc==13.0.*";
const LIBRARY_DIR: &str = "nvidia/cu13/lib";
const LIBRARY: &str = "libnvrtc.so.13";

pub fn run() -> Result<()> {
    let folder = nvrtc_dir()?;
    eprintln!("NVRTC is installed. To use it, run:");
    println!("export ISOKERN_NVRTC_DIR='{}'", folder.display());
    Ok(())
}

/// The folder that holds NVRTC, which is fetched on first use.
pub fn nvrtc_dir() -> Result<PathBuf> {
    let install = target_dir()?.join("nvrtc");
    let folder = install.join(LIBRARY_DIR);
    if !folder.join(LIBRARY).exists() {
        // Installed aside and renamed, so that an interrupted run is not taken for a finished one.
        let draft = install.with_extension("partial");
        let pip =
            ["-m", "pip", "install", "--quiet", "--no-deps", "--upgrade", "--only-binary=:all:", PACKAGE];
        execute(Command::new("python3").args(pip).arg("--target").arg(&draft))
            .context("cannot fetch NVRTC: this needs Linux, and python3 with pip")?;
        ensure!(draft.join(LIBRARY_DIR).join(LIBRARY).exists(), "{PACKAGE} has no {LIBRARY_DIR}/{LIBRARY}");
        if install.exists() {
            fs::remove_dir_all(&install)?;
        }
        fs::rename(&draft, &install)?;
    }
    Ok(folder)
}
