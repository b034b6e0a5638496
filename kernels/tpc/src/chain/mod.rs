//! The host's part: the steps, and the order of their kernels.

mod batch;
mod checks;
mod data;
mod fit;
mod merge;
mod sector;

use isokern::Entry;
use isokern_chain::{Chain, Lane, LaunchSizes, Result, Run, Step};

use self::batch::Batch;
use self::data::{Found, Merged};
use crate::detector::Conditions;
use crate::{Clusters, Geometry, Settings, Tracks};

/// A weaker field than this, in kG, counts as none.
const MIN_FIELD_KG: f32 = 0.01;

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
}

impl Tracker {
    /// A tracker for a uniform field of `bz_kg` along z, which may be negative or zero.
    pub fn new(geometry: &Geometry, bz_kg: f32, settings: &Settings) -> crate::Result<Self> {
        checks::check_field(bz_kg)?;
        checks::check_settings(settings, geometry)?;
        let conditions = Conditions::new(if bz_kg.abs() < MIN_FIELD_KG { 0.0 } else { bz_kg }, settings);
        Ok(Self { geometry: geometry.clone(), settings: settings.clone(), conditions })
    }

    fn find_in_sectors<'r>(&self, run: &'r Run, batch: &Batch) -> Result<Found<'r>> {
        let step = run.step(SECTOR)?;
        let mut found = Found::new(self, run, &step, batch)?;
        step.spread(batch.sectors(), |lane| {
            let mut sectors = self.build_row_grids(lane, batch, &mut found)?;
            for round in self.rounds(lane) {
                let links = sectors.link_neighbours(round)?;
                let seeds = sectors.find_start_hits(round, &links)?;
                sectors.construct_tracklets(round, &links, &seeds)?;
                sectors.select_tracklets(round)?;
            }
            sectors.hand_over()
        })?;
        Ok(found)
    }

    fn merge<'r>(&self, run: &'r Run, found: &mut Found<'r>) -> Result<Merged<'r>> {
        let step = run.step(MERGE)?;
        let mut merger = self.sort_tracklets(&step, found)?;
        let links = merger.link_tracklets()?;
        let mut heads = merger.choose_leaders(&links)?;
        merger.refine_tracks(&heads, Some(&links))?;
        merger.release_orphans(&mut heads)?;
        merger.refine_tracks(&heads, None)?;
        merger.drop_duplicates()
    }

    async fn fit<'r>(
        &self,
        run: &'r Run,
        step: &Lane<'r>,
        mut found: Found<'r>,
        merged: Merged<'r>,
    ) -> Result<Vec<Tracks>> {
        let fitted = self.fit_tracks(step, &mut found, &merged)?;
        let packed = self.pack_tracks(step, &mut found, &fitted)?;
        let counts = found.confirm(self, run, step).await?;
        self.download(step, &packed, counts).await
    }
}

impl Chain for Tracker {
    type Input = Clusters;
    type Output = Tracks;

    const STEPS: &[Step] = &[
        Step::new(SECTOR).writes(&["hits", "owners", "tracklets", "counts"]),
        Step::new(MERGE).reads(&["hits", "owners", "tracklets", "counts"]).writes(&["tracklets", "misfits"]),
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
        "offers",
        "leaders",
        "refined",
        "orphans",
        "duplicates",
        "fitted",
        "packed",
    ];

    async fn run(&self, run: &Run, clusters: &Clusters) -> Result<Tracks> {
        Ok(self.run_batch(run, &[clusters]).await?.remove(0))
    }

    async fn run_batch(&self, run: &Run, events: &[&Clusters]) -> Result<Vec<Tracks>> {
        let batch = Batch::new(&self.geometry, events)?;
        let mut found = self.find_in_sectors(run, &batch)?;
        let merged = run.includes(MERGE).then(|| self.merge(run, &mut found)).transpose()?;
        match merged {
            Some(merged) if run.includes(FIT) => self.fit(run, &run.step(FIT)?, found, merged).await,
            _ => {
                let last = run.step(if merged.is_some() { MERGE } else { SECTOR })?;
                found.confirm(self, run, &last).await.map(|_| vec![Tracks::default(); events.len()])
            }
        }
    }

    fn kernels(&self) -> Vec<Entry> {
        [sector::kernels(), merge::kernels(), fit::kernels()].concat()
    }

    fn launch_sizes(&self) -> Result<LaunchSizes> {
        include_str!("launch_sizes.toml").parse()
    }
}
