//! The flags of `reconstruct`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use isokern::Device;
use isokern_chain::{Config, Fault, Size};

use crate::format::Format;
use crate::input::{Layout, Origin};
use crate::options::{Choices, DeviceOptions, TrackerOptions, output_path};
use crate::output::Request;

/// The dump from which the picture of occupancy is drawn.
pub const PASSES: &str = "passes";

#[derive(clap::Args)]
pub struct Arguments {
    /// CSV, Parquet or ROOT files with the columns hit_id,sector,row,x,y,z or just global x,y,z; folders of them;
    /// or - for standard input
    #[arg(required = true)]
    pub hits: Vec<PathBuf>,
    /// The folder for tracks, assignments and summary.json; several events get a folder each in it. The results of
    /// an earlier run into it are replaced
    #[arg(long, value_name = "DIR", value_parser = output_path())]
    pub out: PathBuf,
    /// The format of the tables that are written
    #[arg(long, default_value = "csv")]
    pub format: Format,
    /// Skip each event that is already complete in DIR, from the same file and with the same settings, and keep
    /// the results of other files
    #[arg(long)]
    pub resume: bool,
    /// Write all events to one set of tables in DIR, with a column event
    #[arg(long, conflicts_with = "steps")]
    pub combine: bool,
    #[command(flatten)]
    pub tracker: TrackerOptions,
    /// Time N more runs after the first, and report their median
    #[arg(long, value_name = "N")]
    pub repeat: Option<NonZeroUsize>,
    #[command(flatten)]
    pub layout: Layout,
    #[command(flatten)]
    pub device: DeviceOptions,
    #[command(flatten)]
    chain: ChainOptions,
    #[command(flatten)]
    pub faults: FaultOptions,
    #[command(flatten)]
    pub inspect: InspectOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Chain")]
struct ChainOptions {
    /// The steps to run, of sector, merge and fit [default: all]
    #[arg(long, value_name = "STEPS", value_delimiter = ',')]
    steps: Option<Vec<String>>,
    /// The steps to run on the GPU, or none; the others run on the CPU [default: all]
    #[arg(long, value_name = "STEPS", value_delimiter = ',')]
    gpu_steps: Option<Vec<String>>,
    /// Spread the sectors over N streams
    #[arg(long, value_name = "N", default_value_t = 1)]
    streams: usize,
    /// Sectors in each launch [default: one group for each stream]
    #[arg(long, value_name = "N")]
    lane_sectors: Option<usize>,
    /// Put N events into each set of launches [default: as many as have a million clusters]
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// Keep N events or batches under way on each device [default: 2 on a GPU]
    #[arg(long, value_name = "N")]
    pipeline: Option<usize>,
    /// A TOML table of launch sizes, which beats the built-in one
    #[arg(long, value_name = "FILE")]
    launch_sizes: Option<PathBuf>,
    /// The factor on the room that is first made for tracklets
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    capacity_scale: f64,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Failure")]
pub struct FaultOptions {
    /// The most memory to hold on a device, such as 512M
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<Size>,
    /// Finish an event on the CPU if the device fails at it twice [default: only if the backend is auto]
    #[arg(long, value_name = "YES|NO", num_args = 0..=1, require_equals = true, default_missing_value = "yes",
        value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub cpu_fallback: Option<bool>,
    /// Fail the Nth device operation; also N.., random:SEED, random:SEED:ONE_IN, illegal:N, hang:N and lost-wait:N
    #[arg(long, value_name = "N")]
    inject_fault: Option<Fault>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Seeing inside")]
pub struct InspectOptions {
    /// 1: check after each kernel, and poison memory; 2: also log each launch and copy; 3: and each allocation
    #[arg(long, value_name = "LEVEL", default_value_t = 0, value_parser = clap::value_parser!(u8).range(0..=3))]
    debug: u8,
    /// Print the time of each step, kernel and transfer, and the memory used
    #[arg(long)]
    pub timings: bool,
    /// Write a timeline of the streams, which Perfetto opens
    #[arg(long, value_name = "FILE", value_parser = output_path())]
    pub trace: Option<PathBuf>,
    /// Write intermediate results, for `isotrack compare`
    #[arg(long, value_name = "DIR", value_parser = output_path())]
    pub dump: Option<PathBuf>,
    /// The results to dump, such as links,seeds
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "all", requires = "dump")]
    dump_only: Vec<String>,
    /// Draw how busy the lanes of each warp are in the tracklet constructor, as SVG
    #[arg(long, value_name = "FILE", value_parser = output_path())]
    pub occupancy: Option<PathBuf>,
}

impl Arguments {
    pub fn debug_level(&self) -> u8 {
        self.inspect.debug
    }

    pub fn includes_fit(&self) -> bool {
        self.chain.steps.as_ref().is_none_or(|steps| steps.iter().any(|step| step.trim() == "fit"))
    }

    pub fn request<'a>(&'a self, origin: &'a Origin, bz: Option<f32>, choices: &'a Choices) -> Request<'a> {
        let mut request = Request::new(origin, self.format, choices);
        request.bz = bz;
        request.only_steps = self.chain.steps.as_deref();
        request.memory_limit = self.faults.memory_limit.map(|limit| limit.0);
        request
    }

    /// The files that are read, besides those of clusters.
    pub fn other_inputs(&self) -> impl Iterator<Item = &Path> {
        self.tracker.files().chain(self.chain.launch_sizes.as_deref())
    }

    /// Each of several ranks writes its own.
    pub fn trace_of(&self, rank: Option<usize>) -> Option<PathBuf> {
        let path = self.inspect.trace.as_ref()?;
        Some(rank.map_or(path.clone(), |rank| path.with_added_extension(rank.to_string())))
    }

    /// Whether the profiles of all events are to be kept.
    pub fn shows_profile(&self) -> bool {
        self.inspect.timings || self.inspect.trace.is_some()
    }

    pub fn check_event_count(&self, events: usize) -> Result<()> {
        for (flag, is_given) in
            [("--repeat", self.repeat.is_some()), ("--occupancy", self.inspect.occupancy.is_some())]
        {
            ensure!(!is_given || events == 1, "{flag} takes one event, but there are {events}");
        }
        Ok(())
    }

    /// Adds the batches and the pipeline that no flag has chosen, unless the run is to show single events or to save memory.
    pub fn for_throughput(&self, mut config: Config, device: &Device) -> Config {
        let Self { chain, faults, inspect, .. } = self;
        let looks_inside = inspect.debug > 0 || inspect.dump.is_some() || inspect.occupancy.is_some();
        if looks_inside || self.repeat.is_some() || faults.memory_limit.is_some() {
            return config;
        }
        if chain.batch.is_none() {
            config = config.fill_batches();
        }
        if chain.pipeline.is_none() && device.info().is_gpu {
            config = config.pipeline(2);
        }
        config
    }

    pub fn config(&self, files: usize) -> Result<Config> {
        let Self { chain, faults, inspect, .. } = self;
        self.check_event_count(files)?;
        // The summary gets the steps' times, unless speed is what the run is about.
        let is_leisurely = files == 1 && !self.combine && self.repeat.is_none() && !self.device.has_graphs();
        let names = |list: &[String]| {
            Vec::from_iter(list.iter().map(|name| name.trim().to_owned()).filter(|name| name != "none"))
        };
        let mut dumps = if inspect.dump.is_some() { names(&inspect.dump_only) } else { Vec::new() };
        dumps.extend(inspect.occupancy.as_ref().map(|_| PASSES.into()));
        let mut config = Config::new()
            .streams(chain.streams)
            .lane_items(chain.lane_sectors)
            .batch(chain.batch.unwrap_or(1))
            .pipeline(chain.pipeline.unwrap_or(1))
            .capacity_scale(chain.capacity_scale)
            .memory_limit(faults.memory_limit)
            .inject(faults.inject_fault)
            .debug(inspect.debug > 0)
            .profile(self.shows_profile() || is_leisurely)
            .dump(dumps);
        if let Some(steps) = &chain.steps {
            config = config.steps(names(steps));
        }
        if let Some(steps) = &chain.gpu_steps {
            config = config.gpu_steps(names(steps));
        }
        if let Some(allowed) = faults.cpu_fallback {
            config = config.cpu_fallback(allowed);
        }
        if let Some(path) = &chain.launch_sizes {
            let read = || -> Result<_> { Ok(crate::input::read_text(path)?.parse()?) };
            config = config.launch_sizes(read().with_context(|| path.display().to_string())?);
        }
        Ok(config)
    }
}
