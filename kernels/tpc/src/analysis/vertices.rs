//! Primary vertices: where, and in a frame when, many tracks meet on the beam line.
//!
//! Each track has a key, which is the same for those of one collision on one side of the electrode. Seeds are taken where
//! the keys are densest. A fit then gives less and less weight to the tracks that miss it.

use isokern::maths::double;

use super::Analysis;
use super::flight::{D, Flight, Z};
use crate::least_squares::{Equations, Measured, miss};

/// The density of keys is taken within this distance, and a fit's tracks within the next, in cm.
const CORE_CM: f64 = 0.5;
const REACH_CM: f64 = 6.0;
/// The beam is about this near to x = y = 0, in cm.
const BEAM_CM: f64 = 1.0;
/// Crossing the electrode fixes a track's delay to about this, in cm.
const TIMED_CM: f64 = 0.3;
/// The keys of one side of a collision are mostly within this distance of their middle, in cm.
const CLUMP_CM: f64 = 1.5;
/// The numbers of tracks on its two sides differ by chance, and by about the root of this share of their sum.
const UNEVENNESS: f64 = 0.01;
/// In each round, a track has no weight beyond this multiple of the greatest χ².
const ROUNDS: [f64; 6] = [8.0, 4.0, 2.0, 1.0, 1.0, 1.0];
/// The unknowns are x, y, z and this.
const DELAY: usize = 3;

/// Where a collision took place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the global frame, in cm.
    pub position: [f32; 3],
    /// Their standard deviations.
    pub errors: [f32; 3],
    /// In µs, on the clock of its tracks.
    pub time: f64,
    /// The sum of its tracks' χ², which have two degrees of freedom each.
    pub chi2: f32,
    /// Their places among the event's tracks, in order.
    pub tracks: Vec<u32>,
}

struct Candidate {
    track: usize,
    /// In a frame, the delay less z on the positive side, and plus z on the other. Otherwise z.
    key: f64,
    side: f64,
    curls: bool,
    measured: Vec<Measured>,
    /// The keys of its side that are within [`CORE_CM`] and [`CLUMP_CM`].
    density: usize,
    clump: usize,
    is_taken: bool,
}

impl Candidate {
    fn chi2(&self, unknowns: &[f64]) -> f64 {
        let misses = self.measured.iter().map(|it| (miss(&it.terms, it.value, unknowns), it.variance));
        misses.map(|(miss, variance)| miss * miss / variance).sum()
    }
}

/// The places of the candidates whose keys are within `reach` of one.
fn near(all: &[Candidate], key: f64, reach: f64) -> std::ops::Range<usize> {
    all.partition_point(|it| it.key < key - reach)..all.partition_point(|it| it.key <= key + reach)
}

impl Analysis {
    /// In order of time, and then from the one with most tracks. A track is on at most one.
    pub fn vertices(&self) -> Vec<Vertex> {
        let cuts = self.chamber.settings.analysis;
        let mut all =
            Vec::from_iter(self.newborn().filter_map(|(track, flight)| self.candidate(track, flight)));
        all.sort_by(|a, b| a.key.total_cmp(&b.key));
        for index in 0..all.len() {
            let Candidate { key, side, .. } = all[index];
            let count = |reach| all[near(&all, key, reach)].iter().filter(|it| it.side == side).count();
            (all[index].density, all[index].clump) = (count(CORE_CM), count(CLUMP_CM));
        }
        let mut seeds = Vec::from_iter(0..all.len());
        seeds.sort_by_key(|&seed| std::cmp::Reverse(all[seed].density));

        let (mut vertices, mut least) = (Vec::new(), vec![cuts.vertex_min_tracks as usize; all.len()]);
        let mut is_tried = vec![false; all.len()];
        for seed in seeds {
            if all[seed].is_taken || is_tried[seed] {
                continue;
            }
            near(&all, all[seed].key, CORE_CM)
                .for_each(|index| is_tried[index] |= all[index].side == all[seed].side);
            let (vertex, members) = self.fit_vertex(&all, self.first_guess(&all, seed));
            // The later legs of curling particles pass the beam line too.
            let stiff = members.iter().filter(|&&member| !all[member].curls).count();
            if stiff >= least[seed] && self.is_on_beam_spot(vertex.position[2].into()) {
                members.iter().for_each(|&member| all[member].is_taken = true);
                // What a large vertex leaves behind must not count as further ones.
                let enough = (cuts.vertex_min_share * members.len() as f32) as usize;
                let around = near(&all, all[seed].key, self.side_reach() + REACH_CM);
                least[around].iter_mut().for_each(|least| *least = enough.max(*least));
                vertices.push(vertex);
            }
        }
        vertices.sort_by(|a, b| a.time.total_cmp(&b.time).then(b.tracks.len().cmp(&a.tracks.len())));
        vertices
    }

    /// In a frame, the keys of a collision's two sides are at most this far apart.
    fn side_reach(&self) -> f64 {
        7.0 * f64::from(self.chamber.geometry.collision_spread_cm()) + REACH_CM
    }

    fn candidate(&self, track: usize, flight: &Flight) -> Option<Candidate> {
        let ([cos, sin], distance) = (flight.heading, flight.offset_from([0.0; 2])[1]);
        let (side, delay, z, t) = (self.side(track), self.delay(track), flight.position[2], flight.t);
        let [across, along] = [D, Z].map(|axis| flight.covariance[axis][axis]);
        let mut measured = vec![
            Measured { terms: vec![(0, -sin), (1, cos)], value: distance, variance: across },
            Measured {
                terms: vec![(0, -t * cos), (1, -t * sin), (2, 1.0), (DELAY, -side)],
                value: z - side * delay,
                variance: along,
            },
        ];
        if self.is_frame && self.tracks[track].is_timed {
            measured.push(Measured {
                terms: vec![(DELAY, 1.0)],
                value: delay,
                variance: TIMED_CM * TIMED_CM,
            });
        }
        let key = if self.is_frame { delay - side * z } else { z };
        let rows = self.chamber.geometry.rows();
        let curls = (self.chamber.bend * flight.q).abs() * f64::from(rows[rows.len() - 1].x) > 2.0;
        let is_useful = distance.abs() < REACH_CM && across.max(along) < 0.25 * REACH_CM * REACH_CM;
        is_useful.then_some(Candidate {
            track,
            key,
            side,
            curls,
            measured,
            density: 0,
            clump: 0,
            is_taken: false,
        })
    }

    /// Also gives the variance of z that comes from not knowing which tracks on the other side are the same collision's.
    ///
    /// In a frame, tracks that cross the electrode tell a seed's time. Without them it is paired with its likeliest partner.
    fn first_guess(&self, all: &[Candidate], seed: usize) -> ([f64; 4], f64) {
        let Candidate { key, side, .. } = all[seed];
        if !self.is_frame {
            return ([0.0, 0.0, key, 0.0], 0.0);
        }
        let crosses_here = |it: &&Candidate| {
            let own_key = self.delay(it.track) + side * it.side * (it.key - self.delay(it.track));
            self.tracks[it.track].is_timed && !it.is_taken && (own_key - key).abs() < CLUMP_CM
        };
        let timed = all[near(all, key, self.side_reach())].iter().filter(crosses_here);
        let mut delays = Vec::from_iter(timed.map(|it| self.delay(it.track)));
        delays.sort_by(f64::total_cmp);
        if let Some(&delay) = delays.get(delays.len() / 2) {
            return ([0.0, 0.0, side * (delay - key), delay], 0.0);
        }
        let Some(partner) = self.partners(all, &all[seed]).max_by(|a, b| a.1.total_cmp(&b.1)) else {
            return ([0.0, 0.0, 0.0, key], 0.0);
        };
        let clump =
            all[near(all, partner.0.key, CLUMP_CM)].iter().filter(|it| it.side != side && !it.is_taken);
        let other = clump.max_by_key(|it| it.density).unwrap_or(partner.0);
        let doubt = self.doubt(all, &all[seed], other) + self.doubt(all, other, &all[seed]);
        ([0.0, 0.0, 0.5 * side * (other.key - key), 0.5 * (key + other.key)], doubt)
    }

    /// The tracks across the electrode, each with the odds that its clump is of the same collision: that has a likely z, and
    /// about as many tracks on either side.
    fn partners<'a>(
        &self,
        all: &'a [Candidate],
        own: &'a Candidate,
    ) -> impl Iterator<Item = (&'a Candidate, f64)> {
        let spread = f64::from(self.chamber.geometry.collision_spread_cm()).max(CLUMP_CM);
        let others = all[near(all, own.key, self.side_reach())]
            .iter()
            .filter(|it| it.side != own.side && !it.is_taken);
        others.map(move |other| {
            let (z, [here, there]) =
                (0.5 * (other.key - own.key) / spread, [own.clump, other.clump].map(|it| it as f64));
            let imbalance = (here - there) * (here - there)
                / (here + there + UNEVENNESS * (here + there) * (here + there));
            (other, double::exp(-0.5 * (z * z + imbalance)))
        })
    }

    /// The mean square by which z would differ with another partner than the chosen one.
    fn doubt(&self, all: &[Candidate], own: &Candidate, chosen: &Candidate) -> f64 {
        let (mut weights, mut squares) = (f64::MIN_POSITIVE, 0.0);
        for (other, odds) in self.partners(all, own) {
            let (weight, gap) = (odds / other.clump as f64, other.key - chosen.key);
            weights += weight;
            squares += if gap.abs() > CLUMP_CM { weight * 0.25 * gap * gap } else { 0.0 };
        }
        squares / weights
    }

    /// Also gives the places of its candidates.
    fn fit_vertex(&self, all: &[Candidate], (guess, doubt): ([f64; 4], f64)) -> (Vertex, Vec<usize>) {
        let (max_chi2, length) =
            (f64::from(self.chamber.settings.analysis.vertex_max_chi2), self.side_reach());
        let key_on = |side: f64| if self.is_frame { guess[DELAY] - side * guess[2] } else { guess[2] };
        let is_near = |it: &Candidate| !it.is_taken && (it.key - key_on(it.side)).abs() < REACH_CM;
        let mut members =
            Vec::from_iter(near(all, key_on(1.0), 2.0 * length).filter(|&at| is_near(&all[at])));
        let spread = f64::from(self.chamber.geometry.collision_spread_cm()).max(REACH_CM);

        let (mut unknowns, mut equations) = (guess.to_vec(), Equations::new(4));
        for round in ROUNDS {
            equations = Equations::new(4);
            for (unknown, value, error) in
                [(0, 0.0, BEAM_CM), (1, 0.0, BEAM_CM), (2, guess[2], spread), (DELAY, guess[DELAY], length)]
            {
                equations.add(&[(unknown, 1.0)], value, 1.0 / (error * error));
            }
            for candidate in members.iter().map(|&at| &all[at]) {
                let closeness = (1.0 - candidate.chi2(&unknowns) / (round * max_chi2)).max(0.0);
                for Measured { terms, value, variance } in &candidate.measured {
                    equations.add(terms, *value, closeness * closeness / variance);
                }
            }
            unknowns = equations.clone().solve().0;
        }
        members.retain(|&at| all[at].chi2(&unknowns) < max_chi2);
        let mut tracks = Vec::from_iter(members.iter().map(|&at| all[at].track as u32));
        tracks.sort_unstable();
        let vertex = Vertex {
            position: [0, 1, 2].map(|axis| unknowns[axis] as f32),
            errors: [(0, 0.0), (1, 0.0), (2, doubt)]
                .map(|(axis, more)| (equations.variance_of(axis) + more).sqrt() as f32),
            time: self.time(unknowns[DELAY]),
            chi2: members.iter().map(|&at| all[at].chi2(&unknowns)).sum::<f64>() as f32,
            tracks,
        };
        (vertex, members)
    }
}
