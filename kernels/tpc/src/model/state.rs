//! A helix on a plane of constant x, and its covariance.
//!
//! The bending plane (y, sin φ, q/pT) and the beam axis (z, tan λ) are filtered separately, which
//! takes 9 covariance elements in place of 15 and no matrix inversion.

use isokern::prelude::*;

const SIN_SECTOR: f32 = 0.342_020_14;
const COS_SECTOR: f32 = 0.939_692_6;

/// Track parameters. Fields with two letters are covariances.
#[derive(Clone, Copy, Debug, Data)]
pub struct TrackState {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    /// sin φ, where φ is the angle to the x axis in the x-y plane.
    pub s: f32,
    /// tan λ: dz per unit of transverse path.
    pub t: f32,
    /// Charge over transverse momentum.
    pub q: f32,
    pub yy: f32,
    pub ys: f32,
    pub yq: f32,
    pub ss: f32,
    pub sq: f32,
    pub qq: f32,
    pub zz: f32,
    pub zt: f32,
    pub tt: f32,
}

/// How a track arrived at a plane.
#[device]
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    /// Transverse path length, negative inward.
    pub path: f32,
    pub cos_phi: f32,
    pub dy_dx: f32,
    pub dz_dx: f32,
}

#[device]
impl TrackState {
    /// A straight line with no errors.
    pub fn line(x: f32, y: f32, z: f32, s: f32, t: f32) -> TrackState {
        let (yy, ys, yq, ss, sq, qq, zz, zt, tt) = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
        TrackState { x, y, z, s, t, q: 0.0, yy, ys, yq, ss, sq, qq, zz, zt, tt }
    }

    /// Moves along the helix to the plane `x`; the curvature is `bend · q`. If |sin φ| would pass
    /// `max_sin_phi`, nothing changes. A step may turn by up to about 30°.
    pub fn propagate(&mut self, x: f32, bend: f32, max_sin_phi: f32) -> Option<Crossing> {
        let dx = x - self.x;
        let ds_dq = bend * dx;
        let (s0, s1) = (self.s, self.s + ds_dq * self.q);
        let in_range = s0.abs() <= max_sin_phi && s1.abs() <= max_sin_phi;
        if !in_range {
            return None;
        }
        let (c0, c1) = ((1.0 - s0 * s0).sqrt(), (1.0 - s1 * s1).sqrt());
        // One division yields all three reciprocals.
        let reciprocal = 1.0 / (c0 * c1 * (c0 + c1));
        let (over_sum, over_c1) = (reciprocal * (c0 * c1), reciprocal * (c0 * (c0 + c1)));
        // With u the tangent of half the turn, the arc is the two tangents' length times atan(u) / u.
        let u = (s1 - s0) * over_sum;
        let path = 2.0 * dx * over_sum * (1.0 - u * u * (1.0 / 3.0 - 0.2 * u * u));
        let dy_ds = dx * (1.0 + s0 * s1 + c0 * c1) * reciprocal;
        let dy_dq = dy_ds * ds_dq * c0 * over_sum;

        self.x = x;
        self.y += dx * (s0 + s1) * over_sum;
        self.z += self.t * path;
        self.s = s1;
        self.transport_covariance(dy_ds, dy_dq, ds_dq, path);
        Some(Crossing { path, cos_phi: c1, dy_dx: s1 * over_c1, dz_dx: self.t * over_c1 })
    }

    fn transport_covariance(&mut self, dy_ds: f32, dy_dq: f32, ds_dq: f32, dz_dt: f32) {
        let with_y = self.yy + dy_ds * self.ys + dy_dq * self.yq;
        let with_s = self.ys + dy_ds * self.ss + dy_dq * self.sq;
        let with_q = self.yq + dy_ds * self.sq + dy_dq * self.qq;
        let sq = self.sq + ds_dq * self.qq;
        self.yy = with_y + dy_ds * with_s + dy_dq * with_q;
        self.ys = with_s + ds_dq * with_q;
        self.yq = with_q;
        self.ss += ds_dq * (self.sq + sq);
        self.sq = sq;

        let zt = self.zt + dz_dt * self.tt;
        self.zz += dz_dt * (self.zt + zt);
        self.zt = zt;
    }

    /// Changes to the frame of the next sector toward positive or negative y, on the plane through
    /// the track's position. If the track is then steeper than `max_sin_phi`, nothing changes.
    pub fn enter_neighbour(&mut self, toward_positive_y: bool, bend: f32, max_sin_phi: f32) -> Option<()> {
        let sin = if toward_positive_y { SIN_SECTOR } else { -SIN_SECTOR };
        let c0 = (1.0 - self.s * self.s).sqrt();
        let (s1, c1) = (self.s * COS_SECTOR - c0 * sin, c0 * COS_SECTOR + self.s * sin);
        let in_range = c1 > 0.0 && s1.abs() <= max_sin_phi;
        if !in_range {
            return None;
        }
        // A track displaced in the old plane has some way to go to the new one, and turns meanwhile.
        let (dy_dy, ds_ds, ds_dy) = (c0 / c1, c1 / c0, -bend * self.q * sin);
        let ys = ds_dy * self.yy + ds_ds * self.ys;
        self.ss = ds_dy * ys + ds_ds * (ds_dy * self.ys + ds_ds * self.ss);
        self.sq = ds_dy * self.yq + ds_ds * self.sq;
        self.ys = dy_dy * ys;
        self.yq *= dy_dy;
        self.yy *= dy_dy * dy_dy;

        let x = self.x * COS_SECTOR + self.y * sin;
        self.y = self.y * COS_SECTOR - self.x * sin;
        self.x = x;
        self.s = s1;
        Some(())
    }

    /// Takes in a measurement that lies (`dy`, `dz`) from the track and has these variances. Returns its χ².
    pub fn update(&mut self, dy: f32, dz: f32, variance_y: f32, variance_z: f32) -> f32 {
        let (weight_y, weight_z) = (1.0 / (self.yy + variance_y), 1.0 / (self.zz + variance_z));

        let (gain_y, gain_s, gain_q) = (self.yy * weight_y, self.ys * weight_y, self.yq * weight_y);
        self.y += gain_y * dy;
        self.s += gain_s * dy;
        self.q += gain_q * dy;
        self.ss -= gain_s * self.ys;
        self.sq -= gain_s * self.yq;
        self.qq -= gain_q * self.yq;
        // Products in place of differences, which cancel while the track is still uncertain.
        self.yy = gain_y * variance_y;
        self.ys = gain_s * variance_y;
        self.yq = gain_q * variance_y;

        let (gain_z, gain_t) = (self.zz * weight_z, self.zt * weight_z);
        self.z += gain_z * dz;
        self.t += gain_t * dz;
        self.tt -= gain_t * self.zt;
        self.zz = gain_z * variance_z;
        self.zt = gain_t * variance_z;

        dy * dy * weight_y + dz * dz * weight_z
    }

    /// Whether the parameters are finite and describe a direction, and no variance is negative.
    pub fn is_sound(&self) -> bool {
        let sum = self.y + self.z + self.t + self.q + self.yy + self.zz + self.ss + self.tt + self.qq;
        sum.is_finite()
            && self.s.abs() < 1.0
            && self.yy.min(self.zz).min(self.ss).min(self.tt).min(self.qq) >= 0.0
    }

    pub fn scale_covariance(&mut self, factor: f32) {
        self.yy *= factor;
        self.ys *= factor;
        self.yq *= factor;
        self.ss *= factor;
        self.sq *= factor;
        self.qq *= factor;
        self.zz *= factor;
        self.zt *= factor;
        self.tt *= factor;
    }

    /// Replaces the covariance by independent errors of the position, the two angles and q/pT.
    pub fn set_errors(&mut self, position: f32, angle: f32, q_over_pt: f32) {
        self.yy = position * position;
        self.zz = self.yy;
        self.ss = angle * angle * (1.0 - self.s * self.s);
        self.tt = angle * angle * (1.0 + self.t * self.t);
        self.qq = q_over_pt * q_over_pt;
        self.ys = 0.0;
        self.yq = 0.0;
        self.sq = 0.0;
        self.zt = 0.0;
    }
}
