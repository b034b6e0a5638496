//! The files of a simulated event.

use anyhow::Result;
use isokern_tpc::Cluster;
use isokern_tpc::simulation::{Event, Particle};

use super::Folder;

/// Writes `hits.csv`, `truth.csv` and, last, `particles.csv`. Particle ids count from 1, as 0 means noise.
pub fn write_event(folder: &Folder, event: &Event) -> Result<()> {
    folder.clear(&["particles.csv", "truth.csv", "hits.csv"])?;

    let place = |hit: &Cluster| (hit.hit_id, hit.sector, hit.row, hit.x, hit.y);
    if event.clusters.iter().any(|hit| hit.time.is_some()) {
        let hits = event.clusters.iter().map(|hit| (place(hit), hit.time, hit.charge));
        folder.write_csv("hits.csv", "hit_id,sector,row,x,y,time,charge", hits)?;
    } else {
        let hits = event.clusters.iter().map(|hit| (place(hit), hit.z, hit.charge));
        folder.write_csv("hits.csv", "hit_id,sector,row,x,y,z,charge", hits)?;
    }

    let labels = event.clusters.iter().zip(&event.labels);
    let labels = labels.map(|(hit, label)| (hit.hit_id, label.map_or(0, |particle| particle + 1)));
    folder.write_csv("truth.csv", "hit_id,particle_id", labels)?;

    let particles =
        (1_usize..).zip(&event.particles).map(|(id, Particle { source, time, first_cluster, .. })| {
            let identity = (id, source.collision, source.pdg(), source.charge, source.species.mass());
            let pt_in_tpc = first_cluster.map(|first| first.q_over_pt.abs().recip());
            (identity, source.momentum, source.vertex, u8::from(source.primary), time, pt_in_tpc)
        });
    let header = "particle_id,collision,pdg,charge,mass,px,py,pz,vx,vy,vz,primary,time,pt_in_tpc";
    folder.write_csv("particles.csv", header, particles)
}
