//! A helix on a plane of constant x, and its covariance.
//!
//! The bending plane (y, sin φ, q/pT) and the beam axis (z, tan λ) are filtered separately, which
//! takes 9 covariance elements in place of 15 and no matrix inversion.

use isokern::prelude::*;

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

/// Where a track's circle comes closest to the beam line.
#[device]
#[derive(Clone, Copy)]
pub struct Approach {
    /// In cm; positive if the beam line is on the right of the outward track.
    pub distance: f32,
    /// The transverse path from there to the track's position, in cm.
    pub path: f32,
}

/// Two for the price of one division, which is the slowest operation of a step on a GPU.
#[device]
pub fn reciprocals(a: f32, b: f32) -> (f32, f32) {
    let over_both = 1.0 / (a * b);
    (over_both * b, over_both * a)
}

#[device]
impl TrackState {
    /// A straight line with no errors.
    pub fn line(x: f32, y: f32, z: f32, s: f32, t: f32) -> TrackState {
        let (yy, ys, yq, ss, sq, qq, zz, zt, tt) = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
        TrackState { x, y, z, s, t, q: 0.0, yy, ys, yq, ss, sq, qq, zz, zt, tt }
    }

    /// Whether |sin φ| stays within `max_sin_phi` on the way to the plane `x`; the curvature is `bend · q`.
    pub fn reaches(&self, x: f32, bend: f32, max_sin_phi: f32) -> bool {
        (self.s.abs() <= max_sin_phi) & ((bend * (x - self.x)).mul_add(self.q, self.s).abs() <= max_sin_phi)
    }

    /// The x at which it meets a cylinder round the beam line. It is NaN, which no track reaches, if it turns back before.
    pub fn x_at_radius(&self, radius: f32, bend: f32) -> f32 {
        let (TrackState { x, y, s, q, .. }, c) = (*self, (1.0 - self.s * self.s).sqrt());
        let (curvature, along, across) = (bend * q, x * c + y * s, y * c - x * s);
        let (gap, quarter) = ((radius - x) * (radius + x) - y * y, 0.25 * curvature * curvature);
        // The length of the two tangents from here and from there, up to where they meet.
        let tangents =
            gap / (along + (along * along + (1.0 + curvature * across - quarter * gap) * gap).sqrt());
        x + tangents * (c - 0.5 * s * curvature * tangents) / (1.0 + quarter * tangents * tangents)
    }

    /// Moves along the helix to a plane that it [`reaches`](Self::reaches). A step may turn by up to about 30°.
    pub fn propagate(&mut self, x: f32, bend: f32) -> Crossing {
        let dx = x - self.x;
        let ds_dq = bend * dx;
        let (s0, s1) = (self.s, ds_dq.mul_add(self.q, self.s));
        let (c0, c1) = (s0.mul_add(-s0, 1.0).sqrt(), s1.mul_add(-s1, 1.0).sqrt());
        // One division yields all three reciprocals.
        let (product, sum) = (c0 * c1, c0 + c1);
        let reciprocal = 1.0 / (product * sum);
        let (over_sum, over_c1) = (reciprocal * product, reciprocal * (c0 * sum));
        // With u the tangent of half the turn, the arc is the two tangents' length times atan(u) / u.
        let (u, tangent) = ((s1 - s0) * over_sum, dx * over_sum);
        let path = tangent * (u * u).mul_add((u * u).mul_add(0.4, -2.0 / 3.0), 2.0);
        let dy_ds = dx * s0.mul_add(s1, 1.0 + product) * reciprocal;
        let dy_dq = dy_ds * (ds_dq * c0 * over_sum);

        self.x = x;
        self.y = tangent.mul_add(s0 + s1, self.y);
        self.z = self.t.mul_add(path, self.z);
        self.s = s1;
        self.transport_covariance(dy_ds, dy_dq, ds_dq, path);
        Crossing { path, cos_phi: c1, dy_dx: s1 * over_c1, dz_dx: self.t * over_c1 }
    }

    fn transport_covariance(&mut self, dy_ds: f32, dy_dq: f32, ds_dq: f32, dz_dt: f32) {
        let carried = |y: f32, s: f32, q: f32| dy_dq.mul_add(q, dy_ds.mul_add(s, y));
        let with_y = carried(self.yy, self.ys, self.yq);
        let with_s = carried(self.ys, self.ss, self.sq);
        let with_q = carried(self.yq, self.sq, self.qq);
        let sq = ds_dq.mul_add(self.qq, self.sq);
        self.yy = carried(with_y, with_s, with_q);
        self.ys = ds_dq.mul_add(with_q, with_s);
        self.yq = with_q;
        self.ss = ds_dq.mul_add(self.sq + sq, self.ss);
        self.sq = sq;

        let zt = dz_dt.mul_add(self.tt, self.zt);
        self.zz = dz_dt.mul_add(self.zt + zt, self.zz);
        self.zt = zt;
    }

    /// Changes to a frame that is turned by the angle with this sine and cosine, on the plane through
    /// the track's position. If the track is then steeper than `max_sin_phi`, nothing changes.
    pub fn enter_neighbour(&mut self, (sin, cos): (f32, f32), bend: f32, max_sin_phi: f32) -> Option<()> {
        let c0 = (1.0 - self.s * self.s).sqrt();
        let (s1, c1) = (self.s * cos - c0 * sin, c0 * cos + self.s * sin);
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

        let x = self.x * cos + self.y * sin;
        self.y = self.y * cos - self.x * sin;
        self.x = x;
        self.s = s1;
        Some(())
    }

    /// The reciprocals of the variances of a measurement's residuals in y and z.
    pub fn weights(&self, (variance_y, variance_z): (f32, f32)) -> (f32, f32) {
        reciprocals(self.yy + variance_y, self.zz + variance_z)
    }

    /// Takes in a measurement at (`y`, `z`) with these variances and their [`weights`](Self::weights). Returns its χ².
    pub fn update(&mut self, y: f32, z: f32, variances: (f32, f32), weights: (f32, f32)) -> f32 {
        let (dy, dz, (variance_y, variance_z), (weight_y, weight_z)) =
            (y - self.y, z - self.z, variances, weights);

        let (gain_y, gain_s, gain_q) = (self.yy * weight_y, self.ys * weight_y, self.yq * weight_y);
        self.y = gain_y.mul_add(dy, self.y);
        self.s = gain_s.mul_add(dy, self.s);
        self.q = gain_q.mul_add(dy, self.q);
        self.ss = gain_s.mul_add(-self.ys, self.ss);
        self.sq = gain_s.mul_add(-self.yq, self.sq);
        self.qq = gain_q.mul_add(-self.yq, self.qq);
        // Products in place of differences, which cancel while the track is still uncertain.
        self.yy = gain_y * variance_y;
        self.ys = gain_s * variance_y;
        self.yq = gain_q * variance_y;

        let (gain_z, gain_t) = (self.zz * weight_z, self.zt * weight_z);
        self.z = gain_z.mul_add(dz, self.z);
        self.t = gain_t.mul_add(dz, self.t);
        self.tt = gain_t.mul_add(-self.zt, self.tt);
        self.zz = gain_z * variance_z;
        self.zt = gain_t * variance_z;

        (dy * dy).mul_add(weight_y, dz * dz * weight_z)
    }

    /// Its x and y in a frame from which its own is turned by the angle with this sine and cosine.
    pub fn global(&self, (sin, cos): (f32, f32)) -> (f32, f32) {
        (self.x * cos - self.y * sin, self.x * sin + self.y * cos)
    }

    /// Likewise the sine and cosine of its outward direction.
    pub fn heading(&self, (sin, cos): (f32, f32)) -> (f32, f32) {
        let c = (1.0 - self.s * self.s).sqrt();
        (c * sin + self.s * cos, c * cos - self.s * sin)
    }

    /// These forms stay accurate as the curvature goes to zero.
    pub fn approach(&self, bend: f32) -> Approach {
        let (TrackState { x, y, s, q, .. }, c) = (*self, (1.0 - self.s * self.s).sqrt());
        let (curvature, along, across) = (bend * q, x * c + y * s, y * c - x * s);
        let (sin, cos) = (curvature * along, 1.0 + curvature * across);
        let distance = (2.0 * across + curvature * (x * x + y * y)) / (1.0 + (sin * sin + cos * cos).sqrt());
        Approach { distance, path: if curvature == 0.0 { along } else { sin.atan2(cos) / curvature } }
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
