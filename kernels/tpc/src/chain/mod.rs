//! The host's part: it orders the kernels and owns their memory.

mod buffers;
mod checks;
mod find;
mod finish;
mod timer;

use std::time::Duration;

use isokern::Entry;
use isokern::prelude::*;
use isokern_primitives::Scratch;

use self::buffers::{HitBuffers, Status, TrackletBuffers};
use self::timer::Timer;
use crate::detector::{Conditions, RowPlane, SectorRange};
use crate::{Clusters, Error, Geometry, Result, Settings, Tracks};

/// A weaker field than this, in kG, counts as none.
const MIN_FIELD_KG: f32 = 0.01;
/// Room for tracklets that even the smallest event gets, so that a stream of such events rarely needs more.
const MIN_TRACKLETS: usize = 64;

/// Reconstructs events on one device. It keeps its memory from one event to the next, and allocates
/// only for an event that needs more than any before.
///
/// ```
/// use isokern::Device;
/// use isokern_tpc::simulation::{self, Source, Species};
/// use isokern_tpc::{Clusters, Geometry, Settings, Tracker};
///
/// let pion = Source::new(Species::Pion, 1, 0.8, 0.2, 0.3);
/// let event = simulation::simulate_particles(&simulation::Settings::new(simulation::System::ProtonProton), &[pion]);
///
/// let (device, geometry) = (Device::from_env()?, Geometry::run3());
/// let clusters = Clusters::new(&device, &geometry, &event.clusters)?;
/// let mut tracker = Tracker::new(&device, &geometry, 5.0, &Settings::new(&geometry))?;
/// for (track, hit_ids) in tracker.run(&clusters)?.iter() {
///     println!("q/pT {:?} from {} clusters", track.q_over_pt, hit_ids.len());
/// }
/// # Ok::<(), isokern_tpc::Error>(())
/// ```
pub struct Tracker {
    geometry: Geometry,
    settings: Settings,
    conditions: Conditions,
    stream: Stream,
    scratch: Scratch,
    timer: Timer,
    planes: Buffer<RowPlane>,
    hits: HitBuffers,
    tracklets: TrackletBuffers,
    status: Status,
    tracks: Tracks,
}

/// Every kernel entry point of the tracker itself, for compiling ahead of time or for checking with a compiler.
pub fn entries() -> Vec<Entry> {
    [find::entries(), finish::entries()].concat()
}

impl Tracker {
    /// A tracker for a uniform field of `bz_kg` along z, which may be negative or zero. Compiles its kernels.
    pub fn new(device: &Device, geometry: &Geometry, bz_kg: f32, settings: &Settings) -> Result<Self> {
        checks::check_field(bz_kg)?;
        checks::check_settings(settings, geometry)?;
        device.compile(&entries())?;
        Ok(Self {
            geometry: geometry.clone(),
            settings: settings.clone(),
            conditions: Conditions::new(if bz_kg.abs() < MIN_FIELD_KG { 0.0 } else { bz_kg }, settings),
            stream: device.stream()?,
            scratch: Scratch::new(),
            timer: Timer::default(),
            planes: device.upload(&RowPlane::all(geometry))?,
            hits: HitBuffers::new(device, 0, 0)?,
            tracklets: TrackletBuffers::new(device, 0)?,
            status: Status::new(device, 0)?,
            tracks: Tracks::default(),
        })
    }

    /// Finds and fits the tracks of an event or a batch, from host memory to host memory.
    ///
    /// The result is the same on every device, and for every order of the clusters.
    pub fn run(&mut self, clusters: &Clusters) -> Result<&Tracks> {
        if *clusters.geometry() != self.geometry {
            let (clusters, tracker) =
                (clusters.geometry().name().to_owned(), self.geometry.name().to_owned());
            return Err(Error::GeometryMismatch { clusters, tracker });
        }
        let mut tracklets =
            MIN_TRACKLETS + (clusters.len() as f32 * self.settings.tracklets_per_cluster) as usize;
        loop {
            self.reserve(clusters, tracklets)?;
            self.reconstruct(clusters)?;
            let counts = self.status.read(&self.stream)?;
            if let Some(row) = counts.crowded_row {
                return Err(self.too_crowded(row));
            }
            if counts.tracklets <= self.tracklets.capacity() {
                self.download(counts.tracks, counts.track_hits)?;
                return Ok(&self.tracks);
            }
            tracklets = counts.tracklets + counts.tracklets / 4;
        }
    }

    /// The time on the device of each step of the last run, in the order in which the steps first ran.
    pub fn step_times(&self) -> Result<Vec<(&'static str, Duration)>> {
        self.timer.totals()
    }

    /// Queues the whole reconstruction. Nothing here waits for the device.
    fn reconstruct(&mut self, clusters: &Clusters) -> Result<()> {
        self.timer.start(&self.stream)?;
        self.upload(clusters)?;
        let mut serial = 0;
        for sectors in self.sector_ranges(clusters) {
            self.build_row_grids(sectors)?;
            for number in 0..self.settings.rounds.len() {
                let round = self.round(sectors, number, serial);
                self.link_neighbours(round)?;
                self.find_start_hits(round)?;
                self.construct_tracklets(round)?;
                self.select_tracklets(round)?;
                serial += 1;
            }
        }
        self.list_tracklets(clusters.events() * Geometry::SECTORS)?;
        self.link_tracklets()?;
        self.merge_tracklets()?;
        self.share_out_hits(clusters.len())?;
        self.fit_tracks()?;
        self.write_tracks()
    }

    fn sector_ranges(&self, clusters: &Clusters) -> impl ExactSizeIterator<Item = SectorRange> + use<> {
        let sectors = clusters.events() * Geometry::SECTORS;
        let step = self.settings.sectors_per_launch.unwrap_or(sectors).max(1);
        let range =
            move |first: usize| SectorRange { first: first as u32, count: step.min(sectors - first) as u32 };
        (0..sectors).step_by(step).map(range)
    }

    fn reserve(&mut self, clusters: &Clusters, tracklets: usize) -> Result<()> {
        let rounds = self.sector_ranges(clusters).len() * self.settings.rounds.len();
        let device = self.stream.device();
        self.hits.reserve(device, clusters.len(), clusters.rows())?;
        self.status.reserve(device, rounds)?;
        if tracklets > self.tracklets.capacity() {
            self.tracklets = TrackletBuffers::new(device, tracklets)?;
        }
        Ok(())
    }

    fn upload(&mut self, clusters: &Clusters) -> Result<()> {
        self.stream.copy(clusters.positions(), self.hits.clusters.slice_mut(..clusters.len())?)?;
        self.stream.copy(clusters.row_starts(), self.hits.row_starts.slice_mut(..clusters.rows() + 1)?)?;
        self.status.clear(&self.stream)?;
        self.lap("upload")
    }

    fn download(&mut self, tracks: usize, hits: usize) -> Result<()> {
        let (fitted, hit_ids) = (&mut self.tracklets.host_tracks, &mut self.hits.host_hit_ids);
        self.stream.copy(self.tracklets.tracks.slice(..tracks)?, fitted.slice_mut(..tracks)?)?;
        self.stream.copy(self.hits.lists.slice(..hits)?, hit_ids.slice_mut(..hits)?)?;
        self.timer.lap(&self.stream, "download")?;
        self.tracks.assign(&fitted.read()?[..tracks], &hit_ids.read()?[..hits], self.conditions.bend != 0.0);
        Ok(())
    }

    fn too_crowded(&self, row: usize) -> Error {
        let (sector, row) = (row / self.geometry.rows().len(), row % self.geometry.rows().len());
        let (event, sector) = (sector / Geometry::SECTORS, sector % Geometry::SECTORS);
        Error::TooCrowded { event, sector, row, limit: self.settings.max_clusters_per_bin }
    }

    fn grid(&self) -> Grid {
        self.settings.block_size.map_or(Grid::auto(), |threads| Grid::auto().with_block(threads))
    }

    fn lap(&mut self, step: &'static str) -> Result<()> {
        self.timer.lap(&self.stream, step)
    }
}
