//! `isotrack simulate`: writes an event whose truth is known.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use isokern_tpc::simulation::{Settings, System, simulate};

use crate::field::Bz;
use crate::format::Format;
use crate::options::{DetectorOptions, Field, describe_detector, number_in, output_path};
use crate::output::{Folder, Lock, Set, Sources, write_event};

const DEFAULT_CENTRALITY_PERCENT: f64 = 2.5;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Beams {
    /// Proton on proton
    Pp,
    /// Lead on lead
    Pbpb,
}

impl Beams {
    /// Keeps an event within the size of file that `reconstruct` reads.
    fn max_collisions(self) -> u32 {
        match self {
            Self::Pp => 10_000,
            Self::Pbpb => 50,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for the tables hits, truth and particles
    #[arg(long, value_name = "DIR", value_parser = output_path())]
    out: PathBuf,
    /// The format of the tables
    #[arg(long, default_value = "csv")]
    format: Format,
    /// What collides
    #[arg(long, default_value = "pbpb")]
    system: Beams,
    /// For pbpb: from 0, head-on, to 100, grazing [default: 2.5]
    #[arg(long, value_name = "PERCENT", value_parser = number_in(0.0..=100.0))]
    centrality: Option<f64>,
    /// Collisions, which are simultaneous unless there is a rate
    #[arg(long, value_name = "N", default_value_t = 1)]
    collisions: u32,
    /// Read out continuously, with collisions at this rate, and write time in place of z
    #[arg(long, value_name = "KHZ", value_parser = number_in(1.0..=1e5))]
    rate: Option<f64>,
    /// The same seed and flags give the same event
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The nominal field along z in kG, with its sign; 0 for none. The table hits records it
    #[arg(long, value_name = "KG", default_value = "5", allow_hyphen_values = true)]
    bz: Bz,
    #[command(flatten)]
    detector: DetectorOptions,
    /// A factor on the yield of decays and photon conversions [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = number_in(0.0..=20.0))]
    secondaries: Option<f64>,
    /// A factor on the errors of the clusters [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = number_in(0.0..=10.0))]
    smearing: Option<f64>,
    /// The share of clusters that are lost [default: 0.03]
    #[arg(long, value_name = "SHARE", value_parser = number_in(0.0..=1.0))]
    cluster_loss: Option<f64>,
    /// The share of each sector's rows that record nothing [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = number_in(0.0..=1.0))]
    dead_rows: Option<f64>,
    /// Noise clusters per cluster from a particle [default: 0.03]
    #[arg(long, value_name = "RATIO", value_parser = number_in(0.0..=10.0))]
    noise: Option<f64>,
}

impl Arguments {
    fn settings(&self) -> Result<Settings> {
        ensure!(self.system == Beams::Pbpb || self.centrality.is_none(), "--centrality needs --system pbpb");
        let max = self.system.max_collisions();
        ensure!(self.collisions <= max, "--collisions can be at most {max} for this system");
        let system = match self.system {
            Beams::Pp => System::ProtonProton,
            Beams::Pbpb => {
                System::LeadLead { centrality_percent: self.centrality.unwrap_or(DEFAULT_CENTRALITY_PERCENT) }
            }
        };
        let settings = Settings::new(system)
            .collisions(self.collisions)
            .seed(self.seed)
            .geometry(self.detector.geometry())
            .bz_kg(self.bz.kg)
            .field_map(self.detector.field == Some(Field::Map));
        let settings = self.rate.into_iter().fold(settings, Settings::rate_khz);
        let settings = self.smearing.into_iter().fold(settings, Settings::smearing);
        let settings = self.secondaries.into_iter().fold(settings, Settings::secondaries);
        let settings = self.cluster_loss.into_iter().fold(settings, Settings::cluster_loss);
        let settings = self.dead_rows.into_iter().fold(settings, Settings::dead_rows);
        Ok(self.noise.into_iter().fold(settings, Settings::noise))
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let settings = arguments.settings()?;
    let _lock = Lock::take(&arguments.out)?;
    let sources = Sources::new(arguments.detector.file());
    let folder = Folder::new(&arguments.out, Set::Event, &sources);
    folder.check(&[])?;
    let tracks = Some(Folder::new(&arguments.out, Set::Tracks, &sources));
    let stale_tracks = tracks.filter(|tracks| tracks.is_made_from(&folder));
    stale_tracks.iter().try_for_each(|tracks| tracks.check(&[]))?;
    let event = simulate(&settings);
    write_event(&folder, &event, &arguments.detector.geometry(), arguments.bz.kg, arguments.format)?;
    if let Some(tracks) = stale_tracks {
        tracks.clear()?;
        writeln!(out, "removed the tracks of the event that was here before")?;
    }
    let (clusters, particles) = (event.clusters.len(), event.particles.len());
    let detector = describe_detector(
        arguments.bz.kg,
        arguments.detector.field == Some(Field::Map),
        &arguments.detector.geometry(),
    );
    writeln!(
        out,
        "{clusters} clusters from {particles} particles, with {detector}, written to {}",
        arguments.out.display()
    )?;
    Ok(())
}
