//! The tracker on simulated events, on the device that `ISOKERN_BACKEND` selects.

mod analysis;
mod chain;
mod chambers;
mod damage;
mod equivalence;
mod faults;
mod frames;
mod input;
mod loopers;
mod physics;
mod same_bits;

use isokern::Device;
use isokern_chain::{Config, Runner};
use isokern_tpc::calibration::Calibration;
use isokern_tpc::quality::{Figures, Found, score_simulated};
use isokern_tpc::simulation::{self, Event, Particle, System};
use isokern_tpc::{Cluster, Clusters, Geometry, Result, Settings, Tracker, Tracks};

/// The simulation's default.
const BZ_KG: f32 = 5.0;

fn device() -> Device {
    Device::from_env().unwrap()
}

/// A few hundred particles in the acceptance.
fn collision(seed: u64) -> simulation::Settings {
    simulation::Settings::new(System::LeadLead { centrality_percent: 55.0 }).seed(seed)
}

fn score(event: &Event, tracks: &Tracks) -> Figures {
    score_simulated(&event.truth(), &Found::from(tracks)).unwrap()
}

/// The particle that made the middle one of a track's clusters.
fn particle<'a>(event: &'a Event, hit_ids: &[u32]) -> Option<&'a Particle> {
    event.labels[hit_ids[hit_ids.len() / 2] as usize].map(|index| &event.particles[index])
}

/// A handful of tracks.
fn small_event(seed: u64) -> Vec<Cluster> {
    simulation::simulate(&simulation::Settings::new(System::ProtonProton).seed(seed)).clusters
}

/// A detector and a tracker's settings for it.
struct Setup {
    device: Device,
    geometry: Geometry,
    bz_kg: f32,
    settings: Settings,
    calibration: Calibration,
    config: Config,
}

impl Setup {
    fn new(geometry: Geometry, bz_kg: f32) -> Self {
        let (settings, calibration) = (Settings::new(&geometry), Calibration::default());
        Self { device: device(), settings, calibration, geometry, bz_kg, config: Config::new() }
    }

    fn usual() -> Self {
        Self::new(Geometry::run3(), BZ_KG)
    }

    fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    /// With all that is made only on request.
    fn in_full(self) -> Self {
        self.with(|s| (s.labels.enabled, s.residuals) = (true, true))
    }

    fn configured(self, config: Config) -> Self {
        Self { config, ..self }
    }

    fn on(self, device: &Device) -> Self {
        Self { device: device.clone(), ..self }
    }

    fn runner(&self) -> Runner<Tracker> {
        let tracker = Tracker::new(&self.geometry, self.bz_kg, &self.settings).unwrap();
        Runner::new(tracker.calibrated(&self.calibration).unwrap(), &self.device, &self.config).unwrap()
    }

    fn prepare(&self, clusters: &[Cluster]) -> Result<Clusters> {
        Clusters::new(&self.device, &self.geometry, clusters)
    }

    fn run(&self, clusters: &[Cluster]) -> Tracks {
        self.runner().run(&self.prepare(clusters).unwrap()).unwrap().output
    }
}
