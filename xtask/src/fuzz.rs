//! `cargo xtask fuzz`: builds generated kernels into a program, and runs it.
//!
//! rustc is started directly, so that the program reuses the workspace's build of isokern.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Deserialize;

use crate::workspace::{capture, cargo, execute, remove_folder, root, target_dir};

/// rustc takes a few megabytes of memory for each kernel of a crate.
const KERNELS_PER_CRATE: usize = 500;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many kernels
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The seed of the first kernel; the others count up from it
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    /// The backends; under `cargo xtask simulate`, hip is the generated C++ with UBSan
    #[arg(long, value_delimiter = ',', default_value = "cpu,check")]
    backends: Vec<String>,
    /// Leave the program and its script in this new folder, for a machine that has no Rust
    #[arg(long, value_name = "FOLDER")]
    pack: Option<PathBuf>,
    /// How many crates are built at once; by default one for each core
    #[arg(long)]
    jobs: Option<usize>,
}

/// The parts that matter here of one line of cargo's JSON messages.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    filenames: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let end = arguments.seed.checked_add(arguments.count).context("the seeds do not fit in 64 bits")?;
    let (libraries, sources) = (libraries()?, target_dir()?.join("fuzz"));
    remove_folder(&sources)?;
    fs::create_dir_all(&sources)?;
    let folder = std::path::absolute(arguments.pack.clone().unwrap_or(sources.join("pack")))?;
    fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    fs::copy(root().join("xtask/run-fuzz.sh"), folder.join("run"))?;

    let starts = (arguments.seed..end).step_by(KERNELS_PER_CRATE);
    let batches: Vec<_> =
        starts.map(|first| first..end.min(first.saturating_add(KERNELS_PER_CRATE as u64))).collect();
    let builder = Builder { libraries, sources };
    // The others depend on the first, so that rustc reuses its instances of generic functions.
    builder.library(&batches[0], None)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0)).build()?;
    pool.install(|| {
        batches[1..].iter().par_bridge().try_for_each(|seeds| builder.library(seeds, Some(&batches[0])))
    })?;
    builder.program(&batches, &folder.join("kernels"))?;

    execute(Command::new(folder.join("run")).args(&arguments.backends))?;
    if arguments.pack.is_some() {
        println!("Copy {} to the GPU machine, and start `run` in it.", folder.display());
    }
    Ok(())
}

/// Builds what the programs use, and gives the arguments with which rustc finds it.
fn libraries() -> Result<Vec<String>> {
    let mut build = cargo();
    build.args(["build", "--package=isokern-fuzz", "--message-format=json-render-diagnostics"]);
    let artifacts: Vec<Artifact> =
        capture(&mut build)?.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let file = |name: &str| {
        let mut files =
            artifacts.iter().filter(|built| built.target.name == name).flat_map(|built| &built.filenames);
        files.next().with_context(|| format!("cargo did not build {name}"))
    };
    let dependencies = file("isokern")?.parent().context("a library is in a folder")?;
    Ok(vec![
        format!("-Ldependency={}", dependencies.display()),
        format!("--extern=isokern={}", file("isokern")?.display()),
        format!("--extern=isokern_fuzz={}", file("isokern_fuzz")?.display()),
    ])
}

fn crate_name(seeds: &Range<u64>) -> String {
    format!("seeds_{}_{}", seeds.start, seeds.end - 1)
}

struct Builder {
    libraries: Vec<String>,
    sources: PathBuf,
}

impl Builder {
    fn rustc(&self, name: &str, source: &str) -> Result<Command> {
        let file = self.sources.join(name).with_extension("rs");
        fs::write(&file, source)?;
        let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc.args([
            "--edition=2024",
            "-Ccodegen-units=1",
            "-Cembed-bitcode=no",
            "-Crelocation-model=static",
        ]);
        rustc.current_dir(root()).args(&self.libraries).arg("-L").args([&self.sources, &file]);
        Ok(rustc)
    }

    fn library(&self, seeds: &Range<u64>, upstream: Option<&Range<u64>>) -> Result<()> {
        let import = upstream.map(|seeds| format!("extern crate {};\n", crate_name(seeds)));
        let source = import.unwrap_or_default() + &isokern_fuzz_generator::program(seeds.clone());
        let mut rustc = self.rustc(&crate_name(seeds), &source)?;
        execute(rustc.args(["--crate-type=rlib", "--out-dir"]).arg(&self.sources))?;
        println!("built the seeds {seeds:?}");
        Ok(())
    }

    fn program(&self, batches: &[Range<u64>], output: &Path) -> Result<()> {
        let names = || batches.iter().map(crate_name);
        let imports: String = names().map(|name| format!("extern crate {name};\n")).collect();
        let lists: String = names().map(|name| format!("{name}::CASES, ")).collect();
        let source =
            format!("{imports}fn main() -> std::process::ExitCode {{ isokern_fuzz::main(&[{lists}]) }}\n");
        let mut rustc = self.rustc("main", &source)?;
        execute(rustc.args(["-Cstrip=symbols", "-o"]).arg(output))
    }
}
