//! Sorts an event's clusters by sector and row, on all threads.

use std::ops::Range;

use isokern::Device;
use isokern_chain::PinnedPool;
use rayon::prelude::*;

use super::checks::Survey;
use super::{Clusters, MAX_CLUSTERS, NO_CHARGE, check_count};
use crate::sector::grid::RawCluster;
use crate::{Cluster, Error, Geometry, Result};

/// Fewer clusters than this are not worth another thread.
const PIECE: usize = 1 << 15;

/// Makes [`Clusters`] for event after event, in the memory of those that have been dropped.
#[derive(Default)]
pub struct Grouper {
    positions: PinnedPool<RawCluster>,
    charges: PinnedPool<f32>,
}

impl Grouper {
    /// As [`Clusters::new`], for an event whose clusters are in any number of slices. An error's index counts through
    /// them all.
    pub fn group(&self, device: &Device, geometry: &Geometry, runs: &[&[Cluster]]) -> Result<Clusters> {
        let count = runs.iter().map(|run| run.len()).sum();
        check_count("clusters", count, MAX_CLUSTERS)?;
        let pieces: Vec<_> = cut(runs).par_iter().map(|runs| Piece::new(runs, geometry)).collect();
        let survey = pieces.iter().map(|piece| piece.survey).fold(Survey::EMPTY, Survey::then);
        if let Some((index, fault)) = survey.first_fault(runs, geometry) {
            return Err(Error::Cluster { index, fault });
        }

        let mut row_starts = vec![0; row_count(geometry) + 1];
        for piece in &pieces {
            row_starts.iter_mut().zip(&piece.row_starts).for_each(|(start, own)| *start += own);
        }
        let start_us = survey.start_us();
        let mut positions = self.positions.take(device, count)?;
        let mut charges = survey.has_charges.then(|| self.charges.take(device, count)).transpose()?;
        {
            let mut charges = charges.as_mut().map(|charges| charges.write()).transpose()?;
            share_out(&row_starts, &mut positions.write()?, charges.as_deref_mut())
                .into_par_iter()
                .for_each(|share| share.fill(&pieces, geometry, start_us));
        }
        Ok(Clusters { geometry: geometry.clone(), positions, charges, row_starts, start_us })
    }
}

fn row_count(geometry: &Geometry) -> usize {
    geometry.slots() * geometry.rows().len()
}

/// The same clusters in the same order, in lists of one to two times [`PIECE`] of them.
fn cut<'a>(runs: &[&'a [Cluster]]) -> Vec<Vec<&'a [Cluster]>> {
    let (mut lists, mut filled) = (Vec::<Vec<_>>::new(), PIECE);
    for run in runs.iter().flat_map(|run| run.chunks(PIECE)) {
        match lists.last_mut().filter(|_| filled < PIECE) {
            Some(list) => list.push(run),
            None => {
                lists.push(vec![run]);
                filled = 0;
            }
        }
        filled += run.len();
    }
    lists
}

/// The clusters that one thread has checked and sorted.
struct Piece<'a> {
    survey: Survey,
    row_starts: Vec<u32>,
    /// Empty if one of them is faulty.
    by_row: Vec<&'a Cluster>,
}

impl<'a> Piece<'a> {
    fn new(runs: &[&'a [Cluster]], geometry: &Geometry) -> Self {
        let clusters = || runs.iter().copied().flatten();
        let survey =
            clusters().map(|cluster| Survey::of(cluster, geometry)).fold(Survey::EMPTY, Survey::then);
        if !survey.is_sound() {
            return Self { survey, row_starts: Vec::new(), by_row: Vec::new() };
        }
        let rows = geometry.rows().len();
        let row_of = |cluster: &Cluster| cluster.sector as usize * rows + cluster.row as usize;
        let mut row_starts = vec![0u32; row_count(geometry) + 1];
        clusters().for_each(|cluster| row_starts[row_of(cluster) + 1] += 1);
        (1..row_starts.len()).for_each(|row| row_starts[row] += row_starts[row - 1]);

        let mut next = row_starts.clone();
        let mut by_row = vec![&runs[0][0]; row_starts[row_count(geometry)] as usize];
        clusters().for_each(|cluster| {
            let place = &mut next[row_of(cluster)];
            by_row[*place as usize] = cluster;
            *place += 1;
        });
        Self { survey, row_starts, by_row }
    }

    fn row(&self, row: usize) -> &[&'a Cluster] {
        &self.by_row[self.row_starts[row] as usize..self.row_starts[row + 1] as usize]
    }
}

/// The rows that one thread fills, and their part of the memory.
struct Share<'a> {
    rows: Range<usize>,
    positions: &'a mut [RawCluster],
    charges: Option<&'a mut [f32]>,
}

fn share_out<'a>(
    row_starts: &[u32],
    mut positions: &'a mut [RawCluster],
    mut charges: Option<&'a mut [f32]>,
) -> Vec<Share<'a>> {
    const ROOM: &str = "there is room for every cluster";
    let (mut shares, mut first, rows) = (Vec::new(), 0, row_starts.len() - 1);
    while first < rows {
        let enough = row_starts[first] + PIECE as u32;
        let end = row_starts.partition_point(|&start| start < enough).min(rows);
        let len = (row_starts[end] - row_starts[first]) as usize;
        shares.push(Share {
            rows: first..end,
            positions: positions.split_off_mut(..len).expect(ROOM),
            charges: charges.as_mut().map(|charges| charges.split_off_mut(..len).expect(ROOM)),
        });
        first = end;
    }
    shares
}

impl Share<'_> {
    /// A frame's rows are put in order of time.
    fn fill(mut self, pieces: &[Piece], geometry: &Geometry, start_us: Option<f64>) {
        let (mut of_row, mut place) = (Vec::new(), 0);
        for row in self.rows {
            for piece in pieces {
                of_row.extend(
                    piece.row(row).iter().map(|&cluster| (cluster.time.unwrap_or_default(), cluster)),
                );
            }
            if start_us.is_some() {
                of_row.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            }
            for (time, &Cluster { x, y, z, hit_id, sector, charge, .. }) in of_row.drain(..) {
                let z = start_us.map_or(z, |start| geometry.side(sector) * height_at(time - start, geometry));
                self.positions[place] = RawCluster { x, y, z, hit_id };
                if let Some(charges) = &mut self.charges {
                    charges[place] = charge.unwrap_or(NO_CHARGE);
                }
                place += 1;
            }
        }
    }
}

/// The distance from the electrode at which a cluster of this time appears.
fn height_at(time_us: f64, geometry: &Geometry) -> f32 {
    (f64::from(geometry.drift_length_cm()) - f64::from(geometry.drift_velocity_cm_per_us()) * time_us) as f32
}
