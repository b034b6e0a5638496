//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::Result;
use isokern::{Device, Options};
use isokern_tpc::Geometry;

/// Far above any solenoid round a TPC; a larger value is probably in gauss.
const MAX_FIELD_KG: f64 = 100.0;

/// Where to run.
#[derive(clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceOptions {
    /// auto, cpu, cuda, hip, check, or a device such as cuda:1; repeat it to share events among several
    /// [default: the variable ISOKERN_BACKEND, or auto]
    #[arg(long)]
    backend: Vec<String>,
    /// Threads of the cpu backend [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Replay each series of launches that repeats as a graph
    #[arg(long)]
    graphs: bool,
    /// Compile the settings into the kernels
    #[arg(long)]
    fold_constants: bool,
    /// Give a device up as stuck when it has not answered for this long
    #[arg(long, value_name = "SECONDS", value_parser = number_in(1e-3..=1e9))]
    timeout: Option<f64>,
}

impl DeviceOptions {
    fn open_one(&self, backend: Option<&str>) -> Result<Device> {
        let options = Options::new().backend(backend).threads(self.threads.map(NonZeroUsize::get));
        let options = options.graphs(self.graphs).fold_constants(self.fold_constants);
        let device = Device::open_with(&options.timeout(self.timeout.map(Duration::from_secs_f64)))?;
        eprintln!("{}", device.choice());
        Ok(device)
    }

    /// Opens at least one device, and says which were taken.
    pub fn open(&self) -> Result<Vec<Device>> {
        let named = self.backend.iter().map(|backend| Some(backend.as_str()));
        named.chain(self.backend.is_empty().then_some(None)).map(|backend| self.open_one(backend)).collect()
    }

    pub fn open_cpu(&self) -> Result<Device> {
        self.open_one(Some("cpu"))
    }
}

/// The detector that records the clusters.
#[derive(clap::Args)]
pub struct DetectorOptions {
    /// The uniform field along z in kG, with its sign; 0 for none
    #[arg(long, value_name = "KG", default_value_t = 5.0, allow_negative_numbers = true, value_parser = field)]
    pub bz: f32,
    /// The pad rows: run3 or run2
    #[arg(long, default_value = "run3")]
    pub geometry: Geometry,
}

fn field(text: &str) -> Result<f32, String> {
    number_in(-MAX_FIELD_KG..=MAX_FIELD_KG)(text).map(|bz| bz as f32)
}

/// A parser of flags that take a number within limits.
pub fn number_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let value = text.parse().ok().filter(|value| range.contains(value));
        value.ok_or_else(|| format!("it must be a number from {} to {}", range.start(), range.end()))
    }
}
