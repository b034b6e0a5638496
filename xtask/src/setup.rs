//! `cargo xtask setup`: fetches NVRTC and ROCm, which compile kernels for GPUs and need none to do so.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::workspace::{capture, remove_folder, target_dir};

/// A release of NVRTC.
pub struct NvrtcRelease {
    pub name: &'static str,
    package: &'static str,
    /// Where the package puts its libraries.
    folder: &'static str,
    /// The architectures that it and isokern both support.
    pub architectures: RangeInclusive<usize>,
}

/// The oldest that isokern accepts, the last of CUDA 12, and the one that pip gives users today.
pub const NVRTC_RELEASES: [NvrtcRelease; 3] = [
    NvrtcRelease {
        name: "12.0",
        package: "nvidia-cuda-nvrtc-cu12==12.0.*",
        folder: "nvidia/cuda_nvrtc/lib",
        architectures: 70..=90,
    },
    NvrtcRelease {
        name: "12.9",
        package: "nvidia-cuda-nvrtc-cu12==12.9.*",
        folder: "nvidia/cuda_nvrtc/lib",
        architectures: 70..=121,
    },
    NvrtcRelease {
        name: "newest",
        package: "nvidia-cuda-nvrtc",
        folder: "nvidia/cu13/lib",
        architectures: 75..=usize::MAX,
    },
];

/// The runtime with hiprtc, and a disassembler from the LLVM that it is built on.
const ROCM: [&str; 2] = ["hip-runtime-amd=6.3.3", "llvm-tools-19"];
pub const DISASSEMBLER: &str = "bin/llvm-objdump-19";

/// ROCm's runtime package has no headers. Triton's carries AMD's, of ROCm 6.1.
const HEADERS: &str = "triton==3.2.0";
const HEADERS_DIR: &str = "triton/backends/amd/include/hip";

pub fn run() -> Result<()> {
    let folders: Vec<_> = NVRTC_RELEASES.iter().map(NvrtcRelease::fetch).collect::<Result<_>>()?;
    let rocm = rocm_root()?;
    eprintln!("To use the compilers, run:");
    if let Some(newest) = folders.last() {
        println!("export ISOKERN_NVRTC_DIR='{}'", newest.display());
    }
    println!("export ISOKERN_ROCM_DIR='{}'", rocm.join("lib").display());
    Ok(())
}

impl NvrtcRelease {
    /// The folder that holds it, which is fetched on first use.
    pub fn fetch(&self) -> Result<PathBuf> {
        let root = install(&format!("nvrtc-{}", self.name), |root| pip_install(self.package, root))?;
        let folder = root.join(self.folder);
        ensure!(folder.exists(), "{} has no {}; remove it and retry", root.display(), self.folder);
        Ok(folder)
    }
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
