//! The files that `score` compares: truth, reference tracks and a tracker's output.

use std::path::{Path, PathBuf};

use anyhow::Result;
use isokern_tpc::quality::{Found, Reference, Truth};

use super::table::Table;

/// `NAME.csv` in a folder, or `NAME.csv.gz` if only that is there.
fn csv_in(folder: &Path, name: &str) -> PathBuf {
    let (plain, packed) = (folder.join(format!("{name}.csv")), folder.join(format!("{name}.csv.gz")));
    if !plain.exists() && packed.exists() { packed } else { plain }
}

pub fn has_reference(event: &Path) -> bool {
    csv_in(event, "reference").exists()
}

pub fn read_truth(event: &Path) -> Result<Truth> {
    let mut truth = Truth::default();
    let (labels, [hit_id, particle_id]) =
        Table::with_columns(&csv_in(event, "truth"), ["hit_id", "particle_id"])?;
    labels.for_each_row(|row| {
        truth.add_cluster(row.whole(hit_id)?, Some(row.whole(particle_id)?).filter(|&id| id != 0));
        Ok(())
    })?;

    let names = ["particle_id", "px", "py", "pz", "charge", "pt_in_tpc", "primary"];
    let (particles, [id, px, py, pz, charge, pt, primary]) =
        Table::with_columns(&csv_in(event, "particles"), names)?;
    particles.for_each_row(|row| {
        if let Some(pt) = row.optional_real(pt)? {
            let momentum = [row.real(px)?, row.real(py)?, row.real(pz)?];
            truth.add_particle(
                row.whole(id)?,
                momentum,
                row.real(charge)? / pt,
                row.whole::<u8>(primary)? == 1,
            );
        }
        Ok(())
    })?;
    Ok(truth)
}

pub fn read_reference(event: &Path) -> Result<Reference> {
    let mut reference = Reference::default();
    let names = ["track_id", "q_over_pt", "eta", "clusters"];
    let (tracks, [id, q_over_pt, eta, clusters]) = Table::with_columns(&csv_in(event, "reference"), names)?;
    tracks.for_each_row(|row| {
        reference.add_track(
            row.whole(id)?,
            row.optional_real(q_over_pt)?,
            row.real(eta)?,
            row.whole(clusters)?,
        );
        Ok(())
    })?;
    read_assignments(&csv_in(event, "reference_hits"), |hit_id, track_id| {
        reference.assign(hit_id, track_id)
    })?;
    Ok(reference)
}

pub fn read_found(output: &Path) -> Result<Found> {
    let mut found = Found::default();
    let (tracks, [id, q_over_pt]) =
        Table::with_columns(&csv_in(output, "tracks"), ["track_id", "q_over_pt"])?;
    tracks.for_each_row(|row| {
        found.add_track(row.whole(id)?, row.optional_real(q_over_pt)?);
        Ok(())
    })?;
    read_assignments(&csv_in(output, "assignments"), |hit_id, track_id| found.assign(hit_id, track_id))?;
    Ok(found)
}

fn read_assignments(path: &Path, mut assign: impl FnMut(u64, u64)) -> Result<()> {
    let (table, [hit_id, track_id]) = Table::with_columns(path, ["hit_id", "track_id"])?;
    table.for_each_row(|row| {
        assign(row.whole(hit_id)?, row.whole(track_id)?);
        Ok(())
    })
}
