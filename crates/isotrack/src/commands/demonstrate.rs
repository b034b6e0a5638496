//! `isotrack` alone: simulates a collision, reconstructs it, and prints step times and quality.

use std::io::Write;
use std::num::NonZeroUsize;

use anyhow::Result;
use isokern_chain::{Config, Runner};
use isokern_tpc::quality::{Figures, Found, score_simulated};
use isokern_tpc::simulation::{self, System, simulate};
use isokern_tpc::{Clusters, Geometry, Settings, Tracker};

use crate::options::{DeviceOptions, describe_detector};
use crate::timing::Timing;

const BZ_KG: f32 = 5.0;
const CENTRALITY_PERCENT: f64 = 2.5;

pub fn run(options: &DeviceOptions, out: &mut impl Write) -> Result<()> {
    let device = options.open()?.remove(0);
    let geometry = Geometry::run3();
    let system = System::LeadLead { centrality_percent: CENTRALITY_PERCENT };
    let event = simulate(&simulation::Settings::new(system).geometry(geometry.clone()).bz_kg(BZ_KG));
    let (particles, clusters) = (event.particles.len(), event.clusters.len());
    writeln!(
        out,
        "Simulated a central Pb-Pb collision: {particles} charged particles, {clusters} clusters."
    )?;

    let clusters = Clusters::new(&device, &geometry, &event.clusters)?;
    let tracker = Tracker::new(&geometry, BZ_KG, &Settings::new(&geometry))?;
    let mut runner = Runner::new(tracker, &device, &Config::new().profile(true))?;
    let mut finished = runner.run(&clusters)?;
    let timing = Timing::repeat(&mut runner, &clusters, &mut finished, NonZeroUsize::MIN)?;
    let detector = describe_detector(BZ_KG, false, &geometry);
    writeln!(
        out,
        "Reconstructed {} tracks, with {detector}.\n\n{}",
        finished.output.len(),
        finished.profile
    )?;
    writeln!(out, "{:44}{:12.3}", "total, with transfers", timing.median_ms)?;

    print_quality(&score_simulated(&event.truth(), &Found::from(&finished.output))?, out)?;
    writeln!(out, "\nFor clusters of your own, see: isotrack reconstruct --help")?;
    Ok(())
}

fn print_quality(figures: &Figures, out: &mut impl Write) -> Result<()> {
    writeln!(out, "\nQuality, for {} findable primaries above 0.2 GeV", figures.findable)?;
    for (name, share) in figures.named() {
        if let Some(share) = share {
            writeln!(out, "  {name:26}{:9.2} %", 100.0 * share)?;
        }
    }
    Ok(())
}
