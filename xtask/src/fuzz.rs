//! `cargo xtask fuzz`: builds generated kernels into a program, and runs it.
//!
//! rustc is started directly, so that the program reuses the workspace's build of isokern. The oracles have crates of
//! their own and are never optimised, so they cannot share a fault of the optimiser with the kernels.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use isokern_fuzz_generator::{Batch, Features, Side};
use rayon::prelude::*;
use serde::Deserialize;

use crate::workspace::{capture, cargo, execute, remove_folder, root, target_dir};

/// rustc takes a few megabytes of memory for each kernel of a crate.
const KERNELS_PER_CRATE: usize = 100;

/// isokern refuses to build for AVX2.
const NATIVE: [&str; 2] = ["-Ctarget-cpu=native", "-Ctarget-feature=-avx2"];

#[derive(clap::Args)]
pub struct Arguments {
    /// How many kernels
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The seed of the first kernel; the others count up from it
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    /// What the kernels use beyond the basics: all, none, or some of names, modules, traits, operators, effects,
    /// closures, promotion, discriminants, bit-fields and barriers, with commas between
    #[arg(long, default_value = "all")]
    features: Features,
    /// The backends. cpu runs with each instruction set; under `cargo xtask simulate`, hip is the C++ with UBSan
    #[arg(long, value_delimiter = ',', default_value = "cpu,check")]
    backends: Vec<String>,
    /// Compile the kernels for this very processor
    #[arg(long)]
    native: bool,
    /// Do not optimise the kernels. That builds faster, and makes no difference to any backend but cpu
    #[arg(long, conflicts_with = "native")]
    debug: bool,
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
    let builder =
        Builder { arguments, libraries: libraries(arguments)?, sources: target_dir()?.join("fuzz") };
    remove_folder(&builder.sources)?;
    fs::create_dir_all(&builder.sources)?;
    let folder = std::path::absolute(arguments.pack.clone().unwrap_or(builder.sources.join("pack")))?;
    fs::create_dir(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    fs::copy(root().join("xtask/run-fuzz.sh"), folder.join("run"))?;

    let seeds: Vec<u64> = (arguments.seed..end).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(arguments.jobs.unwrap_or(0)).build()?;
    let built: Vec<Built> = pool.install(|| {
        seeds
            .chunks(KERNELS_PER_CRATE)
            .par_bridge()
            .map(|seeds| builder.library(seeds))
            .collect::<Result<_>>()
    })?;
    builder.program(&built, &folder.join("kernels"))?;

    let verdict = execute(Command::new(folder.join("run")).args(&arguments.backends));
    let refused: usize = built.iter().map(|library| library.refused).sum();
    ensure!(
        refused == 0,
        "{refused} of {} kernels are valid Rust but do not build; see above",
        arguments.count
    );
    verdict?;
    if arguments.pack.is_some() {
        println!("Copy {} to the GPU machine, and start `run` in it.", folder.display());
    }
    Ok(())
}

/// Builds what the programs use, and gives the arguments with which rustc finds it.
fn libraries(arguments: &Arguments) -> Result<Vec<String>> {
    let mut build = cargo();
    build.args(["build", "--package=isokern-fuzz", "--message-format=json-render-diagnostics"]);
    build.args((!arguments.debug).then_some("--release"));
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

struct Builder<'a> {
    arguments: &'a Arguments,
    libraries: Vec<String>,
    sources: PathBuf,
}

/// A crate of kernels.
struct Built {
    name: String,
    /// How many had to be left out.
    refused: usize,
}

impl Builder<'_> {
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

    fn rustc_for_library(&self, name: &str, source: &str) -> Result<Command> {
        let mut rustc = self.rustc(name, source)?;
        rustc.args(["--crate-type=rlib", "--out-dir"]).arg(&self.sources);
        Ok(rustc)
    }

    /// Builds the oracles and the kernels of these seeds. Kernels that rustc refuses are reported and left out.
    fn library(&self, seeds: &[u64]) -> Result<Built> {
        let mut batch = Batch { seeds: seeds.to_vec(), features: self.arguments.features };
        let oracles = format!("oracles_from_{}", seeds[0]);
        execute(&mut self.rustc_for_library(&oracles, &batch.source(Side::Oracle))?)
            .context("the generator has written an oracle that is not valid Rust")?;

        let name = format!("kernels_from_{}", seeds[0]);
        loop {
            let import = format!("extern crate {oracles};\n#[allow(unused_imports)]\nuse {oracles}::*;\n");
            let mut rustc =
                self.rustc_for_library(&name, &(batch.source(Side::Kernel) + &import + &batch.list()))?;
            rustc.args((!self.arguments.debug).then_some("-Copt-level=3"));
            rustc.args(if self.arguments.native { &NATIVE[..] } else { &[] });
            let output = rustc.arg("--error-format=short").output().context("cannot start rustc")?;
            if output.status.success() {
                println!("built {} kernels from seed {}", batch.seeds.len(), seeds[0]);
                return Ok(Built { name, refused: seeds.len() - batch.seeds.len() });
            }
            let refused = refused_seeds(&batch, &name, &String::from_utf8_lossy(&output.stderr))?;
            batch.seeds.retain(|seed| !refused.contains(seed));
        }
    }

    fn program(&self, libraries: &[Built], output: &Path) -> Result<()> {
        let names = || libraries.iter().map(|library| &library.name);
        let imports: String = names().map(|name| format!("extern crate {name};\n")).collect();
        let lists: String = names().map(|name| format!("{name}::CASES, ")).collect();
        let source =
            format!("{imports}fn main() -> std::process::ExitCode {{ isokern_fuzz::main(&[{lists}]) }}\n");
        let mut rustc = self.rustc("main", &source)?;
        execute(rustc.args(["-Cstrip=symbols", "-o"]).arg(output))
    }
}

/// The seeds that rustc's errors are about. The first error of each is shown with its line.
fn refused_seeds(batch: &Batch, name: &str, errors: &str) -> Result<Vec<u64>> {
    let source = batch.source(Side::Kernel);
    let mut refused = Vec::new();
    for error in errors.lines() {
        let Some((line, message)) = line_and_message(error, name) else { continue };
        let seeds = batch.seeds_at(Side::Kernel, line);
        if let Some(seed) = seeds.iter().find(|seed| !refused.contains(*seed)) {
            let text = source.lines().nth(line - 1).unwrap_or_default().trim();
            println!(
                "seed {seed} does not build: {message}\n    {text}\n\
                 replay: cargo xtask fuzz --seed {seed} --count 1 --features {}\n",
                batch.features
            );
            refused.extend(seeds);
        }
    }
    if refused.is_empty() {
        bail!("{name} does not build:\n{errors}");
    }
    Ok(refused)
}

/// Takes apart `FOLDER/NAME.rs:LINE:COLUMN: MESSAGE`, or a note that names a line further on.
fn line_and_message<'a>(error: &'a str, name: &str) -> Option<(usize, &'a str)> {
    let (_, rest) = error.split_once(&format!("{name}.rs:"))?;
    let (line, rest) = rest.split_once(':')?;
    let message = rest.split_once(": ").map_or(error, |(_, message)| message);
    Some((line.parse().ok()?, message))
}
