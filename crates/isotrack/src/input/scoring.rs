//! The files that `score` compares: truth, reference tracks and a tracker's output.

use std::path::Path;

use anyhow::{Context, Result};
use isokern_tpc::Geometry;
use isokern_tpc::quality::{Found, Lengths, Reference, Truth};

use super::find_table;
use super::table::{Column, Row, Table};
use crate::output::refuse_combined;

/// What `parse` makes of each row of a table in a folder.
fn read<const N: usize, T: Send>(
    folder: &Path,
    table: &str,
    names: [&'static str; N],
    parse: impl Fn(Row, [Column; N]) -> Result<T> + Sync,
) -> Result<impl Iterator<Item = T>> {
    let path = find_table(folder, table).with_context(|| {
        format!("{} has no {table}.csv, {table}.parquet or {table}.root", folder.display())
    })?;
    Table::map_rows(&path, names, parse)
}

pub fn has_reference(event: &Path) -> bool {
    find_table(event, "reference").is_some()
}

pub fn read_truth(event: &Path) -> Result<Truth> {
    let mut truth = Truth::default();
    for (hit_id, particle_id) in read_pairs(event, "truth", "particle_id")? {
        truth.add_cluster(hit_id, Some(particle_id).filter(|&id| id != 0));
    }
    let names = ["particle_id", "px", "py", "pz", "charge", "pt_in_tpc", "primary"];
    let particles = read(event, "particles", names, |row, [id, px, py, pz, charge, pt, primary]| {
        let Some(pt) = row.optional_real(pt)? else { return Ok(None) };
        let momentum = [row.real(px)?, row.real(py)?, row.real(pz)?];
        Ok(Some((row.whole(id)?, momentum, row.real(charge)? / pt, row.whole::<u8>(primary)? == 1)))
    })?;
    for (id, momentum, q_over_pt, is_primary) in particles.flatten() {
        truth.add_particle(id, momentum, q_over_pt, is_primary);
    }
    Ok(truth)
}

pub fn read_reference(event: &Path) -> Result<Reference> {
    let mut reference = Reference::default();
    let names = ["track_id", "q_over_pt", "eta", "clusters"];
    let tracks = read(event, "reference", names, |row, [id, q_over_pt, eta, clusters]| {
        Ok((row.whole(id)?, row.optional_real(q_over_pt)?, row.real(eta)?, row.whole(clusters)?))
    })?;
    tracks.for_each(|(id, q_over_pt, eta, clusters)| reference.add_track(id, q_over_pt, eta, clusters));
    read_pairs(event, "reference_hits", "track_id")?.for_each(|(hit, track)| reference.assign(hit, track));
    Ok(reference)
}

pub fn read_found(output: &Path, geometry: &Geometry) -> Result<Found> {
    refuse_combined(output)?;
    let mut found = Found::default().with_lengths(Lengths::of(geometry));
    let tracks = read(output, "tracks", ["track_id", "q_over_pt"], |row, [id, q_over_pt]| {
        Ok((row.whole(id)?, row.optional_real(q_over_pt)?))
    })?;
    tracks.for_each(|(id, q_over_pt)| found.add_track(id, q_over_pt));
    read_pairs(output, "assignments", "track_id")?.for_each(|(hit, track)| found.assign(hit, track));
    Ok(found)
}

/// Each `hit_id` with its owner.
fn read_pairs(folder: &Path, table: &str, owner: &'static str) -> Result<impl Iterator<Item = (u64, u64)>> {
    read(folder, table, ["hit_id", owner], |row, [hit_id, owner]| Ok((row.whole(hit_id)?, row.whole(owner)?)))
}
