//! Times isokern beside its peers, and the tracker beside its targets. `docs/benchmarks.md` gives the method.

mod barriers;
mod command;
mod contest;
mod data;
mod everyday;
mod kernels;
mod launch;
mod maths;
mod primitives;
mod rebuild;
mod results;
mod sides;
mod startup;
mod tracker;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use isokern::Device;

use results::{Results, Row};

/// Times isokern beside its peers, and the tracker beside its targets.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Arguments {
    /// The benchmarks to run; by default all
    groups: Vec<Group>,
    /// Benchmarks to leave out
    #[arg(long, value_name = "GROUP", value_delimiter = ',')]
    skip: Vec<Group>,
    /// A device to run on; by default CUDA if it is usable, and the CPU
    #[arg(long)]
    backend: Vec<String>,
    /// Time the tracker on this file, in place of the simulated event of that name
    #[arg(long, value_name = "NAME=HITS", value_parser = tracker::parse_event)]
    event: Vec<(String, PathBuf)>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Draw the results as SVG
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Show the results in these JSON files, and run nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["groups", "skip", "backend", "event"])]
    from: Vec<PathBuf>,
    /// Only create a context on this GPU
    #[arg(long, hide = true)]
    create_context: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Group {
    /// BabelStream's five kernels
    Stream,
    /// A tiled matrix product
    Matmul,
    /// A 3-D stencil
    Stencil,
    /// The forces among n bodies, also with fast maths
    Nbody,
    /// A histogram
    Histogram,
    /// The example of the heat equation
    Heat,
    /// The example of photon transport
    Photons,
    /// The example of conjugate gradients
    Gradients,
    /// The example of Lennard-Jones forces
    Forces,
    /// The example of layernorm and softmax
    Softmax,
    /// Exact sums beside float atomics
    Tally,
    /// exp, ln and cos on one thread
    Maths,
    /// Kernels with barriers on the CPU, at a fixed block size
    Barriers,
    /// The primitives' scan and reduction
    Scan,
    /// The primitives' sort
    Sort,
    /// Queuing an empty launch
    Launch,
    /// The tracker's first result, with a cold cache and a warm one
    Startup,
    /// The tracker's speed
    Tracker,
    /// The whole command, on a frame, a folder of frames and many small events
    Command,
    /// What the macros and a sort add to a rebuild; needs Rust
    Rebuild,
    /// The examples in a debug build; needs Rust
    Debug,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Whether every benchmark that ran gave the right result.
fn run(arguments: &Arguments) -> Result<bool> {
    if let Some(index) = arguments.create_context {
        cudarc::driver::CudaContext::new(index)?;
        return Ok(true);
    }
    let results =
        if arguments.from.is_empty() { measure(arguments)? } else { Results::read(&arguments.from)? };
    print!("{results}");
    let write =
        |path: &PathBuf, text| std::fs::write(path, text).context(format!("cannot write {}", path.display()));
    if let Some(path) = &arguments.json {
        write(path, serde_json::to_string_pretty(&results)? + "\n")?;
    }
    if let Some(path) = &arguments.svg {
        write(path, results.chart())?;
    }
    Ok(results.failures.is_empty())
}

fn measure(arguments: &Arguments) -> Result<Results> {
    let devices: Vec<_> = match arguments.backend.as_slice() {
        [] => {
            let cuda = Device::open("cuda").inspect_err(|error| eprintln!("Skipping the GPU: {error}"));
            cuda.into_iter().chain([Device::open("cpu")?]).collect()
        }
        named => named.iter().map(|name| Device::open(name)).collect::<isokern::Result<_>>()?,
    };
    for device in &devices {
        let backend = device.info().backend;
        anyhow::ensure!(["cuda", "cpu"].contains(&backend), "the benchmarks have no peers on {backend}");
    }
    let chosen = if arguments.groups.is_empty() { Group::value_variants() } else { &arguments.groups };
    let mut results = Results::new(&devices);
    for group in chosen.iter().filter(|group| !arguments.skip.contains(group)) {
        let start = Instant::now();
        // A failure in one group must not cost the others' figures.
        match group.run(&devices, arguments) {
            Ok(rows) => {
                rows.iter().for_each(|row| eprintln!("  {row}"));
                results.rows.extend(rows);
            }
            Err(error) => results.failures.push(format!("{group:?}: {error:#}")),
        }
        eprintln!("{group:?} took {:.1} s", start.elapsed().as_secs_f64());
    }
    Ok(results)
}

impl Group {
    fn run(self, devices: &[Device], arguments: &Arguments) -> Result<Vec<Row>> {
        let on_device = match self {
            Self::Stream => kernels::stream::run,
            Self::Matmul => kernels::matmul::run,
            Self::Stencil => kernels::stencil::run,
            Self::Nbody => kernels::nbody::run,
            Self::Histogram => kernels::histogram::run,
            Self::Heat => everyday::heat::run,
            Self::Photons => everyday::photons::run,
            Self::Gradients => everyday::gradients::run,
            Self::Forces => everyday::forces::run,
            Self::Softmax => everyday::softmax::run,
            Self::Tally => everyday::tally::run,
            Self::Maths => maths::run,
            Self::Barriers => barriers::run,
            Self::Scan => primitives::scan,
            Self::Sort => primitives::sort,
            Self::Launch => launch::run,
            Self::Startup => startup::run,
            Self::Tracker => return tracker::run(devices, &arguments.event),
            Self::Command => command::run,
            Self::Rebuild => return rebuild::run(),
            Self::Debug => return rebuild::in_debug(),
        };
        Ok(devices.iter().map(on_device).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// Where `cargo xtask bench` puts the peers' libraries and `isotrack`.
fn beside_program(name: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name(name))
}
