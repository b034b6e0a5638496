//! Looks for what would spoil every event of a file, or the whole of one.

use anyhow::Result;

use super::mistakes::Judged;
use super::part::Piece;
use super::{ClusterFile, place_in};
use crate::log::say;

impl ClusterFile<'_> {
    /// Gives the doubts about positions that it has warned of.
    pub(super) fn check(&self) -> Result<Vec<String>> {
        self.check_event_ids()?;
        let whole = Judged { file: self, pieces: self.pieces().collect(), name: self.table.name() };
        let doubts = whole.check_positions()?;
        doubts.iter().for_each(|cause| self.warn(cause));
        self.check_breaks()?;
        self.check_not_all_comments()?;
        whole.check_charges()?.iter().for_each(|cause| self.warn(cause));
        if self.table.lacks_last_line_break() {
            self.warn("the file does not end in a line break, so it may be truncated");
        }
        Ok(doubts)
    }

    pub(super) fn check_event(&self, event: usize) -> Result<()> {
        let Some(own_name) = self.event_name(event) else { return Ok(()) };
        let name = &format!("{}, event {own_name}", self.table.name());
        let alone = Judged { file: self, pieces: self.events[event].1.iter().collect(), name };
        let doubts = alone.check_positions()?;
        doubts
            .iter()
            .filter(|cause| !self.doubts.contains(cause))
            .for_each(|cause| say!("warning: {name}: {cause}"));
        // The file's warning has counted its negative charges.
        alone.check_charges().map(drop)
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
}
