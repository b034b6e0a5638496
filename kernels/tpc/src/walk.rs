//! Following a track from row to row with a Kalman filter.
//!
//! Every kernel that follows a track has the same loop: [`Walk::advance`] predicts the next row, the
//! kernel chooses a hit or none, and [`Walk::record`] takes it in.

use isokern::prelude::*;

use crate::Geometry;
use crate::detector::{Conditions, RowPlane, TAN_HALF_SECTOR};
use crate::hits::Grids;
use crate::model::{Crossing, LocalField, Medium};
use crate::occupancy::WIDE_CHI2;
use crate::position::Position;
use crate::search::{Match, Prediction};

const DRIFT_LENGTH: f32 = Geometry::DRIFT_LENGTH_CM;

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
    route: Route,
    medium: Medium,
    next_row: i32,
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
            route,
            medium: Medium::new(&start.state, &conditions.material, conditions.bend != 0.0, route.scattering),
            next_row: start.row as i32,
            hits: 0,
            wide_hits: 0,
            score: 0.0,
            missed: 0,
            misfits: 0,
        }
    }

    pub fn row(&self) -> usize {
        self.now.row as usize
    }

    /// Works out the material's effect again, for a track whose momentum is now better known.
    pub fn review_medium(&mut self, conditions: &Conditions) {
        self.medium =
            Medium::new(&self.now.state, &conditions.material, conditions.bend != 0.0, self.route.scattering);
    }

    /// Moves to the next row and predicts the hit there, unless the walk is over.
    pub fn advance(&mut self, grids: &Grids, conditions: &Conditions) -> Option<Prediction> {
        let (planes, cuts) = (grids.planes, &conditions.following);
        let row = self.next_row;
        let step = if self.route.outward { 1 } else { -1 };
        let optional = (row - self.route.at_least_to_row as i32) * step > 0;
        if row < 0 || row as usize >= planes.len() || (optional && self.missed >= self.route.max_missed_rows)
        {
            return None;
        }
        let plane = planes[row as usize];
        let mut crossing = self.step_to(plane.x, conditions)?;
        if self.now.state.y.abs() > plane.x * TAN_HALF_SECTOR {
            if self.route.leaves_sector {
                let toward_positive_y = self.now.state.y > 0.0;
                self.now.state.enter_neighbour(toward_positive_y, conditions.bend, cuts.max_sin_phi)?;
                self.now.sector = self.now.sector.neighbour(toward_positive_y);
                crossing = self.step_to(plane.x, conditions)?;
            } else if optional {
                return None;
            }
        }
        let state = &self.now.state;
        let max_variance = cuts.max_uncertainty_cm * cuts.max_uncertainty_cm;
        let is_known =
            state.yy > 0.0 && state.zz > 0.0 && (!optional || state.yy.max(state.zz) < max_variance);
        if !is_known {
            return None;
        }
        self.now.row = row as u32;
        self.next_row = row + step;
        Some(self.predict(&plane, &crossing, grids, conditions))
    }

    fn step_to(&mut self, x: f32, conditions: &Conditions) -> Option<Crossing> {
        let (state, max_sin_phi) = (&mut self.now.state, conditions.following.max_sin_phi);
        let field = conditions
            .field
            .map
            .then(|| LocalField::new(state, self.now.sector, &conditions.field, conditions.bend));
        let crossing = state.propagate(x, field.map_or(conditions.bend, |field| field.bend), max_sin_phi)?;
        if let Some(field) = field {
            field.tilt(state, &crossing);
        }
        self.medium.apply(&mut self.now.state, &crossing);
        Some(crossing)
    }

    fn predict(
        &self,
        plane: &RowPlane,
        crossing: &Crossing,
        grids: &Grids,
        conditions: &Conditions,
    ) -> Prediction {
        let (state, errors) = (&self.now.state, &conditions.errors);
        let diffusion =
            errors.diffusion_sqrt_cm * errors.diffusion_sqrt_cm * (DRIFT_LENGTH - state.z.abs()).max(0.0);
        let spread_y = errors.angular_y * plane.pad_height * crossing.dy_dx;
        let spread_z = errors.angular_z * plane.pad_height * crossing.dz_dx;
        let to_edge = plane.half_width - state.y.abs();
        let edge = if to_edge < errors.edge_width_cm { errors.edge_y_cm * errors.edge_y_cm } else { 0.0 };
        let (scale, crowding) = grids.widening(&self.now);
        let (crowding, floor_y, floor_z) = (crowding * plane.over_x, errors.floor_y_cm, errors.floor_z_cm);
        let common = diffusion + crowding * crowding;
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
            track_yy: state.yy,
            track_zz: state.zz,
            hit_yy: scale * (floor_y * floor_y + common + spread_y * spread_y + edge),
            hit_zz: scale * (floor_z * floor_z + common + spread_z * spread_z),
            over_pads: to_edge > conditions.following.edge_cm,
        }
    }

    /// Takes in the hit of the current row, or the lack of one.
    pub fn record(&mut self, prediction: &Prediction, found: Option<Match>, conditions: &Conditions) {
        let cuts = &conditions.following;
        if let Some(found) = found {
            self.update(prediction, &found, conditions);
            self.missed = 0;
            self.hits += 1;
            self.wide_hits += (found.chi2 > WIDE_CHI2) as u32;
            self.score += (cuts.hit_reward - 0.5 * found.chi2).max(0.0);
            if self.score > self.best.score {
                self.best =
                    End { position: self.now, hits: self.hits, wide_hits: self.wide_hits, score: self.score };
            }
        } else if prediction.over_pads {
            // A long gap is one event, such as a dead chamber, and costs no more than a short one.
            if self.missed < cuts.max_missed_rows {
                self.score -= cuts.miss_penalty;
            }
            self.missed += 1;
        }
    }

    /// Updates the track with a hit, and returns its χ².
    pub fn update(&mut self, prediction: &Prediction, found: &Match, conditions: &Conditions) -> f32 {
        let tail = conditions.errors.tail_chi2;
        let widening = if found.chi2 > tail { found.chi2 / tail } else { 1.0 };
        self.now.sector = found.sector;
        let (dy, dz) = (found.y - self.now.state.y, found.z - self.now.state.z);
        let chi2 = self.now.state.update(dy, dz, prediction.hit_yy * widening, prediction.hit_zz * widening);
        // At the top of a turn the estimate may overshoot; the walk can still go back from there.
        let limit = conditions.following.max_sin_phi;
        self.now.state.s = self.now.state.s.max(-limit).min(limit);
        chi2
    }

    /// Notes whether a hit that is known to be the track's fitted well. If several in a run do not,
    /// the track has a kink, and the filter must forget some of what lies behind it.
    pub fn watch_for_kink(&mut self, found: Option<Match>, conditions: &Conditions) {
        let fits = matches!(found, Some(found) if found.chi2 < conditions.errors.tail_chi2);
        self.misfits = if fits { 0 } else { self.misfits + 1 };
        if self.misfits >= conditions.following.kink_hits {
            self.now.state.scale_covariance(conditions.following.turn_variance_factor);
            self.misfits = 0;
        }
    }
}
