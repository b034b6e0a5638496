//! Flags that several commands share.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::builder::{PathBufValueParser, TypedValueParser};
use isokern::{Device, DeviceArgs};
use isokern_tpc::calibration::Calibration;
use isokern_tpc::{Geometry, Settings, Tracker};

use crate::field::Bz;
use crate::input::{Layout, NamedGeometry, is_alice_tree, read_calibration, read_distortions};
use crate::log::say;
use crate::output::checksum;
use crate::team::own_gpu;

/// Where to run.
#[derive(clap::Args)]
pub struct DeviceOptions {
    #[command(flatten)]
    flags: DeviceArgs,
}

impl DeviceOptions {
    fn open_one(&self, backend: Option<&str>) -> Result<Device> {
        let device = Device::open_with(&self.flags.options().backend(backend))?;
        say!("{}", device.choice());
        Ok(device)
    }

    /// Opens at least one device, and says which were taken.
    pub fn open(&self) -> Result<Vec<Device>> {
        match self.flags.backends() {
            [] => Ok(vec![self.open_one(None)?]),
            named => named.iter().map(|backend| self.open_one(Some(backend))).collect(),
        }
    }

    /// The same for one of a machine's several ranks, which takes its own GPU unless it is told which.
    pub fn open_for_rank(&self, local_rank: usize) -> Result<Vec<Device>> {
        let listed = Device::list().into_iter().filter(|it| it.status.as_ref().is_ok_and(|info| info.is_gpu));
        let gpus = Vec::from_iter(listed.map(|listing| listing.selector));
        self.requests().iter().map(|it| self.open_one(Some(&own_gpu(it, &gpus, local_rank)))).collect()
    }

    /// Whether the choice of every device is left to `auto`.
    pub fn is_automatic(&self) -> bool {
        self.requests().iter().all(|request| request.split(':').next() == Some("auto"))
    }

    fn requests(&self) -> Vec<String> {
        let variable = std::env::var("ISOKERN_BACKEND").ok().filter(|it| !it.trim().is_empty());
        let default = [variable.unwrap_or("auto".into())];
        let requests = if self.flags.backends().is_empty() { &default[..] } else { self.flags.backends() };
        requests.iter().map(|request| request.trim().to_lowercase()).collect()
    }

    pub fn threads(&self) -> Option<usize> {
        self.flags.threads()
    }

    /// Reads and writes files with as many threads as the cpu backend has.
    pub fn limit_file_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads().unwrap_or(0));
        pool.build_global().map_err(|error| anyhow!("cannot start threads ({error}): give fewer --threads"))
    }

    pub fn has_graphs(&self) -> bool {
        self.flags.graphs()
    }

    pub fn open_cpu(&self) -> Result<Device> {
        self.open_one(Some("cpu"))
    }
}

/// The detector that records the clusters.
#[derive(clap::Args)]
pub struct DetectorOptions {
    /// The field's shape [default: uniform]
    #[arg(long)]
    pub field: Option<Field>,
    /// The chamber: run3, run2, star, sphenix or a TOML file [default: run3, but run2 for ALICE's open data]
    #[arg(long, value_name = "NAME", value_parser = named_geometry())]
    pub geometry: Option<NamedGeometry>,
}

pub fn named_geometry() -> impl TypedValueParser<Value = NamedGeometry> {
    PathBufValueParser::new().try_map(|name| NamedGeometry::find(name).map_err(|error| format!("{error:#}")))
}

impl DetectorOptions {
    pub fn geometry(&self) -> Geometry {
        self.geometry.as_ref().map_or_else(Geometry::run3, |named| named.geometry.clone())
    }

    /// The one that it has read.
    pub fn file(&self) -> Option<&Path> {
        self.geometry.as_ref()?.file.as_deref()
    }

    /// Unless a geometry was named, takes that of ALICE's open data if the file is such.
    pub fn suit(&mut self, hits: &Path, layout: &Layout) {
        if self.geometry.is_none() && is_alice_tree(hits, layout.tree.as_deref()) {
            self.geometry = Some(NamedGeometry { geometry: Geometry::run2(), file: None });
        }
    }
}

/// For the line that gives a result.
pub fn describe_detector(bz_kg: f32, is_mapped: bool, geometry: &Geometry) -> String {
    let shape = if is_mapped { " (mapped)" } else { "" };
    format!("bz {bz_kg} kG{shape} and geometry {}", geometry.name())
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Field {
    /// The same everywhere
    Uniform,
    /// The polynomials of the settings, by default those of ALICE's solenoid at 5 kG
    Map,
}

/// What the tracker is to do.
#[derive(clap::Args)]
pub struct TrackerOptions {
    /// The nominal field along z in kG, with its sign: -5, or -0.5T; 0 for none. It is needed unless the settings have
    /// bz, or the file has a column bz_kg
    #[arg(long, value_name = "KG", allow_hyphen_values = true)]
    bz: Option<Bz>,
    #[command(flatten)]
    pub detector: DetectorOptions,
    /// A TOML file of settings that replace the defaults; `isotrack settings` prints them all
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// A TOML file with the drift velocity, the stacks' shifts and dead regions; `isotrack calibrate` writes one
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// A table of distortions on a grid, with the columns r,phi,z,dr,r_dphi,dz
    #[arg(long, value_name = "FILE")]
    distortions: Option<PathBuf>,
    /// Add each cluster's residuals to the table assignments
    #[arg(long)]
    residuals: bool,
    /// Also write the table labels, which puts unfitted clusters down to tracks too
    #[arg(long)]
    labels: bool,
    /// Also write the table vertices, of the collisions
    #[arg(long)]
    vertices: bool,
    /// Also write the table v0s, of candidates for K0s and Lambda with their masses
    #[arg(long)]
    v0s: bool,
}

/// What the flags and their files come to.
pub struct Choices {
    /// `None` leaves it to each file of clusters.
    pub bz: Option<Bz>,
    pub settings: Settings,
    pub calibration: Calibration,
    /// Of what its files held, if any was given.
    pub calibration_checksum: Option<String>,
}

impl Choices {
    pub fn tracker(&self, geometry: &Geometry, bz_kg: f32) -> Result<Tracker> {
        Ok(Tracker::new(geometry, bz_kg, &self.settings)?.calibrated(&self.calibration)?)
    }

    pub fn to_toml(&self) -> String {
        Bz::to_toml(self.bz) + &self.settings.to_toml()
    }
}

impl TrackerOptions {
    /// Those that it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let own = [&self.settings, &self.calibration, &self.distortions].into_iter().flatten();
        own.map(PathBuf::as_path).chain(self.detector.file())
    }

    /// Flags beat the file.
    pub fn choices(&self) -> Result<Choices> {
        let geometry = &self.detector.geometry();
        let read = |path: &Path| -> Result<_> {
            let (bz, rest) = Bz::split_from(&crate::input::read_text(path)?)?;
            Ok((bz, Settings::from_toml(geometry, &rest)?))
        };
        let (bz, mut settings) = match &self.settings {
            Some(path) => read(path).with_context(|| path.display().to_string())?,
            None => (None, Settings::new(geometry)),
        };
        settings.field.map = self.detector.field.map_or(settings.field.map, |field| field == Field::Map);
        settings.labels.enabled |= self.labels;
        settings.analysis.vertices |= self.vertices;
        settings.analysis.v0s |= self.v0s;
        settings.residuals |= self.residuals;

        let calibration = self.calibration.as_deref().map(|path| read_calibration(path, geometry));
        let mut calibration = calibration.transpose()?.unwrap_or_default();
        calibration.distortions =
            self.distortions.as_deref().map(|path| read_distortions(path, geometry)).transpose()?;
        let calibration_checksum = (calibration != Calibration::default())
            .then(|| checksum(&[format!("{calibration:?}").as_bytes()]));
        Ok(Choices { bz: self.bz.or(bz), settings, calibration, calibration_checksum })
    }
}

/// A parser of flags that name a file or folder to write.
pub fn output_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path == Path::new("-") {
        true => Err("this cannot go to standard output: give a path, or ./- for that very name"),
        false => Ok(path),
    })
}

/// A parser of flags that take a number within limits.
pub fn number_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let value = text.parse().ok().filter(|value| range.contains(value));
        value.ok_or_else(|| format!("it must be a number from {} to {}", range.start(), range.end()))
    }
}
