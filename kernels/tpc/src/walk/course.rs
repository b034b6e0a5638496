//! Where a walk may go, and where it is.

use isokern::prelude::*;

use crate::detector::{Conditions, Sector};
use crate::hits::Grids;
use crate::model::{Hypothesis, TrackState};
use crate::position::Position;

/// What all walks of a kernel have in common. It is a constant, so a kernel has no code for the others.
#[device]
#[derive(Clone, Copy)]
pub struct Manner {
    /// Whether a walk looks for hits, and ends where its score was highest. Otherwise it has them already.
    pub searches: bool,
    /// Whether it grows from a seed. It then ends at its sector's boundary, and on the way out its momentum is still being found.
    pub is_seed: bool,
}

#[device]
impl Manner {
    pub const SEED: Manner = Manner { searches: true, is_seed: true };
    pub const SEARCH: Manner = Manner { searches: true, is_seed: false };
    pub const FIT: Manner = Manner { searches: false, is_seed: false };

    /// Whether a walk goes on through rows that may be dead. A seed does not, as most that find no hits are false.
    pub fn bridges(self) -> bool {
        self.searches & !self.is_seed
    }
}

/// Where a walk may go.
#[derive(Clone, Copy, Data)]
pub struct Route {
    pub outward: bool,
    /// Whether it leaves out the row of its start, whose hit the track already includes.
    pub skips_start: bool,
    /// It is not given up for want of hits before this row.
    pub at_least_to_row: u32,
    pub max_missed_rows: u32,
    /// Factor on the scattering angle.
    pub scattering: f32,
    pub hypothesis: Hypothesis,
}

#[device]
impl Route {
    /// The usual one for finding hits.
    pub fn search(outward: bool, at_least_to_row: u32, conditions: &Conditions) -> Route {
        Route {
            outward,
            skips_start: false,
            at_least_to_row,
            max_missed_rows: conditions.following.max_missed_rows,
            scattering: conditions.material.search_scattering_factor,
            hypothesis: Hypothesis::USUAL,
        }
    }

    /// Inward through hits that are known, as far as `first_row`.
    pub fn fit(first_row: u32, conditions: &Conditions) -> Route {
        Route { max_missed_rows: 0, scattering: 1.0, ..Route::search(false, first_row, conditions) }
    }
}

/// The beginning of a walk.
#[device]
#[derive(Clone, Copy)]
pub struct Start {
    pub position: Position,
    pub route: Route,
}

/// The part of a walk that is not arithmetic.
#[derive(Clone, Copy, Data)]
pub struct Course {
    /// These four are its route's.
    at_least_to_row: u32,
    pub max_missed_rows: u32,
    pub scattering: f32,
    pub hypothesis: Hypothesis,
    pub sector: Sector,
    /// The current row, and the next.
    pub row: u32,
    pub next_row: u32,
    /// From one row to the next: 1 or −1.
    way: i32,
    /// The rows that it has moved to.
    pub steps: u32,
    /// The rows since its last hit that may have recorded nothing. They do not count toward giving it up.
    pub silent_rows: u32,
    pub delay: f32,
    pub is_timed: bool,
    /// Whether its event's stacks are out of line. That is never known to a walk that keeps to its sector.
    pub has_jumps: bool,
    /// Whether it has neither those, nor a calibration, curved rows or a field map, to allow for. A GPU pays for each branch
    /// of a step, so all of that is behind this one.
    pub is_plain: bool,
    pub is_over: bool,
}

#[device]
impl Course {
    pub fn new(
        &Start { position, route }: &Start,
        manner: Manner,
        grids: &Grids,
        conditions: &Conditions,
    ) -> Course {
        let Position { sector, row, delay, is_timed, .. } = position;
        let has_jumps = !manner.is_seed && grids.has_jumps(sector);
        let mut course = Course {
            at_least_to_row: route.at_least_to_row,
            max_missed_rows: route.max_missed_rows,
            scattering: route.scattering,
            hypothesis: route.hypothesis,
            sector,
            row,
            next_row: row,
            way: if route.outward { 1 } else { -1 },
            steps: 0,
            silent_rows: 0,
            delay,
            is_timed,
            has_jumps,
            is_plain: !(has_jumps | grids.shape.is_curved | conditions.field.map)
                & grids.shift_values.is_empty(),
            is_over: false,
        };
        if route.skips_start {
            course.skip_row();
        }
        course
    }

    /// Leaves out the next row. The one inside row 0 wraps round, and is past the last.
    pub fn skip_row(&mut self) {
        self.next_row += self.way as u32;
    }

    pub fn is_outward(&self) -> bool {
        self.way > 0
    }

    /// Whether it may be given up in this row.
    pub fn is_optional(&self, row: u32) -> bool {
        (row as i32 - self.at_least_to_row as i32) * self.way > 0
    }

    /// A track in the current sector and row.
    pub fn position(&self, state: TrackState) -> Position {
        Position { state, sector: self.sector, row: self.row, delay: self.delay, is_timed: self.is_timed }
    }
}
