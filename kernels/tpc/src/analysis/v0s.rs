//! V0 candidates: two tracks of opposite charge that meet away from the beam line, and together point back to it.

use isokern::maths::double;
use rayon::prelude::*;

use super::Analysis;
use super::chamber::Body;
use super::flight::{D, Flight, PHI, Q, T, Z};
use crate::least_squares::Equations;
use crate::model::{PION_GEV, PROTON_GEV};

/// Two helices are not fitted if they miss each other by more than this, in cm.
const MAX_GAP_CM: f64 = 5.0;
/// A fit moves the vertex by about this much at most, in cm, which holds it where the tracks are parallel.
const MAX_MOVE_CM: f64 = 10.0;
const ROUNDS: usize = 3;

/// A neutral particle's decay into two charged ones.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct V0 {
    /// The places of the positive and the negative daughter among the event's tracks.
    pub tracks: [u32; 2],
    /// Where it decays, in the global frame and in cm.
    pub position: [f32; 3],
    /// In µs, on the clock of its tracks.
    pub time: f64,
    /// In GeV.
    pub momentum: [f32; 3],
    /// Of the daughters' meeting, with one degree of freedom.
    pub chi2: f32,
    /// The distance of its line from the beam line, and its z there, in cm.
    pub closest_approach: [f32; 2],
    /// Its mass if both daughters are pions.
    pub k_short_gev: Option<f32>,
    /// If the positive one is a proton.
    pub lambda_gev: Option<f32>,
    /// If the negative one is an antiproton.
    pub anti_lambda_gev: Option<f32>,
}

struct Daughter<'a> {
    track: usize,
    flight: &'a Flight,
    centre: [f64; 2],
    radius: f64,
    delay: f64,
}

/// Two tracks that have been made to meet.
struct Meeting {
    position: [f64; 3],
    momenta: [[f64; 3]; 2],
    chi2: f64,
}

fn square<const N: usize>(vector: [f64; N]) -> f64 {
    vector.iter().map(|it| it * it).sum()
}

impl Meeting {
    fn momentum(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.momenta[0][axis] + self.momenta[1][axis])
    }

    fn mass(&self, masses: [f64; 2]) -> f64 {
        let energy: f64 = (0..2).map(|i| (masses[i] * masses[i] + square(self.momenta[i])).sqrt()).sum();
        (energy * energy - square(self.momentum())).sqrt()
    }
}

/// Where two circles cross or, if they nearly touch, the place between them.
fn crossings(a: &Daughter, b: &Daughter) -> impl Iterator<Item = [f64; 2]> {
    let apart = [0, 1].map(|axis| b.centre[axis] - a.centre[axis]);
    let distance = square(apart).sqrt();
    let along = 0.5 * (distance + (a.radius - b.radius) * (a.radius + b.radius) / distance);
    let across = ((a.radius - along) * (a.radius + along)).max(0.0).sqrt();
    let count =
        if across > 0.0 { 2 } else { usize::from((distance - a.radius - b.radius).abs() < MAX_GAP_CM) };
    let ([x, y], [cos, sin]) = (a.centre, apart.map(|it| it / distance));
    [across, -across]
        .into_iter()
        .take(count)
        .map(move |it| [x + along * cos - it * sin, y + along * sin + it * cos])
}

impl Analysis {
    /// In the order of their tracks, of which one may be in several. There are none without a field.
    pub fn v0s(&self) -> Vec<V0> {
        let all = self.newborn().filter_map(|(track, flight)| self.daughter(track, flight));
        let (positive, mut negative): (Vec<_>, Vec<_>) = all.partition(|it| it.flight.q > 0.0);
        negative.sort_by(|a, b| a.delay.total_cmp(&b.delay));
        let reach = 0.5 * f64::from(self.chamber.geometry.drift_length_cm());
        let partners = |own: &Daughter| {
            let first = negative.partition_point(|it| it.delay < own.delay - reach);
            let near = negative[first..].iter().take_while(|it| it.delay < own.delay + reach);
            let best = |other| {
                let found = crossings(own, other).filter_map(|point| self.v0_at(point, [own, other]));
                found.min_by(|a, b| a.chi2.total_cmp(&b.chi2))
            };
            Vec::from_iter(near.filter_map(best))
        };
        let mut v0s: Vec<_> = positive.par_iter().flat_map_iter(partners).collect();
        v0s.sort_by_key(|v0| v0.tracks);
        v0s
    }

    fn daughter<'a>(&self, track: usize, flight: &'a Flight) -> Option<Daughter<'a>> {
        let (distance, radius) = (flight.offset_from([0.0; 2])[1], 1.0 / (self.chamber.bend * flight.q));
        let least =
            f64::from(self.chamber.settings.analysis.v0_min_significance) * flight.covariance[D][D].sqrt();
        let ([cos, sin], [x, y, _]) = (flight.heading, flight.position);
        let (centre, delay) = ([x - radius * sin, y + radius * cos], self.delay(track));
        (radius.is_finite() && distance.abs() > least && !self.tracks[track].is_cosmic).then_some(Daughter {
            track,
            flight,
            centre,
            radius: radius.abs(),
            delay,
        })
    }

    /// The delay that two tracks share, given their z where they cross. `None` if nothing shows it.
    fn common_delay(&self, pair: [&Daughter; 2], heights: [f64; 2]) -> Option<f64> {
        let timed = pair.iter().find(|it| self.tracks[it.track].is_timed).map(|it| it.delay);
        let [side, other] = pair.map(|it| self.side(it.track));
        let meeting = 0.5 * (pair[0].delay + pair[1].delay + side * (heights[1] - heights[0]));
        timed.or((side != other).then_some(meeting))
    }

    fn v0_at(&self, point: [f64; 2], pair: [&Daughter; 2]) -> Option<V0> {
        let cuts = &self.chamber.settings.analysis;
        let (radius, tracks) = (square(point).sqrt(), pair.map(|it| &self.tracks[it.track]));
        let is_before =
            |track: &&crate::Track| radius < double::hypot(track.x.into(), track.y.into()) + MAX_GAP_CM;
        if radius < 0.5 * f64::from(cuts.v0_min_radius_cm) || !tracks.iter().all(is_before) {
            return None;
        }
        let height = |it: &Flight| it.position[2] + it.t * it.path_to(point, self.chamber.bend * it.q);
        let heights = pair.map(|it| height(it.flight));
        let known = self.common_delay(pair, heights);
        let delay = known.unwrap_or(pair[0].delay);
        let shifts = pair.map(|it| self.side(it.track) * (delay - it.delay));
        if (heights[0] + shifts[0] - heights[1] - shifts[1]).abs() > MAX_GAP_CM {
            return None;
        }

        let mut starts = tracks.map(|track| self.chamber.start(track));
        starts.iter_mut().zip(shifts).for_each(|(start, shift)| start.position[2] += shift);
        let meeting = self.meet(starts, point, tracks.map(|track| self.chamber.body(track)))?;
        let ([x, y, z], [px, py, pz]) = (meeting.position, meeting.momentum());
        let pt = double::hypot(px, py);
        let (flown, aside) = ((x * px + y * py) / pt, (y * px - x * py) / pt);
        let origin = z - flown * pz / pt;
        // A V0 that has no time is taken to come from z = 0, as a track is.
        let lift = if known.is_some() { 0.0 } else { -origin };
        let is_good = meeting.chi2 < cuts.v0_max_chi2.into()
            && flown > cuts.v0_min_radius_cm.into()
            && aside.abs() < cuts.v0_max_miss_cm.into()
            && double::atan2(aside.abs(), flown) < cuts.v0_max_angle.into()
            && self.is_on_beam_spot(origin + lift);
        let mass = |masses: [f32; 2]| {
            let bodies = masses.map(|mass| Body { mass: mass.into(), min_beta: 0.0, is_inward: false });
            Some(self.meet(starts, [x, y], bodies)?.mass(masses.map(f64::from)) as f32)
        };
        is_good.then(|| V0 {
            tracks: pair.map(|it| it.track as u32),
            position: [x, y, z + lift].map(|it| it as f32),
            time: self.time(delay + self.side(pair[0].track) * lift),
            momentum: [px, py, pz].map(|it| it as f32),
            chi2: meeting.chi2 as f32,
            closest_approach: [aside as f32, (origin + lift) as f32],
            k_short_gev: mass([PION_GEV, PION_GEV]),
            lambda_gev: mass([PROTON_GEV, PION_GEV]),
            anti_lambda_gev: mass([PION_GEV, PROTON_GEV]),
        })
    }

    /// Fits the point near a guess that two tracks have in common, and their momenta there.
    fn meet(&self, starts: [Flight; 2], guess: [f64; 2], bodies: [Body; 2]) -> Option<Meeting> {
        let carry = |to: [f64; 2]| {
            Some([
                self.chamber.carry(starts[0], to, bodies[0])?,
                self.chamber.carry(starts[1], to, bodies[1])?,
            ])
        };
        let mut position = [guess[0], guess[1], 0.0];
        for _ in 0..ROUNDS {
            let mut equations = Equations::new(3);
            (0..2).for_each(|axis| {
                equations.add(&[(axis, 1.0)], guess[axis], 1.0 / (MAX_MOVE_CM * MAX_MOVE_CM))
            });
            for flight in carry([position[0], position[1]])? {
                let ([cos, sin], [along, across], t) =
                    (flight.heading, flight.offset_from([0.0; 2]), flight.t);
                equations.add(&[(0, -sin), (1, cos)], across, 1.0 / flight.covariance[D][D]);
                let terms = [(0, -t * cos), (1, -t * sin), (2, 1.0)];
                equations.add(&terms, flight.position[2] - t * along, 1.0 / flight.covariance[Z][Z]);
            }
            position = equations.solve().0.try_into().expect("there are three unknowns");
        }
        let mut chi2 = 0.0;
        let momenta = carry([position[0], position[1]])?.map(|mut flight| {
            let (across, up) =
                (-flight.offset_from([position[0], position[1]])[1], position[2] - flight.position[2]);
            let [by_d, by_z] = [across / flight.covariance[D][D], up / flight.covariance[Z][Z]];
            chi2 += across * by_d + up * by_z;
            flight.turn(flight.covariance[PHI][D] * by_d);
            flight.q += flight.covariance[Q][D] * by_d;
            flight.t += flight.covariance[T][Z] * by_z;
            flight.momentum()
        });
        Some(Meeting { position, momenta, chi2 })
    }
}
