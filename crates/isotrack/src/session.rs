//! What `reconstruct` does, for a program that wants tables in memory and keeps the device for many calls.

use std::ffi::OsString;
use std::mem::ManuallyDrop;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use isokern::Device;
use isokern::backend::Process;
use isokern_tpc::{Geometry, Grouper};

use crate::input::{ClusterFile, Layout, LentTable, NamedGeometry};
use crate::log;
use crate::options::{Choices, DeviceOptions, TrackerOptions};
use crate::output::{Table, tables};
use crate::runners::LatestRunner;
use crate::sanity::{Evidence, Points};

/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    tracker: TrackerOptions,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    device: DeviceOptions,
}

/// Where clusters come from.
pub enum Source {
    /// A file in any format.
    File(PathBuf),
    /// A table in memory.
    Table(Box<dyn LentTable>),
}

/// What came of one event.
pub struct EventTables {
    /// What tells it from the others, if there are several.
    pub name: Option<String>,
    /// `tracks`, `assignments` and any `labels`.
    pub tables: Vec<Table>,
}

/// A tracker on an open device.
pub struct Session {
    flags: Flags,
    named_geometry: Option<NamedGeometry>,
    devices: Vec<Device>,
    geometry: Geometry,
    choices: Choices,
    runner: LatestRunner,
    grouper: Grouper,
    /// For the work on tables. A forked child would wait for ever on the threads of a pool, so it must not even drop this.
    pool: ManuallyDrop<Option<rayon::ThreadPool>>,
    process: Process,
}

impl Session {
    /// Takes the flags of `reconstruct` for the tracker, the input and the device.
    pub fn new(flags: Vec<OsString>) -> Result<Self> {
        let flags = Flags::try_parse_from(flags)
            .map_err(|error| anyhow!("{}", error.to_string().trim().trim_start_matches("error: ")))?;
        let choices = flags.tracker.choices()?;
        let devices = log::gather(|| flags.device.open()).0?;
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
        let pool = pool.num_threads(flags.device.threads().unwrap_or(0)).build()?;
        Ok(Self {
            named_geometry: flags.tracker.detector.geometry.clone(),
            geometry: flags.tracker.detector.geometry(),
            flags,
            devices,
            choices,
            runner: LatestRunner::default(),
            grouper: Grouper::default(),
            pool: ManuallyDrop::new(Some(pool)),
            process: Process::current(),
        })
    }

    /// Which device was taken, and why.
    pub fn device(&self) -> &str {
        self.devices[0].choice()
    }

    /// What `convert` makes of the tables of each event, or the first error; and the warnings either way. It runs on the
    /// session's threads, and so may use rayon.
    pub fn reconstruct<T: Send>(
        &mut self,
        source: Source,
        convert: fn(EventTables) -> T,
    ) -> (Result<Vec<T>>, Vec<String>) {
        if let Err(forked) = self.process.check() {
            return (Err(forked.into()), Vec::new());
        }
        let pool = self.pool.take().expect("an earlier call has panicked");
        let outcome = pool
            .install(|| log::gather(|| Ok(self.reconstruct_all(source)?.into_iter().map(convert).collect())));
        *self.pool = Some(pool);
        outcome
    }

    /// ALICE's open data have a geometry of their own, and so other settings.
    fn suit(&mut self, source: &Source) -> Result<()> {
        let detector = &mut self.flags.tracker.detector;
        detector.geometry = self.named_geometry.clone();
        if let Source::File(path) = source {
            detector.suit(path, &self.flags.layout);
        }
        let geometry = detector.geometry();
        if geometry != self.geometry {
            self.choices = self.flags.tracker.choices()?;
            self.geometry = geometry;
            self.runner = LatestRunner::default();
        }
        Ok(())
    }

    fn reconstruct_all(&mut self, source: Source) -> Result<Vec<EventTables>> {
        self.suit(&source)?;
        let geometry = self.geometry.clone();
        let file = match source {
            Source::File(path) => ClusterFile::read(&path, &geometry, &self.flags.layout)?,
            Source::Table(table) => ClusterFile::lent(table, &geometry, &self.flags.layout)?,
        };
        file.check_field(self.choices.bz)?;
        let mut evidence = Evidence::default();
        let reconstruct = |event| {
            let name = file.event_name(event);
            match (self.reconstruct_event(&file, event, &mut evidence), &name) {
                (Err(error), Some(name)) => Err(error).context(format!("event {name}")),
                (tables, _) => Ok(EventTables { name, tables: tables? }),
            }
        };
        (0..file.events()).map(reconstruct).collect()
    }

    fn reconstruct_event(
        &mut self,
        file: &ClusterFile,
        event: usize,
        evidence: &mut Evidence,
    ) -> Result<Vec<Table>> {
        let bz = file.field(event, self.choices.bz)?;
        let clusters = file.group(event, &self.grouper, &self.devices)?;
        let points = Points::if_in_doubt(file, event, bz)?;
        let finished =
            self.runner.in_field(bz.kg, &self.geometry, &self.choices, &self.devices)?.run(&clusters)?;
        finished.recoveries.iter().for_each(|recovery| log::say!("warning: {recovery}"));
        let tracks = &finished.output;
        evidence.check(&clusters, points.as_ref(), tracks)?;
        tables(&self.geometry, bz.kg, &self.choices.settings, tracks)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.process.check().is_ok() {
            drop(self.pool.take());
        }
    }
}
