//! The files of a simulated event.

use anyhow::Result;
use isokern_tpc::Geometry;
use isokern_tpc::simulation::Event;
use serde::Serialize;

use super::table::{Data, Table};
use super::{FORMAT_VERSION, Folder};
use crate::format::Format;
use crate::input::RecordedGeometry;

#[derive(Serialize)]
struct About {
    format_version: u32,
    isotrack_version: &'static str,
    #[serde(flatten)]
    geometry: RecordedGeometry,
}

/// Writes `hits`, `truth`, `particles` and, last, their record. Particle ids count from 1, as 0 means noise.
pub fn write_event(
    folder: &Folder,
    event: &Event,
    geometry: &Geometry,
    bz_kg: f32,
    format: Format,
) -> Result<()> {
    let about = About {
        format_version: FORMAT_VERSION,
        isotrack_version: env!("CARGO_PKG_VERSION"),
        geometry: RecordedGeometry::of(geometry),
    };
    folder.replace(&about, |draft| {
        draft.write_table(hits(event, bz_kg), format)?;
        draft.write_table(truth(event), format)?;
        draft.write_table(particles(event), format)
    })
}

/// The field is a column, because that survives any format, copy or selection of rows.
fn hits(event: &Event, bz_kg: f32) -> Table {
    let all = || event.clusters.iter();
    let depth = match all().any(|hit| hit.time.is_some()) {
        true => ("time", all().map(|hit| hit.time).collect()),
        false => ("z", all().map(|hit| hit.z).collect()),
    };
    let columns = [
        ("hit_id", all().map(|hit| hit.hit_id).collect()),
        ("sector", all().map(|hit| hit.sector).collect()),
        ("row", all().map(|hit| hit.row).collect()),
        ("x", all().map(|hit| hit.x).collect()),
        ("y", all().map(|hit| hit.y).collect()),
        depth,
        ("charge", all().map(|hit| hit.charge).collect()),
        ("bz_kg", all().map(|_| bz_kg).collect()),
    ];
    Table::new("hits", columns)
}

fn truth(event: &Event) -> Table {
    let labels = event.labels.iter().map(|label| label.map_or(0, |particle| particle as u32 + 1));
    let hit_ids = event.clusters.iter().map(|hit| hit.hit_id);
    Table::new("truth", [("hit_id", hit_ids.collect()), ("particle_id", labels.collect())])
}

fn particles(event: &Event) -> Table {
    let (all, sources) = (|| event.particles.iter(), || event.particles.iter().map(|it| &it.source));
    let momentum = |axis: usize| sources().map(|it| it.momentum[axis]).collect::<Data>();
    let vertex = |axis: usize| sources().map(|it| it.vertex[axis]).collect::<Data>();
    let columns = [
        ("particle_id", (1..=event.particles.len() as u32).collect()),
        ("collision", sources().map(|it| it.collision).collect()),
        ("pdg", sources().map(|it| it.pdg()).collect()),
        ("charge", sources().map(|it| i32::from(it.charge)).collect()),
        ("mass", sources().map(|it| it.species.mass()).collect()),
        ("px", momentum(0)),
        ("py", momentum(1)),
        ("pz", momentum(2)),
        ("vx", vertex(0)),
        ("vy", vertex(1)),
        ("vz", vertex(2)),
        ("primary", sources().map(|it| u32::from(it.primary)).collect()),
        ("time", all().map(|it| it.time).collect()),
        ("pt_in_tpc", all().map(|it| it.first_cluster.map(|first| first.q_over_pt.abs().recip())).collect()),
    ];
    Table::new("particles", columns)
}
