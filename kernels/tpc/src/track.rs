//! A fitted track.

use std::f64::consts::{PI, TAU};

use isokern::maths::double;

use crate::Geometry;
use crate::detector::Conditions;
use crate::fit::output::Fitted;
use crate::looper::Leg;
use crate::model::TrackState;
use crate::position::Position;

/// A fitted track, given at its innermost cluster in the frame of that cluster's sector.
///
/// Each half turn of a curling particle, or leg, is a track of its own. `sin_phi` and `tan_lambda` describe the
/// outward direction even where the particle moves inward.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The sector whose frame the parameters are in.
    pub sector: u32,
    /// The plane on which the parameters are given, in cm.
    pub x: f32,
    /// Position along the pad row, in cm.
    pub y: f32,
    /// Position along the beam, in cm.
    pub z: f32,
    /// Sine of the angle between the track and the x axis, in the x-y plane.
    pub sin_phi: f32,
    /// Change of z per unit of path in the x-y plane.
    pub tan_lambda: f32,
    /// The particle's charge over its transverse momentum, in 1/GeV. There is none without a field.
    pub q_over_pt: Option<f32>,
    /// Covariance of (`y`, `z`, `sin_phi`, `tan_lambda`, `q_over_pt`): the lower triangle, row by row.
    /// The fit treats `z` and `tan_lambda` as independent of the rest, and the time as exact.
    pub covariance: [f32; 15],
    /// χ² of the fit.
    pub chi2: f32,
    /// Degrees of freedom of the fit.
    pub ndf: u32,
    /// Number of clusters.
    pub clusters: u32,
    /// The truncated mean of its clusters' charges per length, in ADC counts per cm, if they have any.
    pub dedx: Option<f32>,
    /// The mass that the fit took, in GeV: that of a kaon or a proton if dE/dx is clear, and otherwise that of the settings.
    pub mass: f32,
    /// Time of its collision in µs: after the trigger, or on the clock of a frame's clusters.
    pub time: f64,
    /// Whether that time is known, from a trigger or from crossing the electrode. Otherwise it is an estimate, and
    /// so is `z`.
    pub is_timed: bool,
    /// Whether its ends are on different sides of the electrode.
    pub crosses_electrode: bool,
    /// Whether its first fit failed, so that it keeps its badly fitting clusters.
    pub was_retried: bool,
    /// Whether it is one of several legs of a curling particle.
    pub is_looper: bool,
    /// Whether it is one of the two legs of a cosmic ray. Only an [`Analysis`](crate::analysis::Analysis) finds those.
    pub is_cosmic: bool,
    /// Whether the particle moves toward the beam line. That is only ever found for a looper or a cosmic ray.
    pub is_inward: bool,
    /// The position among the event's tracks of the particle's first leg, which is its own unless `leg` is above 0.
    pub first_leg: u32,
    /// How many legs come before it.
    pub leg: u32,
    /// Its curvature going outward, in 1/cm.
    curvature: f32,
    /// The azimuth of its sector.
    axis: f32,
}

impl Track {
    /// `first` is the fit of its first leg, and `usual_us` the time that goes with the conditions' delay.
    pub(crate) fn new(
        fitted: &Fitted,
        leg: Leg,
        first: &Fitted,
        geometry: &Geometry,
        conditions: &Conditions,
        usual_us: f64,
    ) -> Self {
        let (own, bend) = (fitted.position, conditions.bend);
        let Position { state, sector, delay, is_timed, .. } =
            if own.is_timed { own } else { own.at_time(first.position.delay) };
        let (TrackState { yy, ys, yq, ss, sq, qq, zz, zt, tt, .. }, has_field) = (state, bend != 0.0);
        let ([yq, sq, qq], mass) =
            (if has_field { [yq, sq, qq] } else { [0.0; 3] }, fitted.hypothesis.mass_gev);
        let mut track = Self {
            sector: sector.number(),
            x: state.x,
            y: state.y,
            z: state.z,
            sin_phi: state.s,
            tan_lambda: state.t,
            q_over_pt: has_field.then_some(state.q),
            covariance: [yy, 0.0, zz, ys, 0.0, ss, 0.0, zt, 0.0, tt, yq, 0.0, sq, 0.0, qq],
            chi2: fitted.chi2,
            ndf: 2 * fitted.clusters - if has_field { 5 } else { 4 },
            clusters: fitted.clusters,
            dedx: (fitted.dedx >= 0.0).then_some(fitted.dedx),
            time: usual_us
                + f64::from(delay - conditions.delay) / f64::from(geometry.drift_velocity_cm_per_us()),
            mass: if mass > 0.0 { mass } else { conditions.material.mass_gev },
            is_timed,
            crosses_electrode: sector.side() != fitted.outer.sector.side(),
            was_retried: fitted.was_retried,
            is_looper: leg.count > 1,
            is_cosmic: false,
            is_inward: false,
            first_leg: leg.first,
            leg: leg.number,
            curvature: bend * state.q,
            axis: geometry.sector_angle(sector.slice() as usize),
        };
        if leg.is_inward {
            track.turn_round();
        }
        track
    }

    /// Makes it the track of a particle that moves inward, and so has the other charge.
    pub(crate) fn turn_round(&mut self) {
        self.is_inward = true;
        if let Some(q_over_pt) = &mut self.q_over_pt {
            let [.., yq, _, sq, _, _] = &mut self.covariance;
            (*q_over_pt, *yq, *sq) = (-*q_over_pt, -*yq, -*sq);
        }
    }

    /// Transverse momentum in GeV. There is none without a field.
    pub fn pt(&self) -> Option<f32> {
        self.q_over_pt.map(|q| 1.0 / q.abs()).filter(|pt| pt.is_finite())
    }

    /// Pseudorapidity of the direction of flight.
    pub fn eta(&self) -> f32 {
        double::asinh(self.tan_lambda.into()) as f32 * if self.is_inward { -1.0 } else { 1.0 }
    }

    /// Global azimuth of the direction of flight at the innermost cluster, in radians from 0 to 2π.
    pub fn phi(&self) -> f32 {
        let outward = f64::from(self.axis) + double::asin(self.sin_phi.into());
        (outward + if self.is_inward { PI } else { 0.0 }).rem_euclid(TAU) as f32
    }

    /// Where its helix comes closest to the beam line, with no material and in a uniform field: the distance and z,
    /// in cm. The distance is positive if the beam line is on the right of the outward track, seen from positive z.
    pub fn closest_approach(&self) -> [f32; 2] {
        let state = TrackState {
            q: self.curvature,
            ..TrackState::line(self.x, self.y, self.z, self.sin_phi, self.tan_lambda)
        };
        let approach = state.approach(1.0);
        [approach.distance, self.z - self.tan_lambda * approach.path]
    }
}
