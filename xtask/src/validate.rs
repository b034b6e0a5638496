//! `cargo xtask validate`: checks the generated C++ without a GPU.
//!
//! The conformance suite runs on the emulator, which leaves the source of every kernel that it met. That
//! includes the primitives and the tracker. Each then goes to the real NVRTC.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use isokern_codegen::Dialect;
use isokern_cuda::Nvrtc;
use rayon::prelude::*;

use crate::setup::nvrtc_dir;
use crate::workspace::{cargo, execute, target_dir};

#[derive(clap::Args)]
pub struct Arguments {
    /// The emulator's warp width: 32 or 64
    #[arg(long, default_value = "32")]
    warp: String,
    /// The architectures to compile for
    #[arg(long, value_delimiter = ',', default_value = "90")]
    sm: Vec<usize>,
    /// Only the tests whose names contain this
    filter: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    isokern_cuda::preload_nvrtc(&nvrtc_dir()?);
    let folder = target_dir()?.join("kernel-sources");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    // The whole workspace is selected so that the build of `cargo test --workspace` is reused.
    let mut suite = cargo();
    suite.args(["test", "--workspace", "--test", "conformance"]).args(&arguments.filter);
    execute(suite.env("ISOKERN_TEST_EMULATOR", &arguments.warp).env("ISOKERN_TEST_SOURCES", &folder))?;

    let sources = read_sources(&folder)?;
    ensure!(!sources.is_empty(), "the tests ran no kernel");
    for &architecture in &arguments.sm {
        let compiler = Nvrtc::new(architecture)?;
        let mut rows =
            sources.par_iter().map(|source| resources(&compiler, source)).collect::<Result<Vec<_>>>()?;
        rows.sort();
        println!(
            "\nsm_{architecture}\n{:60} {:>9} {:>7} {:>7} {:>7}",
            "kernel", "registers", "stack", "spills", "shared"
        );
        println!("{}\n{} kernels compiled", rows.join("\n"), rows.len());
    }
    Ok(())
}

fn read_sources(folder: &Path) -> Result<BTreeSet<String>> {
    folder.read_dir()?.map(|entry| Ok(fs::read_to_string(entry?.path())?)).collect()
}

/// Compiles a kernel, and gives its row of the table.
fn resources(compiler: &Nvrtc, source: &str) -> Result<String> {
    let name =
        source.rsplit("IK_EXPORT(kernel_").next().and_then(|rest| rest.split(')').next()).unwrap_or_default();
    let source = source.replace(Dialect::PLACEHOLDER.0, Dialect::CUDA.0);
    let (code, log) =
        compiler.compile_with(&source, &["--ptxas-options=-v"]).map_err(|log| anyhow!("{name}: {log}"))?;
    ensure!(code.starts_with(b"\x7fELF"), "{name}: NVRTC gave no machine code, which older drivers need");
    let number_before = |label| {
        let before = log.split_once(label).map_or("0", |(before, _)| before);
        before.rsplit(' ').next().unwrap_or_default().to_string()
    };
    let [registers, stack, spills, shared] =
        [" registers", " bytes stack frame", " bytes spill stores", " bytes smem"].map(number_before);
    Ok(format!("{name:60} {registers:>9} {stack:>7} {spills:>7} {shared:>7}"))
}
