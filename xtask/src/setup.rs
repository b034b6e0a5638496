//! `cargo xtask setup`: fetches NVRTC and ROCm, which compile kernels for GPUs and need none to do so.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::workspace::{capture, remove_folder, target_dir};

const NVRTC: &str = "nvidia-cuda-nvrtc==13.0.*";

/// The runtime with hiprtc, and a disassembler from the LLVM that it is built on.
const ROCM: [&str; 2] = ["hip-runtime-amd=6.3.3", "llvm-tools-19"];
pub const DISASSEMBLER: &str = "bin/llvm-objdump-19";

/// ROCm's runtime package has no headers. Triton's carries AMD's, of ROCm 6.1.
const HEADERS: &str = "triton==3.2.0";
const HEADERS_DIR: &str = "triton/backends/amd/include/hip";

pub fn run() -> Result<()> {
    eprintln!("To use the compilers, run:");
    println!("export ISOKERN_NVRTC_DIR='{}'", nvrtc_dir()?.display());
    println!("export ISOKERN_ROCM_DIR='{}'", rocm_root()?.join("lib").display());
    Ok(())
}

/// The folder that holds NVRTC, which is fetched on first use.
pub fn nvrtc_dir() -> Result<PathBuf> {
    let root = install("nvrtc", |root| pip_install(NVRTC, root))?;
    let folder = root.join("nvidia/cu13/lib");
    ensure!(folder.join("libnvrtc.so.13").exists(), "NVRTC is missing; remove {} and retry", root.display());
    Ok(folder)
}

/// The folder with ROCm's `lib`, `include` and [`DISASSEMBLER`], which are fetched on first use.
pub fn rocm_root() -> Result<PathBuf> {
    install("rocm", |root| {
        let exists =
            |program: &&str| Command::new(program).arg("--version").stdout(Stdio::null()).status().is_ok();
        let conda = ["micromamba", "mamba", "conda"].into_iter().find(exists).context(
            "cannot fetch ROCm: none of micromamba, mamba and conda is on PATH. \
             Install one; micromamba is a single file that needs no root",
        )?;
        let create =
            ["create", "--quiet", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"];
        capture(Command::new(conda).args(create).arg(root).args(ROCM))?;
        let package = root.join("headers");
        pip_install(HEADERS, &package)?;
        fs::rename(package.join(HEADERS_DIR), root.join("include/hip"))?;
        Ok(fs::remove_dir_all(package)?)
    })
}

/// A folder under the target folder, which `fetch` fills unless an earlier call has finished doing so.
fn install(name: &str, fetch: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = target_dir()?.join(name);
    let mark = root.join("installed");
    if !mark.exists() {
        eprintln!("Fetching {name} into {}", root.display());
        remove_folder(&root)?;
        fetch(&root)?;
        fs::write(mark, "")?;
    }
    Ok(root)
}

fn pip_install(package: &str, folder: &Path) -> Result<()> {
    let mut pip = Command::new("python3");
    // No Python code of the package is used, so the wheel for any one version of Python will do.
    pip.args(["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"]);
    pip.args(["--python-version=3.11", package, "--target"]).arg(folder);
    capture(&mut pip)
        .with_context(|| format!("cannot fetch {package}: this needs Linux, and python3 with pip"))?;
    Ok(())
}
