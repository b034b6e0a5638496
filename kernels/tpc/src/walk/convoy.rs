//! The filters of one thread's walks, one in each lane.

use isokern::prelude::*;

use super::course::{Course, Manner, Start};
use super::filter::{Choice, Filter, Mark, Rules, Surroundings};
use crate::calibration::response::Shift;
use crate::detector::{Conditions, RowPlane};
use crate::hits::{Grids, RowGrid};
use crate::jumps::Jump;
use crate::model::{LocalField, Medium, TrackState};
use crate::occupancy::Widening;
use crate::search::{Match, Prediction};

/// The occupancy changes slowly along a track, and is looked up once in this many rows.
const ROWS_PER_WIDENING: u32 = 8;
/// Likewise for the gas's effect on a seed.
const ROWS_PER_MEDIUM: u32 = 16;

#[device]
pub struct Convoy {
    manner: Manner,
    filters: Columns<Filter>,
    planes: Columns<RowPlane>,
    fields: Columns<LocalField>,
    media: Columns<Medium>,
    widenings: Columns<Widening>,
    choices: Columns<Choice>,
    /// What the calibration does where a walk has arrived.
    shifts: Lanes<Shift>,
    /// The grid of the row that a search is moving to. It is loaded before the move, which hides the wait.
    rows: Lanes<RowGrid>,
}

#[device]
fn medium(state: &TrackState, course: &Course, conditions: &Conditions) -> Medium {
    Medium::new(state, &conditions.material, conditions.bend != 0.0, course.scattering, course.hypothesis)
}

#[device]
impl Convoy {
    /// With the same walk in every lane, so that an idle one has sound numbers to work on.
    pub fn new(start: &Start, manner: Manner, grids: &Grids, conditions: &Conditions) -> Convoy {
        let (found, row) = (Match::none(start.position.sector), start.position.row);
        Convoy {
            manner,
            filters: Columns::splat(Filter::new(&start.position)),
            planes: Columns::splat(grids.planes[row as usize]),
            fields: Columns::splat(LocalField::uniform(conditions.bend)),
            media: Columns::splat(medium(
                &start.position.state,
                &Course::new(start, manner, grids, conditions),
                conditions,
            )),
            widenings: Columns::splat(Widening { scale: 1.0, crowding: 0.0 }),
            choices: Columns::splat(Choice { found, row: 0, is_expected: 0, trims: 1 }),
            shifts: Lanes::splat(Shift::NONE),
            rows: Lanes::splat(RowGrid::empty(0, 0)),
        }
    }

    pub fn begin(&mut self, lane: usize, start: &Start, grids: &Grids, conditions: &Conditions) -> Course {
        let course = Course::new(start, self.manner, grids, conditions);
        self.filters.set(lane, Filter::new(&start.position));
        self.media.set(lane, medium(&start.position.state, &course, conditions));
        course
    }

    pub fn best(&self, lane: usize) -> Mark {
        self.filters.get(lane).best
    }

    pub fn plane(&self, lane: usize) -> RowPlane {
        self.planes.get(lane)
    }

    /// Whether a walk has a next row to go to.
    pub fn goes_on(&self, lane: usize, course: &Course, grids: &Grids) -> bool {
        let gives_up = course.is_optional(course.next_row)
            & (self.filters.get(lane).missed >= course.max_missed_rows + course.silent_rows);
        !(course.is_over | gives_up) & ((course.next_row as usize) < grids.planes.len())
    }

    /// Looks up what a walk meets on the way to its next row.
    pub fn prepare(&mut self, lane: usize, course: &mut Course, grids: &Grids, conditions: &Conditions) {
        let row_before = course.row;
        course.row = course.next_row;
        course.skip_row();
        let plane = grids.planes[course.row as usize];
        self.planes.set(lane, plane);
        if self.manner.searches {
            let row = grids.row(course.sector, course.row as usize);
            self.rows.set(lane, row);
            let Filter { state, arrival, .. } = self.filters.get(lane);
            let z = arrival.dz_dx.mul_add(plane.x - state.x, state.z);
            prefetch(grids.bins, row.bin(z + course.sector.z_shift(course.delay)));
        }
        if !course.is_plain {
            self.aim(lane, plane, course, grids, conditions.bend);
            if course.has_jumps && grids.has_gap_between(row_before, course.row) {
                self.jump(lane, grids.jump(course.sector));
            }
            self.look_up_field(lane, course, conditions);
        }
        if course.steps.is_multiple_of(ROWS_PER_WIDENING) {
            self.widenings.set(lane, grids.widening(&course.position(self.filters.get(lane).state)));
        }
        if self.manner.is_seed & course.is_outward() & (course.steps % ROWS_PER_MEDIUM == ROWS_PER_MEDIUM / 4)
        {
            self.media.set(lane, medium(&self.filters.get(lane).state, course, conditions));
        }
        course.steps += 1;
    }

    /// Sends a walk to where the electrons that reach a row come from.
    fn aim(&mut self, lane: usize, mut plane: RowPlane, course: &Course, grids: &Grids, bend: f32) {
        if !grids.shift_values.is_empty() {
            let state = self.filters.get(lane).state;
            let shift = grids.shifts().at(course.sector, course.row, state.y, state.z);
            plane.x -= shift.x;
            plane.half_width -= state.y.signum() * shift.y;
        }
        if grids.shape.is_curved {
            plane.x = self.filters.get(lane).state.x_at_radius(plane.x, bend);
        }
        self.planes.set(lane, plane);
    }

    pub fn jump(&mut self, lane: usize, jump: Jump) {
        let mut filter = self.filters.get(lane);
        filter.jump(jump);
        self.filters.set(lane, filter);
    }

    fn look_up_shift(&mut self, lane: usize, course: &Course, grids: &Grids) -> Shift {
        if grids.shift_values.is_empty() {
            return Shift::NONE;
        }
        let state = self.filters.get(lane).state;
        let shift = grids.shifts().at(course.sector, course.row, state.y, state.z);
        self.shifts.set(lane, shift);
        shift
    }

    fn look_up_field(&mut self, lane: usize, course: &Course, conditions: &Conditions) {
        if conditions.field.map {
            let state = self.filters.get(lane).state;
            let angle = course.sector.angle() + conditions.shape.first_edge;
            self.fields.set(lane, LocalField::new(&state, angle, &conditions.field, conditions.bend));
        }
    }

    /// Moves every lane to its row.
    pub fn advance(&mut self, rules: &Rules) {
        for lane in 0..lanes() {
            self.advance_one(lane, rules);
        }
    }

    fn advance_one(&mut self, lane: usize, rules: &Rules) {
        let (mut filter, plane, field) =
            (self.filters.get(lane), self.planes.get(lane), self.fields.get(lane));
        let around =
            Surroundings { plane, field, medium: self.media.get(lane), widening: self.widenings.get(lane) };
        filter.advance(&around, rules);
        self.filters.set(lane, filter);
    }

    /// Takes a walk that has left its sector into the next, and says whether it is in a state to look for a hit.
    pub fn arrive(
        &mut self,
        lane: usize,
        course: &mut Course,
        grids: &Grids,
        conditions: &Conditions,
    ) -> bool {
        let Filter { state, arrival, .. } = self.filters.get(lane);
        let mut goes_on = arrival.reaches != 0;
        if !course.is_plain | (state.y.abs() > state.x * grids.shape.tan_half) {
            goes_on &= self.find_pads(lane, course, grids, conditions);
        }
        let (state, most_cm) = (self.filters.get(lane).state, conditions.following.max_uncertainty_cm);
        let is_known = (state.yy < most_cm * most_cm) & (state.zz < most_cm * most_cm);
        goes_on & (!course.is_optional(course.row) | is_known)
    }

    /// The rest of an arrival that may not be over the flat row of its own sector. Says whether the walk goes on.
    fn find_pads(
        &mut self,
        lane: usize,
        course: &mut Course,
        grids: &Grids,
        conditions: &Conditions,
    ) -> bool {
        let (state, shift) = (self.filters.get(lane).state, self.look_up_shift(lane, course, grids));
        let mut goes_on = true;
        if (state.y + shift.y).abs() > (state.x + shift.x) * grids.shape.tan_half {
            goes_on = if self.manner.is_seed {
                !course.is_optional(course.row)
            } else {
                self.enter_neighbour(lane, course, grids, conditions)
            };
        }
        if grids.shape.is_curved {
            let mut filter = self.filters.get(lane);
            filter.meet_cylinder(&self.planes.get(lane), self.widenings.get(lane), &conditions.variances);
            self.filters.set(lane, filter);
        }
        goes_on
    }

    fn enter_neighbour(
        &mut self,
        lane: usize,
        course: &mut Course,
        grids: &Grids,
        conditions: &Conditions,
    ) -> bool {
        let (mut filter, limit) = (self.filters.get(lane), conditions.following.max_sin_phi);
        let toward_positive_y = filter.state.y > 0.0;
        let (sin, cos) = grids.shape.opening;
        let turn = (if toward_positive_y { sin } else { -sin }, cos);
        let enters = filter.state.enter_neighbour(turn, conditions.bend, limit).is_some();
        let neighbour = course.sector.neighbour(toward_positive_y);
        if course.has_jumps {
            filter.jump(grids.jump_between(course.sector, neighbour));
        }
        course.sector = neighbour;
        self.rows.set(lane, grids.row(course.sector, course.row as usize));
        self.filters.set(lane, filter);
        self.aim(lane, grids.planes[course.row as usize], course, grids, conditions.bend);
        self.look_up_field(lane, course, conditions);
        self.advance_one(lane, &Rules::new(conditions));
        self.look_up_shift(lane, course, grids);
        enters & (self.filters.get(lane).arrival.reaches != 0)
    }

    pub fn prediction(&self, lane: usize, course: &Course) -> Prediction {
        let Filter { state, arrival, .. } = self.filters.get(lane);
        Prediction {
            sector: course.sector,
            row: course.row,
            delay: course.delay,
            x: state.x,
            y: state.y,
            z: state.z,
            shift: self.shifts.get(lane),
            dy_dx: arrival.dy_dx,
            dz_dx: arrival.dz_dx,
            weights: arrival.weights,
            residual_zz: arrival.residual_zz,
        }
    }

    pub fn state(&self, lane: usize) -> TrackState {
        self.filters.get(lane).state
    }

    pub fn hit_variances(&self, lane: usize) -> (f32, f32) {
        self.filters.get(lane).arrival.hit_variances
    }

    /// Whether a walk is in the chamber, but over pads that may have recorded nothing.
    pub fn meets_silence(&self, lane: usize, course: &Course, grids: &Grids) -> bool {
        let state = self.filters.get(lane).state;
        let height = if course.is_timed { course.sector.side() * state.z } else { 0.0 };
        let sector = if height < 0.0 { course.sector.opposite() } else { course.sector };
        // Its own row's grid is at hand, which spares a wait for memory.
        let hits =
            if height < 0.0 { grids.row(sector, course.row as usize).hits } else { self.rows.get(lane).hits };
        height.abs() < grids.shape.drift_cm
            && (hits == 0 || grids.is_dead(sector, course.row as usize, state.y + self.shifts.get(lane).y))
    }

    /// A run of hits that includes all that may fit a walk that searches.
    pub fn window(&self, lane: usize, course: &Course, grids: &Grids, max_chi2: f32) -> (u32, u32) {
        self.prediction(lane, course).window_in(grids, &self.rows.get(lane), course.sector, max_chi2)
    }

    pub fn choose(&mut self, lane: usize, choice: Choice) {
        self.choices.set(lane, choice);
    }

    /// Takes in every lane's choice.
    pub fn record(&mut self, rules: &Rules) {
        let choices = &self.choices;
        self.filters.update(|lane, mut filter| {
            filter.record(&choices.get(lane), rules);
            filter
        });
    }
}
