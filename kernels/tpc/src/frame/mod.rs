//! Cuts a time frame that is too large into overlapping pieces, and joins their tracks again.
//!
//! A piece reports the tracks whose first cluster comes within its own time, or within a seam of either end. It has
//! every cluster of those, and a further seam on both sides, so that a track which is cut short there starts too
//! early to be reported. A track in a seam is thus found twice, and known the second time by its clusters.

mod stitch;

use std::borrow::Cow;
use std::ops::Range;

pub use stitch::{Rank, Stitcher};

use crate::detector::{Sector, Shape};
use crate::hits::RowGrid;
use crate::sector::grid::{RawCluster, bins_per_cm};
use crate::{Clusters, Result};

/// Cuts are placed to within this, in µs.
const CUT_PRECISION_US: f32 = 1.0;

/// An event, or the clusters of a frame between two times.
pub struct Piece<'a> {
    pub clusters: &'a Clusters,
    /// Where each of its rows starts among all the clusters; `None` if it has them all.
    firsts: Option<Vec<u32>>,
    /// Where each of its rows starts among its own clusters, and then their number.
    pub row_starts: Cow<'a, [u32]>,
    /// The times between which its clusters reach the pads.
    pub span_us: [f32; 2],
    /// The times of the first clusters of the tracks that it reports.
    pub reports_us: Range<f32>,
}

impl<'a> Piece<'a> {
    pub fn len(&self) -> usize {
        self.row_starts[self.row_starts.len() - 1] as usize
    }

    pub fn is_whole(&self) -> bool {
        self.firsts.is_none()
    }

    /// Where the clusters of some of its rows are among all the clusters.
    pub fn runs(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let firsts = self.firsts.as_deref().unwrap_or(&self.row_starts);
        rows.map(|row| {
            firsts[row] as usize..(firsts[row] + self.row_starts[row + 1] - self.row_starts[row]) as usize
        })
    }

    /// The bin that one of its clusters has in the grid of the whole frame's row. `positions` are all the frame's.
    pub fn bin_in_frame(&self, positions: &[RawCluster], row: usize, hit_id: u32) -> usize {
        let mut own = self.runs(row..row + 1).flat_map(|run| &positions[run]);
        let cluster = own.find(|cluster| cluster.hit_id == hit_id).expect("each hit is a cluster of its row");
        let starts = &self.clusters.row_starts;
        let whole = &positions[starts[row] as usize..starts[row + 1] as usize];
        let first_z = whole[0].z;
        let last_z = whole[whole.len() - 1].z;
        let grid = RowGrid {
            z_min: first_z.min(last_z),
            bins_per_cm: bins_per_cm(whole.len(), (last_z - first_z).abs()),
            hits: whole.len() as u32,
            ..RowGrid::empty(0, 0)
        };
        grid.bin(cluster.z)
    }

    pub fn whole(clusters: &'a Clusters) -> Self {
        let span_us = if clusters.start_us.is_some() {
            [0.0, clusters.length_us]
        } else {
            // A triggered event's clusters lie within two drift lengths of the electrode.
            [-1.0, 3.0].map(|drifts| drifts * Shape::new(clusters.geometry()).drift_us())
        };
        Self {
            clusters,
            firsts: None,
            row_starts: Cow::Borrowed(&clusters.row_starts),
            span_us,
            reports_us: f32::MIN..f32::MAX,
        }
    }

    /// Pieces of at most `most` clusters, unless even the shortest has more.
    pub fn cut(clusters: &'a Clusters, most: usize, seam_us: f32) -> Result<Vec<Self>> {
        if clusters.start_us.is_none() || clusters.len() <= most {
            return Ok(vec![Self::whole(clusters)]);
        }
        let clusters = clusters.by_time()?;
        Ok(clusters
            .positions
            .with(|all| Self::cut_rows(clusters, &Rows::new(clusters, all), most, seam_us))?)
    }

    fn cut_rows(clusters: &'a Clusters, rows: &Rows, most: usize, seam_us: f32) -> Vec<Self> {
        let end_us = clusters.length_us;
        let after = rows.shape.drift_us() + 2.0 * seam_us;
        let (mut pieces, mut start) = (Vec::new(), 0.0);
        loop {
            let firsts = rows.places(start - 2.0 * seam_us);
            let fits = |end: f32| {
                rows.places(end + after)
                    .iter()
                    .zip(&firsts)
                    .map(|(to, from)| (to - from) as usize)
                    .sum::<usize>()
                    <= most
            };
            let (mut end, mut too_late) = (start + seam_us, end_us + CUT_PRECISION_US);
            while too_late - end > CUT_PRECISION_US {
                let middle = 0.5 * (end + too_late);
                if fits(middle) { end = middle } else { too_late = middle }
            }
            let is_last = end + after > end_us;
            let mut row_starts = vec![0];
            for (to, from) in rows.places(end + after).into_iter().zip(&firsts) {
                row_starts.push(row_starts[row_starts.len() - 1] + (to - from));
            }
            pieces.push(Self {
                clusters,
                firsts: Some(firsts),
                row_starts: row_starts.into(),
                span_us: [(start - 2.0 * seam_us).max(0.0), end_us.min(end + after)],
                reports_us: start - seam_us..if is_last { f32::MAX } else { end + seam_us },
            });
            if is_last {
                return pieces;
            }
            start = end;
        }
    }
}

/// The rows of a frame, each in order of time.
struct Rows<'a> {
    shape: Shape,
    all: Vec<(Sector, u32, &'a [RawCluster])>,
}

impl<'a> Rows<'a> {
    fn new(clusters: &Clusters, positions: &'a [RawCluster]) -> Self {
        let (shape, per_sector) = (Shape::new(clusters.geometry()), clusters.geometry().rows().len() as u32);
        let row = |(row, ends): (u32, &[u32])| {
            (
                Sector::new(row / per_sector, shape.slices),
                ends[0],
                &positions[ends[0] as usize..ends[1] as usize],
            )
        };
        Self { shape, all: (0..).zip(clusters.row_starts.windows(2)).map(row).collect() }
    }

    /// In each row, the first cluster that does not come before a time.
    fn places(&self, time_us: f32) -> Vec<u32> {
        self.all
            .iter()
            .map(|(sector, first, own)| {
                first + own.partition_point(|it| self.shape.arrival(*sector, it.z) < time_us) as u32
            })
            .collect()
    }
}
