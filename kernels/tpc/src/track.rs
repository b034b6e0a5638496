//! The tracker's output.

/// A fitted track, given at its innermost cluster in the frame of that cluster's sector.
///
/// The particle is taken to move outward. Each half turn of a curling particle is a track of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The event's position in the batch; 0 for a single event.
    pub event: u32,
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
    /// Charge over transverse momentum, in 1/GeV. There is none without a field.
    pub q_over_pt: Option<f32>,
    /// Covariance of (`y`, `z`, `sin_phi`, `tan_lambda`, `q_over_pt`): the lower triangle, row by row.
    pub covariance: [f32; 15],
    /// χ² of the fit.
    pub chi2: f32,
    /// Degrees of freedom of the fit.
    pub ndf: u32,
    /// Number of clusters.
    pub clusters: u32,
    /// Time of the track's collision after the trigger, in µs.
    pub time_offset: f32,
}
