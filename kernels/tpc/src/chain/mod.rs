//! The host's part: the steps, and the order of their kernels.

mod batch;
mod data;
mod fit;
mod merge;
mod rank;
mod room;
mod schedule;
mod sector;
mod unpack;

use std::sync::Arc;

use isokern::Entry;
use isokern_chain::{Chain, LaunchSizes, Result, Run, Size, Step};
use isokern_primitives::{Sum, kernels};
use rayon::prelude::*;

use self::batch::Batch;
use self::data::{Found, Merged};
use self::room::Room;
use self::unpack::Output;
use crate::calibration::Calibration;
use crate::calibration::response::Response;
use crate::detector::Conditions;
use crate::frame::{Piece, Stitcher};
use crate::merger::list::MAX_SECTORS;
use crate::{Clusters, Error, Geometry, Settings, Tracks, settings};

/// A frame is cut so that this many bytes for each cluster, and these besides, are within the memory limit.
const BYTES_PER_CLUSTER: usize = 140;
const OTHER_BYTES: usize = 4 << 20;
/// With no limit, a piece still has no more clusters than this.
const MAX_PIECE: usize = 1 << 25;

/// A batch is filled with this many clusters and rows, which keep a large GPU busy.
const BATCH_ITEMS: usize = 1 << 20;

const SECTOR: &str = "sector";
const MERGE: &str = "merge";
const FIT: &str = "fit";

/// The reconstruction, as a chain with the steps `sector`, `merge` and `fit`. Without the last there are no tracks.
///
/// The result is the same on every device, for every [`Config`](isokern_chain::Config) and for every order of the
/// clusters.
///
/// ```
/// use isokern::Device;
/// use isokern_chain::{Config, Runner};
/// use isokern_tpc::simulation::{self, Source, Species};
/// use isokern_tpc::{Clusters, Geometry, Settings, Tracker};
///
/// let pion = Source::new(Species::Pion, 1, 0.8, 0.2, 0.3);
/// let event = simulation::simulate_particles(&simulation::Settings::new(simulation::System::ProtonProton), &[pion]);
///
/// let (device, geometry) = (Device::from_env()?, Geometry::run3());
/// let clusters = Clusters::new(&device, &geometry, &event.clusters)?;
/// let tracker = Tracker::new(&geometry, 5.0, &Settings::new(&geometry))?;
/// let mut runner = Runner::new(tracker, &device, &Config::new())?;
/// for (track, hit_ids) in runner.run(&clusters)?.output.iter() {
///     println!("q/pT {:?} from {} clusters", track.q_over_pt, hit_ids.len());
/// }
/// # Ok::<(), isokern_chain::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tracker {
    geometry: Geometry,
    settings: Settings,
    conditions: Conditions,
    response: Arc<Response>,
}

impl Tracker {
    /// A tracker for a nominal field of `bz_kg` along z, which may be negative or zero.
    pub fn new(geometry: &Geometry, bz_kg: f32, settings: &Settings) -> crate::Result<Self> {
        settings::check_field(bz_kg)?;
        settings::check_settings(settings, geometry)?;
        let conditions = Conditions::new(geometry, bz_kg, settings);
        let response = Arc::new(Response::new(geometry, &Calibration::default()));
        Ok(Self { geometry: geometry.clone(), settings: settings.clone(), conditions, response })
    }

    /// The same for a chamber that differs from its geometry in these ways.
    pub fn calibrated(self, calibration: &Calibration) -> crate::Result<Self> {
        calibration.check(&self.geometry)?;
        Ok(Self { response: Arc::new(Response::new(&self.geometry, calibration)), ..self })
    }

    /// [Prepares](Entry::prepare) its kernels on all threads, which can go on while a device opens. A runner reports any failure.
    pub fn prepare(&self) {
        let all = [self.kernels(), self.library_kernels()].concat();
        all.par_iter().for_each(|kernel| _ = kernel.prepare());
    }

    /// A time frame with more clusters than this is cut into pieces, under a runner's memory limit or none.
    pub fn max_uncut_clusters(memory_limit: Option<Size>) -> usize {
        let fitting = |limit: Size| limit.0.saturating_sub(OTHER_BYTES) / BYTES_PER_CLUSTER;
        memory_limit.map_or(MAX_PIECE, fitting).min(MAX_PIECE)
    }

    fn find_in_sectors<'r>(&self, run: &'r Run, batch: &Batch) -> Result<Found<'r>> {
        let step = run.step(SECTOR)?;
        let mut found = Found::new(self, run, &step, batch)?;
        step.spread(batch.sectors(), |lane| {
            let mut sectors = self.build_row_grids(lane, batch, &mut found)?;
            for round in self.rounds(lane, batch) {
                let links = sectors.link_neighbours(round)?;
                sectors.find_start_hits(round, &links)?;
                sectors.construct_tracklets(round, &links)?;
                sectors.select_tracklets(round)?;
            }
            sectors.hand_over()
        })?;
        Ok(found)
    }

    fn merge<'r>(&self, run: &'r Run, batch: &Batch, found: &mut Found<'r>) -> Result<Merged<'r>> {
        let step = run.step(MERGE)?;
        let mut merger = self.sort_tracklets(&step, found)?;
        merger.map_occupancy(batch)?;
        merger.measure_jumps()?;
        let links = merger.link_tracklets()?;
        let leaders = merger.join_chains(&links)?;
        merger.refine_tracks(&leaders, &merger.schedule(&leaders)?)?;
        let orphans = merger.release_orphans(&leaders)?;
        merger.refine_tracks(&orphans, &step.scratch(0)?)?;
        merger.drop_duplicates()
    }

    async fn fit<'r>(
        &self,
        run: &'r Run,
        batch: &Batch<'_>,
        mut found: Found<'r>,
        merged: Merged<'r>,
    ) -> Result<Vec<Output>> {
        let step = run.step(FIT)?;
        let fits = self.fit_tracks(&step, &mut found, &merged)?;
        let mut packed = self.pack_tracks(&step, &mut found, &merged, &fits)?;
        self.measure_energy_loss(&step, &found, &fits, &mut packed)?;
        let loopers = self.join_loopers(&step, batch, &found, &packed)?;
        self.refit(&step, &found, &mut packed, &loopers)?;
        self.find_residuals(&step, &found, &mut packed)?;
        let labels = self.attach_clusters(&step, &found, &packed, &loopers)?;
        let room = Room::new(batch.event(0).len(), step.device().info().is_gpu);
        let counts = found.confirm(self, run, &step).await?;
        unpack::download(&step, batch, &found, counts, room, (&packed, &loopers, &labels)).await
    }

    async fn reconstruct(&self, run: &Run, events: &[Piece<'_>]) -> Result<Vec<Output>> {
        let batch = Batch::new(self, events)?;
        let mut found = self.find_in_sectors(run, &batch)?;
        match run.includes(MERGE).then(|| self.merge(run, &batch, &mut found)).transpose()? {
            Some(merged) if run.includes(FIT) => self.fit(run, &batch, found, merged).await,
            merged => {
                let last = run.step(if merged.is_some() { MERGE } else { SECTOR })?;
                found
                    .confirm(self, run, &last)
                    .await
                    .map(|_| events.iter().map(|_| Output::default()).collect())
            }
        }
    }

    fn check_geometry(&self, clusters: &Clusters) -> crate::Result<()> {
        let (given, own) = (clusters.geometry(), &self.geometry);
        if given == own {
            Ok(())
        } else {
            Err(Error::GeometryMismatch { clusters: given.name().into(), tracker: own.name().into() })
        }
    }
}

impl Chain for Tracker {
    type Input = Clusters;
    type Output = Tracks;

    const STEPS: &[Step] = &[
        Step::new(SECTOR).writes(&["hits", "tracklets", "counts"]),
        Step::new(MERGE).reads(&["hits", "tracklets", "counts"]).writes(&["hits", "tracklets", "misfits"]),
        Step::new(FIT).reads(&["hits", "tracklets", "misfits", "counts"]).writes(&["tracklets", "counts"]),
    ];

    const DUMPS: &[&str] = &[
        "grids",
        "links",
        "cleaned_links",
        "start_hits",
        "seeds",
        "passes",
        "constructed",
        "selected",
        "listed",
        "sorted",
        "occupancy",
        "jumps",
        "offers",
        "leaders",
        "refined",
        "orphans",
        "duplicates",
        "fitted",
        "packed",
        "dedx",
        "loopers",
        "refitted",
        "residuals",
        "labels",
    ];

    async fn run(&self, run: &Run, clusters: &Clusters) -> Result<Tracks> {
        self.check_geometry(clusters)?;
        let most = Self::max_uncut_clusters(run.memory_limit());
        let pieces = Piece::cut(clusters, most, self.settings.frames.seam_us)?;
        if pieces.len() == 1 {
            return Ok(self.reconstruct(run, &pieces).await?.remove(0).tracks);
        }
        let mut stitcher = Stitcher::new(self.settings.tracks.max_shared_fraction);
        for (index, piece) in pieces.iter().enumerate() {
            let Output { tracks, spans_us, ranks } =
                self.reconstruct(run, std::slice::from_ref(piece)).await?.remove(0);
            let next_us = pieces.get(index + 1).map_or(f32::MAX, |next| next.span_us[0]);
            stitcher.add(&tracks, &spans_us, &ranks, piece.reports_us.clone(), next_us);
        }
        Ok(stitcher.finish())
    }

    async fn run_batch(&self, run: &Run, events: &[&Clusters]) -> Result<Vec<Tracks>> {
        let mut outputs = Vec::new();
        for group in events.chunk_by(|a, b| a.start_us.is_none() && b.start_us.is_none()) {
            if let [alone] = group {
                outputs.push(self.run(run, alone).await?);
                continue;
            }
            let pieces = group.iter().map(|event| self.check_geometry(event).map(|()| Piece::whole(event)));
            let pieces = pieces.collect::<crate::Result<Vec<_>>>()?;
            outputs.extend(self.reconstruct(run, &pieces).await?.into_iter().map(|output| output.tracks));
        }
        Ok(outputs)
    }

    fn share_of_batch(&self, event: &Clusters) -> f64 {
        if event.is_frame() {
            return 1.0;
        }
        let items = event.len() + event.row_starts.len();
        (items as f64 / BATCH_ITEMS as f64).max(self.geometry.slots() as f64 / MAX_SECTORS as f64)
    }

    fn library_kernels(&self) -> Vec<Entry> {
        let scans = [kernels::scan::<u32, Sum>(), kernels::scan::<u64, Sum>()];
        let fills = [kernels::fill::<u32>(), kernels::fill::<i64>()];
        [&kernels::sort_by_key::<u32, u32>()[..], &scans, &fills].concat()
    }

    fn kernels(&self) -> Vec<Entry> {
        [sector::kernels(), merge::kernels(), fit::kernels(&self.settings)].concat()
    }

    fn launch_sizes(&self) -> Result<LaunchSizes> {
        include_str!("launch_sizes.toml").parse()
    }
}
