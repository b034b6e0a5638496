//! The flags that choose a device, for programs that use `clap`.

use std::num::NonZeroUsize;
use std::time::Duration;

use isokern_core::{Error, Result};

use crate::{Device, Options};

/// Gives a program `--backend`, `--threads`, `--graphs`, `--fold-constants` and `--timeout`. It needs the feature
/// `clap`.
///
/// ```
/// use clap::Parser;
///
/// #[derive(Parser)]
/// struct Flags {
///     #[command(flatten)]
///     device: isokern::DeviceArgs,
/// }
///
/// let device = Flags::parse_from(["program", "--backend", "cpu", "--threads", "3"]).device.open()?;
/// assert_eq!(device.info().processors, 3);
/// # Ok::<(), isokern::Error>(())
/// ```
#[derive(Clone, Debug, Default, clap::Args)]
// Otherwise the text above would become the program's description.
#[command(about = None, long_about = None)]
pub struct DeviceArgs {
    /// auto, cpu, cuda, hip, check, or a device with settings such as cuda:1,lines=on
    /// [default: the variable ISOKERN_BACKEND, or auto]
    #[arg(long, help_heading = HEADING)]
    backend: Vec<String>,
    /// Threads of the cpu backend [default: one per core]
    #[arg(long, value_name = "N", help_heading = HEADING)]
    threads: Option<NonZeroUsize>,
    /// Replay each series of launches that repeats as a graph
    #[arg(long, help_heading = HEADING)]
    graphs: bool,
    /// Compile constant parameters into the kernels
    #[arg(long, help_heading = HEADING)]
    fold_constants: bool,
    /// Give a device up as stuck when it has not answered for this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = HEADING)]
    timeout: Option<Duration>,
}

const HEADING: &str = "Device";

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let count = text.parse().ok().filter(|count| (1e-3..=1e9).contains(count));
    count.map(Duration::from_secs_f64).ok_or("it must be a number from 0.001 to 1000000000")
}

impl DeviceArgs {
    /// The value of each `--backend`.
    pub fn backends(&self) -> &[String] {
        &self.backend
    }

    /// The value of `--threads`, for a program that has threads of its own.
    pub fn threads(&self) -> Option<usize> {
        self.threads.map(NonZeroUsize::get)
    }

    /// Whether `--graphs` was given.
    pub fn graphs(&self) -> bool {
        self.graphs
    }

    /// What the flags other than `--backend` ask for.
    pub fn options(&self) -> Options {
        let options = Options::new().threads(self.threads()).timeout(self.timeout);
        options.graphs(self.graphs).fold_constants(self.fold_constants)
    }

    /// Opens the device. More than one `--backend` is an error.
    pub fn open(&self) -> Result<Device> {
        if self.backend.len() > 1 {
            return Err(Error::Invalid("this program uses one device; give --backend only once".into()));
        }
        Device::open_with(&self.options().backend(self.backend.first().map(String::as_str)))
    }

    /// Opens a device for each `--backend`, or just one if there is none.
    pub fn open_all(&self) -> Result<Vec<Device>> {
        if self.backend.is_empty() {
            return Ok(vec![self.open()?]);
        }
        self.backend
            .iter()
            .map(|backend| Device::open_with(&self.options().backend(backend.as_str())))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;

    /// Adds numbers.
    #[derive(Parser)]
    struct Program {
        #[command(flatten)]
        device: DeviceArgs,
        #[arg(long)]
        own: bool,
    }

    fn parse(flags: &str) -> Result<DeviceArgs, clap::Error> {
        Program::try_parse_from(format!("program {flags}").split(' ')).map(|program| program.device)
    }

    #[test]
    fn the_program_keeps_its_description_and_headings() {
        let help = Program::command().render_long_help().to_string();
        let (own, ours) = help.split_once("Device:").unwrap();
        assert!(own.starts_with("Adds numbers") && own.contains("--own"), "{help}");
        assert!(ours.contains("--backend") && ours.contains("--timeout"), "{help}");
    }

    #[test]
    fn several_backends_are_opened_only_on_request() {
        let flags = parse("--backend check --backend cpu --threads 3 --timeout 60").unwrap();
        let opened: Vec<_> =
            flags.open_all().unwrap().iter().map(|it| (it.info().backend, it.info().processors)).collect();
        assert_eq!(opened, [("check", 1), ("cpu", 3)]);
        assert!(flags.open().unwrap_err().to_string().contains("--backend only once"));
    }

    #[test]
    fn bad_values_are_named() {
        for flag in ["--threads=0", "--timeout=0", "--timeout=nan", "--timeout=1e300", "--timeout=soon"] {
            let complaint = parse(flag).unwrap_err().to_string();
            assert!(complaint.contains(flag.split_once('=').unwrap().0), "{complaint}");
        }
    }
}
