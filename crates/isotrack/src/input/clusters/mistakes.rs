//! Mistakes that only many clusters together show, as in their unit, frame, z or charge.
//!
//! A file is judged as a whole, since small events cannot tell. Each event is then judged as if it were alone, since one
//! that was made otherwise would hide among the rest.

use anyhow::{Result, bail};
use isokern_tpc::Cluster;

use super::part::Piece;
use super::plausibility::{self, Doubt};
use super::sides::{self, Sides};
use super::{ClusterFile, place_in};

/// This many clusters tell their geometry.
const SAMPLE: usize = 4096;
/// More negative charges than this number and this share are no accident.
const MAX_NEGATIVE_CHARGES: usize = 10;
const MAX_NEGATIVE_SHARE: f64 = 0.25;

/// The clusters of a file, or of one of its events.
pub struct Judged<'a> {
    pub file: &'a ClusterFile<'a>,
    pub pieces: Vec<&'a Piece>,
    /// What messages call them.
    pub name: &'a str,
}

impl Judged<'_> {
    /// Gives the causes of any warnings.
    pub fn check_positions(&self) -> Result<Vec<String>> {
        self.check_on_rows()?;
        let warning = |doubt| match doubt {
            Doubt::Error(cause) => bail!("{}: {cause}", self.name),
            Doubt::Warning(cause) => Ok(cause),
        };
        self.doubt_of_geometry().into_iter().chain(self.doubt_of_sides()).map(warning).collect()
    }

    /// Gives the cause of any warning.
    pub fn check_charges(&self) -> Result<Option<String>> {
        let negative: usize = self.pieces.iter().map(|piece| piece.negative_charges).sum();
        let all = self.count();
        if negative > MAX_NEGATIVE_CHARGES && negative as f64 > MAX_NEGATIVE_SHARE * all as f64 {
            bail!(
                "{}: {negative} of {all} charges are negative, so they are not the clusters' ADC counts: \
                 name those with --column charge=NAME, or do without by --column charge=",
                self.name
            );
        }
        Ok((negative > 0)
            .then(|| format!("charge is negative for {negative} of {all} clusters, which dE/dx leaves out")))
    }

    fn clusters(&self) -> impl Iterator<Item = &Cluster> + Clone {
        self.pieces.iter().flat_map(|piece| &piece.clusters)
    }

    fn count(&self) -> usize {
        self.pieces.iter().map(|piece| piece.clusters.len()).sum()
    }

    fn check_on_rows(&self) -> Result<()> {
        let ClusterFile { table, columns, geometry, .. } = self.file;
        let fault = match columns.has_rows() {
            true if !self.pieces.iter().any(|piece| piece.has_strays) => None,
            true => plausibility::with_rows(self.clusters(), geometry, columns.has_sectors()),
            false => plausibility::outside_rows(self.clusters(), geometry),
        };
        match fault {
            Some((index, cause)) => Err(table.error_at(place_in(self.pieces.iter().copied(), index), cause)),
            None => Ok(()),
        }
    }

    fn doubt_of_geometry(&self) -> Option<Doubt> {
        let ClusterFile { columns, geometry, .. } = self.file;
        if columns.has_rows() {
            return None;
        }
        let sample = Vec::from_iter(self.clusters().step_by(self.count() / SAMPLE + 1).copied());
        plausibility::without_rows(&sample, geometry, columns.has_sectors())
    }

    fn doubt_of_sides(&self) -> Option<Doubt> {
        let ClusterFile { columns, geometry, .. } = self.file;
        let sides = self.pieces.iter().map(|piece| piece.sides).fold(Sides::default(), Sides::and);
        if columns.has_sectors() {
            sides::contradiction(sides, self.clusters(), geometry).map(Doubt::Error)
        } else {
            sides::doubt(sides, geometry).map(|cause| Doubt::Warning(cause.into()))
        }
    }
}
