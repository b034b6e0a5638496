//! Flags that several commands share.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use anyhow::Result;
use isokern::{Device, Options};
use isokern_tpc::Geometry;

/// Far above any solenoid round a TPC; a larger value is probably in gauss.
const MAX_FIELD_KG: f64 = 100.0;

/// Where to run.
#[derive(clap::Args)]
pub struct DeviceOptions {
    /// auto, cpu, cuda or cuda:N [default: the variable ISOKERN_BACKEND, or auto]
    #[arg(long)]
    backend: Option<String>,
    /// Threads of the cpu backend [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl DeviceOptions {
    /// Opens the device, and says which was taken.
    pub fn open(&self) -> Result<Device> {
        let options =
            Options::new().backend(self.backend.as_deref()).threads(self.threads.map(NonZeroUsize::get));
        let device = Device::open_with(&options)?;
        eprintln!("{}", device.choice());
        Ok(device)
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
