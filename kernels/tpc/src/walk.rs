//! Following a track from row to row with a Kalman filter.
//!
//! Every kernel that follows a track has the same loop: [`Walk::advance`] moves to the next row, the kernel
//! chooses a hit or none for [`Walk::prediction`], and [`Walk::record`] takes it in.

use isokern::prelude::*;

use crate::detector::{Conditions, RowPlane, TAN_HALF_SECTOR};
use crate::hits::Grids;
use crate::model::{Crossing, LocalField, Medium, at_least, at_most};
use crate::occupancy::{WIDE_CHI2, Widening};
use crate::position::Position;
use crate::search::{Match, Prediction};

/// The occupancy changes slowly along a track, and is looked up once in this many rows.
const ROWS_PER_WIDENING: u32 = 8;

/// Where a walk may go.
#[device]
#[derive(Clone, Copy)]
pub struct Route {
    pub outward: bool,
    /// Whether it enters neighbouring sectors, or ends at the boundary.
    pub leaves_sector: bool,
    /// It is not given up for want of hits before this row.
    pub at_least_to_row: u32,
    pub max_missed_rows: u32,
    /// Factor on the scattering angle.
    pub scattering: f32,
}

/// The best end of a walk so far.
#[device]
#[derive(Clone, Copy)]
pub struct End {
    /// The track at its last hit.
    pub position: Position,
    pub hits: u32,
    /// Those with a χ² over [`WIDE_CHI2`].
    pub wide_hits: u32,
    pub score: f32,
}

/// A track on its way through the rows.
#[device]
pub struct Walk {
    pub now: Position,
    pub best: End,
    /// The rows that it has moved to.
    pub steps: u32,
    pub route: Route,
    medium: Medium,
    widening: Widening,
    plane: RowPlane,
    crossing: Crossing,
    next_row: u32,
    hits: u32,
    wide_hits: u32,
    score: f32,
    missed: u32,
    misfits: u32,
}

#[device]
impl Walk {
    /// A walk whose first row is that of `start`.
    pub fn new(start: Position, route: Route, conditions: &Conditions) -> Walk {
        Walk {
            now: start,
            best: End { position: start, hits: 0, wide_hits: 0, score: 0.0 },
            steps: 0,
            route,
            medium: Medium::new(&start.state, &conditions.material, conditions.bend != 0.0, route.scattering),
            widening: Widening { scale: 1.0, crowding: 0.0 },
            plane: RowPlane { x: 0.0, over_x: 0.0, half_width: 0.0, pad_height: 0.0 },
            crossing: Crossing { path: 0.0, cos_phi: 1.0, dy_dx: 0.0, dz_dx: 0.0 },
            next_row: start.row,
            hits: 0,
            wide_hits: 0,
            score: 0.0,
            missed: 0,
            misfits: 0,
        }
    }

    /// Starts again from a place on its way, inward and with no hits.
    pub fn turn_inward(&mut self, start: Position, at_least_to_row: u32) {
        self.route = Route { outward: false, at_least_to_row, ..self.route };
        self.best = End { position: start, hits: 0, wide_hits: 0, score: 0.0 };
        (self.now, self.next_row) = (start, start.row);
        (self.hits, self.wide_hits, self.score, self.missed, self.misfits) = (0, 0, 0.0, 0, 0);
    }

    pub fn row(&self) -> usize {
        self.now.row as usize
    }

    /// What it would give if it ended here.
    pub fn end(&self) -> End {
        End { position: self.now, hits: self.hits, wide_hits: self.wide_hits, score: self.score }
    }

    /// Works out the material's effect again, for a track whose momentum is now better known.
    pub fn review_medium(&mut self, conditions: &Conditions) {
        self.medium =
            Medium::new(&self.now.state, &conditions.material, conditions.bend != 0.0, self.route.scattering);
    }

    /// Moves to the next row, and says whether it could. If not, the walk is over, and only `best` means anything.
    pub fn advance(&mut self, grids: &Grids, conditions: &Conditions) -> bool {
        let (row, cuts) = (self.next_row, &conditions.following);
        let step = if self.route.outward { 1 } else { -1 };
        let is_optional = (row as i32 - self.route.at_least_to_row as i32) * step > 0;
        if row as usize >= grids.planes.len() || is_optional & (self.missed >= self.route.max_missed_rows) {
            return false;
        }
        self.plane = grids.planes[row as usize];
        let mut goes_on = self.step_to_plane(conditions);
        if self.now.state.y.abs() > self.plane.x * TAN_HALF_SECTOR {
            goes_on &= if self.route.leaves_sector { self.enter_neighbour(conditions) } else { !is_optional };
        }
        if self.steps.is_multiple_of(ROWS_PER_WIDENING) {
            self.widening = grids.widening(&self.now);
        }
        (self.now.row, self.next_row, self.steps) = (row, row + step as u32, self.steps + 1);
        let (yy, zz) = (self.now.state.yy, self.now.state.zz);
        let most = if is_optional { cuts.max_uncertainty_cm * cuts.max_uncertainty_cm } else { f32::MAX };
        goes_on & (yy > 0.0) & (zz > 0.0) & (yy < most) & (zz < most)
    }

    fn enter_neighbour(&mut self, conditions: &Conditions) -> bool {
        let (toward_positive_y, limit) = (self.now.state.y > 0.0, conditions.following.max_sin_phi);
        let enters = self.now.state.enter_neighbour(toward_positive_y, conditions.bend, limit).is_some();
        self.now.sector = self.now.sector.neighbour(toward_positive_y);
        enters & self.step_to_plane(conditions)
    }

    /// A track that does not reach the plane is moved all the same, as a branch would cost more.
    fn step_to_plane(&mut self, conditions: &Conditions) -> bool {
        let (state, x, limit) = (&mut self.now.state, self.plane.x, conditions.following.max_sin_phi);
        let field = if conditions.field.map {
            LocalField::new(state, self.now.sector, &conditions.field, conditions.bend)
        } else {
            LocalField::uniform(conditions.bend)
        };
        let reaches = state.reaches(x, field.bend, limit);
        self.crossing = state.propagate(x, field.bend);
        if conditions.field.map {
            field.tilt(state, &self.crossing);
        }
        self.medium.apply(state, &self.crossing);
        reaches
    }

    /// What it expects in the current row.
    pub fn prediction(&self, conditions: &Conditions) -> Prediction {
        let (state, plane, crossing) = (&self.now.state, &self.plane, &self.crossing);
        let hit_variances = conditions.variances.of(state, crossing, plane, self.widening);
        Prediction {
            is_timed: self.now.is_timed,
            sector: self.now.sector,
            row: self.now.row,
            time_offset: self.now.time_offset,
            x: plane.x,
            y: state.y,
            z: state.z,
            dy_dx: crossing.dy_dx,
            dz_dx: crossing.dz_dx,
            track_variances: (state.yy, state.zz),
            hit_variances,
            weights: state.weights(hit_variances),
            over_pads: plane.half_width - state.y.abs() > conditions.following.edge_cm,
        }
    }

    /// The square of the track's way over the current row's pads, in cm².
    pub fn way_squared(&self) -> f32 {
        let (Crossing { dy_dx, dz_dx, .. }, height) = (self.crossing, self.plane.pad_height);
        height * height * dy_dx.mul_add(dy_dx, dz_dx.mul_add(dz_dx, 1.0))
    }

    /// Takes in the hit of the current row, or the lack of one.
    pub fn record(&mut self, prediction: &Prediction, found: &Match, conditions: &Conditions) {
        let cuts = &conditions.following;
        if found.is_hit() {
            self.update(prediction, found, conditions);
            self.missed = 0;
            self.hits += 1;
            self.wide_hits += (found.chi2 > WIDE_CHI2) as u32;
            self.score += at_least(found.chi2.mul_add(-0.5, cuts.hit_reward), 0.0);
            if self.score > self.best.score {
                self.best = self.end();
            }
        } else {
            // A long gap is one event, such as a dead chamber, and costs no more than a short one.
            let counts = prediction.over_pads & (self.missed < cuts.max_missed_rows);
            self.score -= if counts { cuts.miss_penalty } else { 0.0 };
            self.missed += prediction.over_pads as u32;
        }
    }

    /// Updates the track with a hit, given its own prediction, and returns the hit's χ².
    pub fn update(&mut self, prediction: &Prediction, found: &Match, conditions: &Conditions) -> f32 {
        let (state, mut variances, mut weights) =
            (&mut self.now.state, prediction.hit_variances, prediction.weights);
        if found.chi2 > conditions.variances.tail_chi2 {
            let widening = found.chi2 / conditions.variances.tail_chi2;
            variances = (variances.0 * widening, variances.1 * widening);
            weights = state.weights(variances);
        }
        self.now.sector = found.sector;
        let chi2 = state.update(found.y, found.z, variances, weights);
        // At the top of a turn the estimate may overshoot; the walk can still go back from there.
        let limit = conditions.following.max_sin_phi;
        state.s = at_most(at_least(state.s, -limit), limit);
        chi2
    }

    /// Notes whether a hit that is known to be the track's fitted well. If several in a run do not,
    /// the track has a kink, and the filter must forget some of what lies behind it.
    pub fn watch_for_kink(&mut self, found: &Match, conditions: &Conditions) {
        let fits = found.is_hit() & (found.chi2 < conditions.variances.tail_chi2);
        self.misfits = if fits { 0 } else { self.misfits + 1 };
        if self.misfits >= conditions.following.kink_hits {
            self.now.state.scale_covariance(conditions.following.turn_variance_factor);
            self.misfits = 0;
        }
    }
}
