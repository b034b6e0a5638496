//! Looks for what would spoil every event of a file.

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::part::Piece;
use super::plausibility::{self, Doubt};
use super::sides::{self, Sides};
use super::{ClusterFile, place_in};
use crate::log::say;

/// This many clusters tell which geometry a file has.
const SAMPLE: usize = 4096;
/// More negative charges than this number and this share are no accident.
const MAX_NEGATIVE_CHARGES: usize = 10;
const MAX_NEGATIVE_SHARE: f64 = 0.25;

impl ClusterFile<'_> {
    pub(super) fn check(&self) -> Result<()> {
        self.check_event_ids()?;
        self.check_rows()?;
        self.check_sides()?;
        self.check_breaks()?;
        self.check_not_all_comments()?;
        self.check_charges()?;
        if self.table.lacks_last_line_break() {
            self.warn("the file does not end in a line break, so it may be truncated");
        }
        Ok(())
    }

    fn warn(&self, cause: &str) {
        say!("warning: {}: {cause}", self.table.name());
    }

    fn pieces(&self) -> impl Iterator<Item = &Piece> + Clone {
        self.events.iter().flat_map(|(_, pieces)| pieces)
    }

    fn check_event_ids(&self) -> Result<()> {
        for key in 0..self.events[0].0.len() {
            let (empty, filled): (Vec<_>, Vec<_>) =
                self.events.iter().partition(|(id, _)| id[key].is_empty());
            if let (Some((_, pieces)), false) = (empty.first(), filled.is_empty()) {
                let heading = &self.table.heading(self.columns.events.keys[key]).text;
                let cause = format!("{heading} is empty, but other rows have one");
                return Err(self.table.error_at(place_in(pieces.iter(), 0), cause));
            }
        }
        Ok(())
    }

    fn check_rows(&self) -> Result<()> {
        let has_sectors = self.columns.has_sectors();
        let clusters = self.pieces().flat_map(|piece| &piece.clusters);
        let fault = match self.columns.has_rows() {
            true if Vec::from_iter(self.pieces()).par_iter().all(|it| it.is_on_rows(self.geometry)) => None,
            true => plausibility::with_rows(clusters.clone(), self.geometry, has_sectors),
            false => plausibility::outside_rows(clusters.clone(), self.geometry),
        };
        if let Some((index, cause)) = fault {
            return Err(self.table.error_at(place_in(self.pieces(), index), cause));
        }
        if !self.columns.has_rows() {
            let count: usize = self.pieces().map(|piece| piece.clusters.len()).sum();
            let sample = Vec::from_iter(clusters.step_by(count / SAMPLE + 1).copied());
            match plausibility::without_rows(&sample, self.geometry, has_sectors) {
                Some(Doubt::Error(cause)) => bail!("{}: {cause}", self.table.name()),
                Some(Doubt::Warning(cause)) => self.warn(&cause),
                None => {}
            }
        }
        Ok(())
    }

    fn check_sides(&self) -> Result<()> {
        let sides = self.pieces().map(|piece| piece.sides).fold(Sides::default(), Sides::and);
        let clusters = self.pieces().flat_map(|piece| &piece.clusters);
        if !self.columns.has_sectors() {
            sides::doubt(sides, self.geometry).into_iter().for_each(|cause| self.warn(cause));
        } else if !self.columns.is_timed
            && let Some(cause) = sides::contradiction(sides, clusters, self.geometry)
        {
            bail!("{}: {cause}", self.table.name());
        }
        Ok(())
    }

    /// A first column of names such as `# 1` would otherwise give an event with no clusters.
    fn check_not_all_comments(&self) -> Result<()> {
        if self.pieces().next().is_none()
            && let Some(place) = self.table.comment_like_a_row()
        {
            let cause =
                "every row starts with \"# \", and so is a comment: take that out, or move its column";
            return Err(self.table.error_at(place, cause));
        }
        Ok(())
    }

    fn check_charges(&self) -> Result<()> {
        let negative: usize = self.pieces().map(|piece| piece.negative_charges).sum();
        let all: usize = self.pieces().map(|piece| piece.clusters.len()).sum();
        if negative > MAX_NEGATIVE_CHARGES && negative as f64 > MAX_NEGATIVE_SHARE * all as f64 {
            bail!(
                "{}: {negative} of {all} charges are negative, so they are not the clusters' ADC counts: \
                 name those with --column charge=NAME, or do without by --column charge=",
                self.table.name()
            );
        }
        if negative > 0 {
            self.warn(&format!(
                "charge is negative for {negative} of {all} clusters, which dE/dx leaves out"
            ));
        }
        Ok(())
    }
}
