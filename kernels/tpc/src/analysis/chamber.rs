//! Carries a track through the field and the matter inside the chamber.

use std::array::from_fn;

use super::flight::{Flight, PHI, Q, T};
use crate::detector::Conditions;
use crate::geometry::Layer;
use crate::model::{LocalField, SCATTERING_GEV, TrackState, stopping_power};
use crate::{Geometry, Settings, Track};

/// The field and the gas are taken as constant over this much transverse path, in cm.
const MAX_STEP_CM: f64 = 20.0;
/// Nor does a step turn by more than this, in radians.
const MAX_TURN: f64 = 0.5;
const MAX_STEPS: usize = 200;
/// A layer is at most this much thicker to a particle that grazes it.
const MAX_OBLIQUITY: f64 = 10.0;
/// The rate of loss is taken as constant if less than this share of the momentum is lost.
const THIN_SHARE: f64 = 0.002;
/// The energy that is lost varies by about this share.
const STRAGGLING: f64 = 0.1;

/// What a track is taken to be.
#[derive(Clone, Copy)]
pub struct Body {
    pub mass: f64,
    pub min_beta: f64,
    pub is_inward: bool,
}

/// What lies between the beam line and the rows.
pub struct Chamber {
    pub geometry: Geometry,
    pub settings: Settings,
    /// The curvature for a q/pT of 1 in the nominal field.
    pub bend: f64,
    /// From the inside outward.
    layers: Vec<Layer>,
}

impl Chamber {
    pub fn new(geometry: &Geometry, bz_kg: f32, settings: &Settings) -> Self {
        let mut layers = geometry.layers().to_vec();
        layers.sort_by(|a, b| a.radius_cm.total_cmp(&b.radius_cm));
        let bend = Conditions::new(geometry, bz_kg, settings).bend.into();
        Self { geometry: geometry.clone(), settings: settings.clone(), bend, layers }
    }

    /// What the fit took a track to be.
    pub fn body(&self, track: &Track) -> Body {
        let gas = &self.settings.material;
        let min_beta = if track.mass == gas.mass_gev { gas.min_beta.into() } else { 0.0 };
        Body { mass: track.mass.into(), min_beta, is_inward: track.is_inward }
    }

    /// A track at its innermost cluster.
    pub fn start(&self, track: &Track) -> Flight {
        let [x, y] = self.geometry.to_global(track.sector, [track.x.into(), track.y.into()]);
        let (way, s, t) =
            (if track.is_inward { -1.0 } else { 1.0 }, f64::from(track.sin_phi), f64::from(track.tan_lambda));
        let (c, q) = ((1.0 - s * s).sqrt(), way * f64::from(track.q_over_pt.unwrap_or(0.0)));
        let heading = self.geometry.to_global(track.sector, [c, s]);
        let element =
            |i: usize, j: usize| f64::from(track.covariance[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)]);
        let covariance = from_fn(|i| from_fn(|j| element(i, j)));
        let mut flight = Flight { position: [x, y, track.z.into()], heading, t, q, covariance };
        // A track that is displaced along its row is also ahead, and has to come back to the square plane.
        flight.transform(&[
            [c, 0.0, 0.0, 0.0, 0.0],
            [-t * s, 1.0, 0.0, 0.0, 0.0],
            [-self.bend * q * s, 0.0, 1.0 / c, 0.0, 0.0],
            [0.0, 0.0, 0.0, 1.0, 0.0],
            [0.0, 0.0, 0.0, 0.0, way],
        ]);
        flight
    }

    pub fn to_beam_line(&self, track: &Track) -> Option<Flight> {
        self.carry(self.start(track), [0.0; 2], self.body(track))
    }

    /// To where it is nearest to a point, unless the particle would stop before.
    pub fn carry(&self, mut flight: Flight, point: [f64; 2], body: Body) -> Option<Flight> {
        let gas = &self.settings.material;
        let mut passed = self.layers.partition_point(|layer| layer.radius_cm < flight.radius());
        for _ in 0..MAX_STEPS {
            let [bend, dip] = self.field(&flight);
            let (curvature, [ahead, aside]) = (bend * flight.q, flight.offset_from(point));
            let most = MAX_STEP_CM.min(MAX_TURN / curvature.abs());
            let is_far = ahead.abs() > 2.0 * most * (1.0 + (curvature * aside).max(0.0));
            let whole = if is_far { -ahead } else { flight.path_to(point, curvature) };
            let mut path = whole.clamp(-most, most);
            let (from, to) = (flight.radius(), flight.after(path, curvature).radius());
            let below = passed.checked_sub(1).filter(|&index| self.layers[index].radius_cm > to);
            let met = below
                .or(Some(passed).filter(|&index| self.layers.get(index).is_some_and(|it| it.radius_cm < to)));
            if let Some(index) = met {
                path *= ((self.layers[index].radius_cm - from) / (to - from)).clamp(0.0, 1.0);
                passed = if below.is_some() { index } else { index + 1 };
            }
            flight.advance(path, bend);
            let tilt = dip * flight.q * path;
            (flight.q, flight.t) =
                (flight.q * (1.0 + flight.t * tilt), flight.t + (1.0 + flight.t * flight.t) * tilt);

            let mut matter =
                [1.0 / gas.radiation_length_cm, gas.density_g_per_cm3].map(|it| f64::from(it) * path.abs());
            if let Some(layer) = met.map(|index| &self.layers[index]) {
                let obliquity = (flight.radius() / flight.offset_from([0.0; 2])[0].abs()).min(MAX_OBLIQUITY);
                matter[0] += obliquity * layer.radiation_lengths;
                matter[1] += obliquity * layer.grams_per_cm2;
            }
            self.cross(&mut flight, matter, (whole < 0.0) == body.is_inward, body)?;
            if met.is_none() && path == whole {
                return Some(flight);
            }
        }
        None
    }

    fn field(&self, flight: &Flight) -> [f64; 2] {
        if !self.settings.field.map {
            return [self.bend, 0.0];
        }
        let [x, y] = flight.offset_from([0.0; 2]).map(|it| it as f32);
        let state = TrackState::line(x, y, flight.position[2] as f32, 0.0, flight.t as f32);
        let field = LocalField::new(&state, flight.phi() as f32, &self.settings.field, self.bend as f32);
        [field.bend.into(), field.dip.into()]
    }

    /// Applies the radiation lengths and the g/cm² that a level track would meet, going with the particle or against it.
    fn cross(&self, flight: &mut Flight, matter: [f64; 2], is_forward: bool, body: Body) -> Option<()> {
        let (gas, Flight { t, q, .. }) = (&self.settings.material, *flight);
        let secant2 = 1.0 + t * t;
        let [lengths, grams] = matter.map(|it| it * secant2.sqrt());
        let before =
            secant2.sqrt() * if self.bend == 0.0 { gas.no_field_pt_gev.into() } else { 1.0 / q.abs() };
        let beta2 = |p: f64| (p * p / (p * p + body.mass * body.mass)).max(body.min_beta * body.min_beta);
        let loss = |p: f64| grams * f64::from(stopping_power(beta2(p) as f32, gas)) / beta2(p).sqrt();
        let sign = if is_forward { -1.0 } else { 1.0 };
        let first_loss = loss(before);
        let middle = before + 0.5 * sign * first_loss;
        let mean_loss = if first_loss < THIN_SHARE * before { first_loss } else { loss(middle) };
        let after = before + sign * mean_loss;
        if !(middle > 0.0 && after > 0.0) {
            return None;
        }

        let angle2 = f64::from(SCATTERING_GEV * SCATTERING_GEV) * lengths / (beta2(middle) * middle * middle);
        let stretch =
            if first_loss > 0.0 { (mean_loss / first_loss) * (mean_loss / first_loss) } else { 1.0 };
        let (ratio, covariance) = (before / after, &mut flight.covariance);
        flight.q *= ratio;
        covariance[Q].iter_mut().for_each(|it| *it *= ratio * ratio * stretch);
        covariance.iter_mut().for_each(|row| row[Q] *= ratio * ratio * stretch);
        let straggling = STRAGGLING * (1.0 - ratio);
        covariance[PHI][PHI] += angle2 * secant2;
        covariance[T][T] += angle2 * secant2 * secant2;
        covariance[T][Q] += angle2 * secant2 * t * q;
        covariance[Q][T] = covariance[T][Q];
        covariance[Q][Q] += (angle2 * t * t + straggling * straggling) * q * q;
        Some(())
    }
}
