//! The `isotrack` command: track reconstruction for the ALICE TPC, on a GPU or the CPU.
//!
//! This library serves the command and its Python package, and may change with them. Rust programs use `isokern-tpc`.

#![forbid(unsafe_code)]

mod commands;
mod field;
mod format;
mod guard;
mod input;
mod log;
mod memory;
mod options;
mod output;
mod report;
mod runners;
mod sanity;
mod session;
mod team;
mod timing;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::commands::{calibrate, compare, demonstrate, devices, reconstruct, score, simulate, tune};
use crate::input::NamedGeometry;
pub use crate::input::{Cell, Cells, LentColumn, LentTable, Numbers};
use crate::log::say;
use crate::options::{DeviceOptions, TrackerOptions, named_geometry};
pub use crate::output::{Data, Table};
pub use crate::session::{EventTables, Session, Source};

/// Reconstructs tracks in the ALICE time projection chamber, on a GPU or the CPU.
///
/// With no command, it simulates a collision, reconstructs it, and prints step times and quality.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    device: DeviceOptions,
}

#[derive(Subcommand)]
enum Command {
    /// Find and fit the tracks in files of clusters
    Reconstruct(Box<reconstruct::Arguments>),
    /// Fit the alignment of the readout stacks and the drift velocity, and store them
    Calibrate(Box<calibrate::Arguments>),
    /// Write a simulated event and its truth
    Simulate(simulate::Arguments),
    /// Compare tracks with an event's truth or reference tracks
    Score(score::Arguments),
    /// Write one HTML page with an event display and plots
    Report(commands::report::Arguments),
    /// Print every setting of the tracker, as TOML
    Settings(TrackerOptions),
    /// Print a geometry as TOML, to start a file of your own from
    Geometry {
        /// run3, run2, star, sphenix, or a TOML file to check
        #[arg(value_parser = named_geometry())]
        name: NamedGeometry,
    },
    /// Name the first step and element at which two dumps differ
    Compare(compare::Arguments),
    /// Find the launch sizes that suit a device, and store them
    Tune(Box<tune::Arguments>),
    /// List the devices, and why any is unusable
    Devices,
}

/// Runs the command with these arguments, of which the first is its name. A process can do so once.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    match reconstruct::keep_pipes().and_then(|()| execute(Arguments::parse_from(arguments))) {
        Err(error) if !is_closed_pipe(&error) => {
            say!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn execute(mut arguments: Arguments) -> anyhow::Result<()> {
    log::start(if let Some(Command::Reconstruct(it)) = &arguments.command { it.debug_level() } else { 0 });
    let out = &mut io::stdout().lock();
    match &mut arguments.command {
        Some(Command::Reconstruct(arguments)) => reconstruct::run(arguments, out),
        Some(Command::Calibrate(arguments)) => calibrate::run(arguments, out),
        Some(Command::Simulate(arguments)) => simulate::run(arguments, out),
        Some(Command::Report(arguments)) => commands::report::run(arguments, out),
        Some(Command::Score(arguments)) => score::run(arguments, out),
        Some(Command::Settings(options)) => {
            options.choices().and_then(|it| Ok(write!(out, "{}", it.to_toml())?))
        }
        Some(Command::Geometry { name }) => write!(out, "{}", name.geometry.toml()).map_err(Into::into),
        Some(Command::Compare(arguments)) => compare::run(arguments, out),
        Some(Command::Tune(arguments)) => tune::run(arguments, out),
        Some(Command::Devices) => devices::run(out),
        None => demonstrate::run(&arguments.device, out),
    }
}

/// A reader such as `head` has seen all that it wants.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
