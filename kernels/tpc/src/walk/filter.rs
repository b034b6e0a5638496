//! The arithmetic of a walk. It reads no memory, and all its fields have 32 bits, so that it becomes vector code.

use isokern::prelude::*;

use crate::detector::{Conditions, RowPlane, Sector};
use crate::jumps::Jump;
use crate::model::{LocalField, Medium, TrackState, Variances, at_least, at_most};
use crate::occupancy::{WIDE_CHI2, Widening};
use crate::position::Position;
use crate::search::Match;

/// What a walk has gathered.
#[derive(Clone, Copy, Data)]
pub struct Tally {
    pub hits: u32,
    /// Those with a χ² over [`WIDE_CHI2`].
    pub wide_hits: u32,
    pub score: f32,
    pub chi2: f32,
}

/// A track at a hit, and what it had gathered up to there.
#[derive(Clone, Copy, Data)]
pub struct Mark {
    pub state: TrackState,
    pub sector: Sector,
    pub row: u32,
    pub tally: Tally,
}

/// What a track meets on its way to a row.
#[device]
#[derive(Clone, Copy)]
pub struct Surroundings {
    pub plane: RowPlane,
    pub field: LocalField,
    pub medium: Medium,
    pub widening: Widening,
}

/// How a track arrived at a row. Pairs are in y and z.
#[derive(Clone, Copy, Data)]
pub struct Arrival {
    /// Zero if it turned back before.
    pub reaches: u32,
    /// Zero if it need not leave a hit here.
    over_pads: u32,
    pub dy_dx: f32,
    pub dz_dx: f32,
    pub hit_variances: (f32, f32),
    /// One over the variances of the hit's residuals.
    pub weights: (f32, f32),
    pub residual_zz: f32,
}

/// What a kernel made of a row.
#[derive(Clone, Copy, Data)]
pub struct Choice {
    pub found: Match,
    pub row: u32,
    /// One if the track is known to have a hit here, and otherwise zero.
    pub is_expected: u32,
    /// Zero if the walk ends at its last hit, whatever the score.
    pub trims: u32,
}

#[derive(Clone, Copy, Data)]
pub struct Filter {
    pub state: TrackState,
    pub arrival: Arrival,
    /// The best end so far.
    pub best: Mark,
    tally: Tally,
    /// The rows in a run without a hit, and the expected hits in a run that fitted badly.
    pub missed: u32,
    misfits: u32,
}

#[device]
impl Filter {
    pub fn new(&Position { state, sector, row, .. }: &Position) -> Filter {
        let (tally, pair) = (Tally { hits: 0, wide_hits: 0, score: 0.0, chi2: 0.0 }, (0.0, 0.0));
        let arrival = Arrival {
            reaches: 0,
            over_pads: 0,
            dy_dx: 0.0,
            dz_dx: 0.0,
            hit_variances: pair,
            weights: pair,
            residual_zz: 0.0,
        };
        Filter { state, arrival, best: Mark { state, sector, row, tally }, tally, missed: 0, misfits: 0 }
    }

    /// Moves to a row. A track that does not reach it is moved all the same, and then only `best` means anything.
    pub fn advance(&mut self, around: &Surroundings, rules: &Rules) {
        let (state, plane) = (&mut self.state, &around.plane);
        let reaches = state.reaches(plane.x, around.field.bend, rules.max_sin_phi);
        let crossing = state.propagate(plane.x, around.field.bend);
        if rules.has_field_map {
            around.field.tilt(state, &crossing);
        }
        around.medium.apply(state, &crossing);
        let hit_variances =
            rules.variances.of(state, (crossing.dy_dx, crossing.dz_dx), plane, around.widening);
        self.arrival = Arrival {
            reaches: (reaches & (state.yy > 0.0) & (state.zz > 0.0)) as u32,
            over_pads: (plane.half_width - state.y.abs() > rules.edge_cm) as u32,
            dy_dx: crossing.dy_dx,
            dz_dx: crossing.dz_dx,
            hit_variances,
            weights: state.weights(hit_variances),
            residual_zz: state.zz + hit_variances.1,
        };
    }

    /// Corrects an arrival for a row that is curved.
    pub fn meet_cylinder(&mut self, row: &RowPlane, widening: Widening, variances: &Variances) {
        let (state, arrival) = (&self.state, &mut self.arrival);
        arrival.hit_variances = variances.on_cylinder(state, (arrival.dy_dx, arrival.dz_dx), row, widening);
        arrival.weights = state.weights(arrival.hit_variances);
        arrival.residual_zz = state.zz + arrival.hit_variances.1;
    }

    /// Lets the track's place, but not its direction, change by an unknown amount.
    pub fn jump(&mut self, jump: Jump) {
        self.state.yy += jump.yy;
        self.state.zz += jump.zz;
        self.arrival.weights = self.state.weights(self.arrival.hit_variances);
    }

    /// Takes in the hit of the current row, or the lack of one.
    pub fn record(&mut self, choice: &Choice, rules: &Rules) {
        let (found, tally) = (&choice.found, &mut self.tally);
        if found.is_hit() {
            let (mut variances, mut weights) = (self.arrival.hit_variances, self.arrival.weights);
            if found.chi2 > rules.variances.tail_chi2 {
                let widening = found.chi2 * rules.over_tail_chi2;
                variances = (variances.0 * widening, variances.1 * widening);
                weights = self.state.weights(variances);
            }
            tally.chi2 += self.state.update(found.y, found.z, variances, weights);
            // At the top of a turn the estimate may overshoot; the walk can still go back from there.
            self.state.s = at_most(at_least(self.state.s, -rules.max_sin_phi), rules.max_sin_phi);
            self.missed = 0;
            tally.hits += 1;
            tally.wide_hits += (found.chi2 > WIDE_CHI2) as u32;
            tally.score += at_least(found.chi2.mul_add(-0.5, rules.hit_reward), 0.0);
            if (tally.score > self.best.tally.score) | (choice.trims == 0) {
                self.best = Mark { state: self.state, sector: found.sector, row: choice.row, tally: *tally };
            }
        } else {
            // A long gap is one event, such as a dead chamber, and costs no more than a short one.
            let counts = (self.arrival.over_pads != 0) & (self.missed < rules.max_missed_rows);
            tally.score -= if counts { rules.miss_penalty } else { 0.0 };
            self.missed += self.arrival.over_pads;
        }
        self.watch_for_kink(choice, rules);
    }

    /// If several of a track's hits in a run fit badly, it has a kink, and must forget some of what lies behind it.
    fn watch_for_kink(&mut self, Choice { found, is_expected, .. }: &Choice, rules: &Rules) {
        let fits = found.is_hit() & (found.chi2 < rules.variances.tail_chi2);
        self.misfits = if (*is_expected != 0) & fits { 0 } else { self.misfits + is_expected };
        if (*is_expected != 0) & (self.misfits >= rules.kink_hits) {
            self.state.scale_covariance(rules.kink_variance_factor);
            self.misfits = 0;
        }
    }
}

/// The settings that a [`Filter`] needs. They are copied, as a load from a parameter would keep it from becoming
/// vector code.
#[device]
pub struct Rules {
    variances: Variances,
    has_field_map: bool,
    edge_cm: f32,
    over_tail_chi2: f32,
    max_sin_phi: f32,
    hit_reward: f32,
    miss_penalty: f32,
    max_missed_rows: u32,
    kink_hits: u32,
    kink_variance_factor: f32,
}

#[device]
impl Rules {
    pub fn new(conditions: &Conditions) -> Rules {
        let (cuts, variances) = (&conditions.following, conditions.variances);
        Rules {
            variances,
            has_field_map: conditions.field.map,
            edge_cm: cuts.edge_cm,
            over_tail_chi2: 1.0 / variances.tail_chi2,
            max_sin_phi: cuts.max_sin_phi,
            hit_reward: cuts.hit_reward,
            miss_penalty: cuts.miss_penalty,
            max_missed_rows: cuts.max_missed_rows,
            kink_hits: cuts.kink_hits,
            kink_variance_factor: cuts.turn_variance_factor,
        }
    }
}
