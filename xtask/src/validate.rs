//! `cargo xtask validate`: checks the GPU backends as far as can be done without a GPU.
//!
//! The conformance suite runs on the stand-in for ROCm, which leaves the source of every kernel that it met.
//! That includes the primitives and the tracker. Each then goes to the real hiprtc and to three releases of NVRTC.

use std::io::Write;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use rayon::prelude::*;

use crate::setup::{DISASSEMBLER, NVRTC_RELEASES, NvrtcRelease, rocm_root};
use crate::simulate::{self, StandIn, Wave};
use crate::workspace::{cargo, execute, remove_folder};

/// sm_70 is the oldest architecture that isokern supports, and sm_75 the oldest that NVRTC 13 does.
const TARGETS: &str = "gfx906,gfx90a,gfx942,gfx1100,sm_70,sm_75,sm_90,sm_100,sm_120";

#[derive(clap::Args)]
pub struct Arguments {
    /// The steps to take
    #[arg(long, value_enum, value_delimiter = ',', default_value = "rocm,hip-sys,nvrtc,simulate,compile")]
    steps: Vec<Step>,
    /// The architectures to compile for
    #[arg(long, value_delimiter = ',', default_value = TARGETS)]
    targets: Vec<String>,
    /// Compile each kernel for every target, for its preferred block and for any block; otherwise they take turns
    #[arg(long)]
    all_shapes: bool,
    /// Simulate only the conformance tests whose names contain this
    filter: Option<String>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Step {
    /// Test against the real ROCm: its headers, the machine code, and having no device
    Rocm,
    /// Link against the real ROCm through the hip-sys feature
    HipSys,
    /// Test that each NVRTC's machine code for each target has kept its checks and conversions
    Nvrtc,
    /// Run the conformance suite on the stand-in, at both wave widths and under UBSan
    Simulate,
    /// Compile what was last simulated with the real compilers, and print its resources
    Compile,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    for target in arguments.targets.iter().filter(|target| target.starts_with("sm_")) {
        let is_known = NVRTC_RELEASES.iter().any(|it| supported(it, &arguments.targets).contains(&&**target));
        ensure!(is_known, "no NVRTC compiles for {target}: name one like sm_90, from sm_70 on");
    }
    for step in &arguments.steps {
        let start = Instant::now();
        match step {
            Step::Rocm => test_rocm()?,
            Step::HipSys => test_hip_sys()?,
            Step::Nvrtc => test_nvrtc(&arguments.targets)?,
            Step::Simulate => simulate(arguments.filter.as_deref())?,
            Step::Compile => compile(arguments)?,
        }
        println!("validate: {step:?} passed in {} s", start.elapsed().as_secs());
    }
    Ok(())
}

/// `cargo test` for the whole workspace, so that the build of `cargo test --workspace` is reused.
fn test(arguments: &str) -> Command {
    let mut command = cargo();
    command.args(["test", "--quiet", "--workspace"]).args(arguments.split(' '));
    command
}

/// Runs tests on the real ROCm, with any GPU hidden from it.
fn on_rocm(mut command: Command) -> Result<()> {
    let root = rocm_root()?;
    command.env("ISOKERN_ROCM_DIR", root.join("lib")).env("HIP_VISIBLE_DEVICES", "-1");
    command.env("ISOKERN_TEST_ROCM_INCLUDE", root.join("include"));
    execute(command.env("ISOKERN_TEST_DISASSEMBLER", root.join(DISASSEMBLER)))
}

fn test_rocm() -> Result<()> {
    let mut own = cargo();
    own.args(["test", "--quiet", "--package", "isokern-hip", "--lib", "--", "--ignored"]);
    on_rocm(own)?;
    on_rocm(test("--test rocm -- --ignored"))
}

fn test_hip_sys() -> Result<()> {
    let mut command = test("--features isokern/hip-sys --test rocm -- --ignored without_a_device");
    command.env("HIP_PATH", rocm_root()?).env("LD_LIBRARY_PATH", rocm_root()?.join("lib"));
    on_rocm(command)
}

/// Those of the targets that a release of NVRTC can compile for.
fn supported<'a>(release: &NvrtcRelease, targets: &'a [String]) -> Vec<&'a str> {
    let architecture = |target: &str| target.strip_prefix("sm_")?.parse().ok();
    let is_supported =
        |target: &&str| architecture(target).is_some_and(|it| release.architectures.contains(&it));
    targets.iter().map(String::as_str).filter(is_supported).collect()
}

/// A process can load only one NVRTC, so each gets its own.
fn test_nvrtc(targets: &[String]) -> Result<()> {
    execute(&mut test("--test nvrtc --no-run"))?;
    let mut jobs = Vec::new();
    for release in &NVRTC_RELEASES {
        let targets = supported(release, targets).join(",");
        if !targets.is_empty() {
            let mut command = test("--test nvrtc -- --ignored");
            command.env("ISOKERN_NVRTC_DIR", release.fetch()?).env("ISOKERN_TEST_TARGETS", &targets);
            jobs.push((format!("NVRTC {} for {targets}", release.name), command));
        }
    }
    side_by_side(jobs)
}

fn simulate(filter: Option<&str>) -> Result<()> {
    let stand_in = StandIn::build()?;
    let cache = stand_in.folder.join("cache");
    remove_folder(&cache)?;
    let mut own = test("--test stand_in -- --ignored");
    execute(stand_in.select(Wave::Wide, &mut own).env("ISOKERN_CACHE_DIR", cache))?;

    execute(stand_in.select(Wave::Narrow, &mut test("--test batch")))?;

    remove_folder(&stand_in.folder.join("sources"))?;
    execute(stand_in.select(Wave::Wide, &mut test("--bin isokern-bench")))?;
    execute(stand_in.select(Wave::Wide, &mut test("--lib the_harmful_kernels_compile")))?;
    execute(stand_in.select(Wave::Narrow, &mut test("--test chain")))?;
    execute(&mut test("--test conformance --no-run"))?;
    let suite = |(wave, lanes)| {
        let mut command = test("--test conformance -- --include-ignored");
        stand_in.select(wave, command.args(filter));
        (format!("the conformance suite with waves of {lanes}"), command)
    };
    side_by_side([(Wave::Wide, 64), (Wave::Narrow, 32)].map(suite).into())
}

/// Each compiler and target gets a process, because hiprtc compiles only one program at a time.
fn compile(arguments: &Arguments) -> Result<()> {
    let sources = simulate::folder()?.join("sources");
    let resources = |target: &str, turn: usize| -> Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("resources").arg(target).arg(&sources);
        command.args((!arguments.all_shapes).then(|| format!("--turn={turn}")));
        Ok(command)
    };
    let mut jobs = Vec::new();
    for (turn, target) in arguments.targets.iter().filter(|target| !target.starts_with("sm_")).enumerate() {
        let mut command = resources(target, turn)?;
        command.env("ISOKERN_ROCM_DIR", rocm_root()?.join("lib"));
        jobs.push((target.clone(), command));
    }
    // Each release meets every kernel once, and its targets share them out.
    for (turn, release) in NVRTC_RELEASES.iter().enumerate() {
        let targets = supported(release, &arguments.targets);
        for (index, target) in targets.iter().enumerate() {
            let mut command = resources(target, turn)?;
            command.env("ISOKERN_NVRTC_DIR", release.fetch()?);
            if !arguments.all_shapes {
                command.arg(format!("--first={}", (index + turn) % targets.len()));
                command.arg(format!("--every={}", targets.len()));
            }
            jobs.push((format!("{target} with NVRTC {}", release.name), command));
        }
    }
    side_by_side(jobs)
}

/// Runs a named command on each core, and shows each one's output when it ends.
fn side_by_side(jobs: Vec<(String, Command)>) -> Result<()> {
    let run = |(name, mut command): (String, Command)| -> Result<_> {
        let output = command.output()?;
        let title = format!("\n== {name}\n");
        std::io::stdout().write_all(&[title.as_bytes(), &output.stdout, &output.stderr].concat())?;
        Ok((!output.status.success()).then(|| format!("{name} ({})", output.status)))
    };
    let failed: Vec<_> = jobs.into_iter().par_bridge().map(run).collect::<Result<_>>()?;
    let failed: Vec<_> = failed.into_iter().flatten().collect();
    ensure!(failed.is_empty(), "these failed: {}", failed.join("; "));
    Ok(())
}
