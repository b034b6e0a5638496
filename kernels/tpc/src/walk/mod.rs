//! Following tracks from row to row with a Kalman filter.
//!
//! Every kernel that follows tracks tells [`follow`] how a walk starts, what it loads for a row, how it chooses the hit there,
//! and what happens at its end. A thread has a walk under way in each of its lanes, so one on a GPU and eight on the
//! CPU, where their arithmetic is vector code. No walk sees another, so the results do not depend on that.

mod convoy;
mod course;
mod filter;
mod schedule;
mod trail;

use isokern::prelude::*;

use self::convoy::Convoy;
use self::course::Course;
pub use self::course::{Manner, Route, Start};
pub use self::filter::Tally;
use self::filter::{Choice, Rules};
pub use self::schedule::{Schedule, ScheduleArgs, key_for};
pub use self::trail::Trail;
use crate::detector::{Conditions, Shape};
use crate::hits::{Grids, Hit};
use crate::model::TrackState;
use crate::position::Position;
use crate::search::{Match, Prediction};
use crate::settings::FollowSettings;

/// That of each kernel that follows tracks. With more registers, a third fewer warps would run at once.
pub const BLOCK: BlockSize = BlockSize::preferred(32).at_most_registers(168);

/// That of one whose walks are short or few. It gains more from further warps than it loses by fewer registers.
pub const LIGHT_BLOCK: BlockSize = BLOCK.at_most_registers(128);

/// How all of a kernel's walks go, and through what.
#[device]
pub struct Terrain<'a> {
    pub manner: Manner,
    pub grids: &'a Grids<'a>,
    pub conditions: &'a Conditions,
}

/// The best end of a walk.
#[derive(Clone, Copy, Data)]
pub struct End {
    /// The track at its last hit, or at its start if it has none.
    pub position: Position,
    pub tally: Tally,
    /// The rows that the walk has moved to, also beyond there.
    pub steps: u32,
    pub is_outward: bool,
}

/// A walk that has arrived at a row.
#[device]
pub struct Step<'a> {
    pub prediction: Prediction,
    /// If its route searches, a run of its sector's hits that includes all that may fit.
    pub window: (u32, u32),
    /// Set this if the track is known to have a hit here. Several in a run that fit badly show a kink.
    pub expects_hit: bool,
    course: &'a mut Course,
    convoy: &'a Convoy,
    lane: usize,
}

#[device]
fn end_of(convoy: &Convoy, lane: usize, course: &Course) -> End {
    let best = convoy.best(lane);
    let position = Position { sector: best.sector, row: best.row, ..course.position(best.state) };
    End { position, tally: best.tally, steps: course.steps, is_outward: course.is_outward() }
}

#[device]
impl Step<'_> {
    pub fn row(&self) -> usize {
        self.course.row as usize
    }

    pub fn is_outward(&self) -> bool {
        self.course.is_outward()
    }

    /// The `allowed` hit that fits best, on the track's side of the central electrode or, failing that and near
    /// or past the electrode, on the other. A track that does not know its time does not know where that is.
    pub fn search(&self, grids: &Grids, cuts: &FollowSettings, allowed: impl Fn(&Hit) -> bool) -> Match {
        let (at, max_chi2) = (&self.prediction, cuts.max_chi2);
        let found = at.best_in(grids, at.sector, self.window, max_chi2, |hit| allowed(hit));
        if !found.is_hit() & self.course.is_timed & (at.z * at.sector.side() < cuts.electrode_cm) {
            let other = at.sector.opposite();
            let mut at = at.facing(grids, other);
            if self.course.has_jumps {
                at = at.widened(grids.jump_between(at.sector, other));
            }
            return at.best_in(grids, other, at.window(grids, other, max_chi2), max_chi2, |hit| allowed(hit));
        }
        found
    }

    /// In y and z.
    pub fn hit_variances(&self) -> (f32, f32) {
        self.convoy.hit_variances(self.lane)
    }

    pub fn state(&self) -> TrackState {
        self.convoy.state(self.lane)
    }

    /// Whether a jump or silent rows have left the track so uncertain that the nearest hit may well be another's.
    pub fn is_adrift(&self, cuts: &FollowSettings) -> bool {
        (self.course.has_jumps | (self.course.silent_rows > 0))
            & (self.state().yy + self.state().zz > cuts.adrift_cm * cuts.adrift_cm)
    }

    /// Whether the walk has passed the row that it had to reach.
    pub fn is_beyond(&self) -> bool {
        self.course.is_optional(self.course.row)
    }

    /// Where the walk would end if it found no more hits.
    pub fn best(&self) -> End {
        end_of(self.convoy, self.lane, self.course)
    }

    /// The square of the track's way over this row's pads, in cm².
    pub fn way_squared(&self, shape: &Shape) -> f32 {
        let (Prediction { x, y, dy_dx, dz_dx, .. }, row) = (self.prediction, self.convoy.plane(self.lane));
        let height = if shape.is_curved {
            row.pad_height / (dy_dx.mul_add(y, x) * row.over_x)
        } else {
            row.pad_height
        };
        height * height * dy_dx.mul_add(dy_dx, dz_dx.mul_add(dz_dx, 1.0))
    }

    /// Leaves out the next row.
    pub fn skip_row(&mut self) {
        self.course.skip_row();
    }

    /// Makes this row the last.
    pub fn stop(&mut self) {
        self.course.is_over = true;
    }
}

/// What one lane is doing. `Own` is what its kernel keeps about the item.
#[derive(Clone, Copy, Data)]
struct Walker<Own> {
    own: Own,
    course: Course,
    window: (u32, u32),
    has_item: bool,
}

/// Walks for each of a thread's items.
///
/// `start` may pass an item over. `fetch` is told the row that a walk is about to move to, so that what it loads has come
/// by then. `choose` gives the hit of that row, or none. `finish` may start a further walk for the item.
#[device]
pub fn follow<Own: Data>(
    mut items: impl Iterator<Item = usize>,
    Terrain { manner, grids, conditions }: Terrain,
    start: impl Fn(usize) -> Option<(Own, Start)>,
    fetch: impl Fn(&mut Own, usize),
    choose: impl Fn(&mut Own, &mut Step) -> Match,
    finish: impl Fn(&mut Own, &End) -> Option<Start>,
) {
    let Some((own, first)) = next_item(&mut items, &start) else { return };
    let (mut convoy, rules) = (Convoy::new(&first, manner, grids, conditions), Rules::new(conditions));
    let mut walkers = Lanes::splat(Walker {
        own,
        course: Course::new(&first, manner, grids, conditions),
        window: (0, 0),
        has_item: false,
    });
    walkers.get_mut(0).has_item = true;
    for lane in 1..lanes() {
        if let Some((own, first)) = next_item(&mut items, &start) {
            walkers.set(
                lane,
                Walker {
                    own,
                    course: convoy.begin(lane, &first, grids, conditions),
                    window: (0, 0),
                    has_item: true,
                },
            );
        }
    }
    loop {
        let mut is_busy = false;
        for lane in 0..lanes() {
            let Walker { own, course, has_item, .. } = walkers.get_mut(lane);
            while is_at_work(*has_item) && !convoy.goes_on(lane, course, grids) {
                let mut next = finish(own, &end_of(&convoy, lane, course));
                if next.is_none()
                    && let Some((item, first)) = next_item(&mut items, &start)
                {
                    (*own, next) = (item, Some(first));
                }
                match next {
                    Some(next) => *course = convoy.begin(lane, &next, grids, conditions),
                    None if lanes() == 1 => return,
                    None => *has_item = false,
                }
            }
            if is_at_work(*has_item) {
                convoy.prepare(lane, course, grids, conditions);
                fetch(own, course.row as usize);
                is_busy = true;
            }
        }
        if !is_busy {
            return;
        }
        convoy.advance(&rules);
        // This loop has no branch that is hard to foresee, so on a CPU the lanes' waits for memory overlap.
        for lane in 0..lanes() {
            let Walker { course, window, has_item, .. } = walkers.get_mut(lane);
            course.is_over = !(is_at_work(*has_item) && convoy.arrive(lane, course, grids, conditions));
            if !course.is_over & manner.searches {
                *window = convoy.window(lane, course, grids, conditions.following.max_chi2);
                prefetch(grids.hits, window.0 as usize);
                prefetch(grids.hits, window.0 as usize + 3);
            }
        }
        for lane in 0..lanes() {
            let Walker { own, course, window, .. } = walkers.get_mut(lane);
            let (mut found, mut is_expected) = (Match::none(course.sector), false);
            if !course.is_over {
                let (prediction, window) = (convoy.prediction(lane, course), *window);
                let mut step = Step { prediction, window, expects_hit: false, course, convoy: &convoy, lane };
                found = choose(own, &mut step);
                is_expected = step.expects_hit;
                if found.is_hit() {
                    if course.has_jumps & !found.sector.shares_side_with(course.sector) {
                        convoy.jump(lane, grids.jump_between(course.sector, found.sector));
                    }
                    (course.sector, course.silent_rows) = (found.sector, 0);
                } else if manner.bridges() {
                    course.silent_rows += convoy.meets_silence(lane, course, grids) as u32;
                }
            }
            let (row, trims) = (course.row, manner.searches as u32);
            convoy.choose(lane, Choice { found, row, is_expected: is_expected as u32, trims });
        }
        convoy.record(&rules);
    }
}

/// A thread of one lane ends with its last item. Saying so spares a GPU four branches at each row.
#[device]
fn is_at_work(has_item: bool) -> bool {
    lanes() == 1 || has_item
}

#[device]
#[allow(clippy::while_let_on_iterator)]
fn next_item<T>(items: &mut impl Iterator<Item = usize>, start: &impl Fn(usize) -> Option<T>) -> Option<T> {
    while let Some(item) = items.next() {
        if let Some(started) = start(item) {
            return Some(started);
        }
    }
    None
}
