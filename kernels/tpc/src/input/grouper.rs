//! Sorts an event's clusters by sector and row, on all threads.

use isokern::Device;
use isokern::prelude::prefetch;
use isokern_chain::PinnedPool;
use rayon::prelude::*;

use super::checks::{Survey, with_prefetch};
use super::room::Room;
use super::{Clusters, Column, MAX_CLUSTERS, NO_CHARGE, check_count};
use crate::detector::{Sector, Shape};
use crate::sector::grid::RawCluster;
use crate::{Cluster, Error, Geometry, Result};

/// Fewer clusters than this are not worth another thread.
const MIN_PIECE: usize = 1 << 15;
/// Each piece has a share of every row, so there are few.
const PIECES_PER_THREAD: usize = 2;
/// So many clusters take about as long as a load from the second-level cache.
const LOOK_AHEAD: usize = 12;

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
        let pieces: Vec<_> =
            cut(runs, count).into_par_iter().map(|runs| Piece::new(runs, geometry)).collect();
        let survey = pieces.iter().map(|piece| piece.survey).fold(Survey::EMPTY, Survey::then);
        if let Some((index, fault)) = survey.first_fault(runs, geometry) {
            return Err(Error::Cluster { index, fault });
        }

        let mut row_starts = vec![0; row_count(geometry) + 1];
        for row in 0..row_count(geometry) {
            row_starts[row + 1] = row_starts[row] + pieces.iter().map(|piece| piece.counts[row]).sum::<u32>();
        }
        let longest_row = row_starts.windows(2).map(|ends| ends[1] - ends[0]).fold(0, u32::max);
        let times_us = survey.times_us();
        let start_us = times_us.map(|[start, _]| start);
        let mut positions = Column::new(&self.positions, device, count)?;
        let mut charges =
            survey.has_charges.then(|| Column::new(&self.charges, device, count)).transpose()?;
        positions.with_mut(|positions| {
            let fill = |charges: &mut [f32]| {
                scatter(&pieces, &row_starts, Room { positions, charges }, geometry, start_us);
            };
            charges.as_mut().unwrap_or(&mut Column::Plain(Vec::new())).with_mut(fill)
        })??;
        let length_us = times_us.map_or(0.0, |[start, end]| {
            let shape = Shape::new(geometry);
            shape.arrival(Sector::new(0, shape.slices), height_at(end - start, geometry)).max(0.0)
        });
        let (geometry, by_time) = (geometry.clone(), Default::default());
        Ok(Clusters { geometry, positions, charges, row_starts, longest_row, start_us, length_us, by_time })
    }
}

/// Takes each piece's clusters to their rows.
fn scatter(pieces: &[Piece], row_starts: &[u32], mut all: Room, geometry: &Geometry, start_us: Option<f64>) {
    if let [piece] = pieces {
        // For a small event, sharing out the rows would take longer than the clusters do.
        let mut places = row_starts.to_vec();
        return piece.scatter(geometry, start_us, |row, _, position, charge| {
            all.set(places[row] as usize, position, charge);
            places[row] += 1;
        });
    }
    let counts = Vec::from_iter(pieces.iter().map(|piece| &piece.counts[..]));
    all.share_out(&counts).into_par_iter().zip(pieces).for_each(|(mut rooms, piece)| {
        piece.scatter(geometry, start_us, |row, later_row, position, charge| {
            prefetch(&rooms, later_row);
            rooms[row].put(position, charge);
        });
    });
}

fn row_count(geometry: &Geometry) -> usize {
    geometry.slots() * geometry.rows().len()
}

fn row_of(cluster: &Cluster, geometry: &Geometry) -> usize {
    cluster.sector as usize * geometry.rows().len() + cluster.row as usize
}

/// The same `count` clusters in the same order, in a few lists for each thread.
fn cut<'a>(runs: &[&'a [Cluster]], count: usize) -> Vec<Vec<&'a [Cluster]>> {
    let least = (count / (PIECES_PER_THREAD * rayon::current_num_threads())).max(MIN_PIECE);
    let (mut lists, mut filled) = (Vec::<Vec<_>>::new(), least);
    for run in runs.iter().flat_map(|run| run.chunks(MIN_PIECE)) {
        match lists.last_mut().filter(|_| filled < least) {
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

/// The clusters that one thread checks, and later takes to their rows.
struct Piece<'a> {
    runs: Vec<&'a [Cluster]>,
    survey: Survey,
    /// In each row. They mean nothing if a cluster is faulty.
    counts: Vec<u32>,
}

impl<'a> Piece<'a> {
    fn new(runs: Vec<&'a [Cluster]>, geometry: &Geometry) -> Self {
        let (mut survey, mut counts) = (Survey::EMPTY, vec![0; row_count(geometry)]);
        for run in &runs {
            survey = survey.then(Survey::of(run, geometry));
            if survey.is_sound() {
                run.iter().for_each(|cluster| counts[row_of(cluster, geometry)] += 1);
            }
        }
        Self { runs, survey, counts }
    }

    /// Gives `put` each cluster's row, that of one a little later, and its position and charge.
    fn scatter(
        &self,
        geometry: &Geometry,
        start_us: Option<f64>,
        mut put: impl FnMut(usize, usize, RawCluster, f32),
    ) {
        for run in &self.runs {
            for (index, cluster) in with_prefetch(run).enumerate() {
                let Cluster { x, y, z, hit_id, sector, time, charge, .. } = *cluster;
                let later_row = row_of(run.get(index + LOOK_AHEAD).unwrap_or(cluster), geometry);
                let delay_us = time.zip(start_us).map(|(time, start)| time - start);
                let z = delay_us.map_or(z, |delay_us| geometry.side(sector) * height_at(delay_us, geometry));
                put(
                    row_of(cluster, geometry),
                    later_row,
                    RawCluster { x, y, z, hit_id },
                    charge.unwrap_or(NO_CHARGE),
                );
            }
        }
    }
}

/// The distance from the electrode at which a cluster of this time appears.
fn height_at(time_us: f64, geometry: &Geometry) -> f32 {
    (f64::from(geometry.drift_length_cm()) - f64::from(geometry.drift_velocity_cm_per_us()) * time_us) as f32
}
