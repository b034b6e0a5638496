//! Polynomials for the special functions of `f32`, with the highest degree first.
//!
//! Each interpolates 200-bit values at Chebyshev's nodes. The stated error is absolute, and before rounding.

/// Beyond this, erfc x is zero.
pub(super) const ERFC_LIMIT: f32 = 10.2;

/// erf x / x - 1 at x², for |x| ≤ 1. Error 2^-29.6.
pub(super) const ERF: [f32; 7] =
    [7.875875e-05, -0.00080168643, 0.0051890872, -0.026854211, 0.11283594, -0.37612626, 0.12837917];

/// (1 + 2x) · exp x² · erfc x - 1 at (x - 4) / (x + 4), for x ≥ 1/2. Error 2^-27.5.
pub(super) const ERFC: [f32; 10] = [
    0.00534585,
    -0.016460005,
    0.037013676,
    -0.06630166,
    0.09375425,
    -0.10104002,
    0.0680961,
    0.01537965,
    -0.13962111,
    0.23299512,
];

/// ln Γ(2 + z) / z at z, for |z| ≤ 1/2. Error 2^-26.6.
pub(super) const LN_GAMMA: [f32; 8] = [
    0.0005631592,
    -0.0013125624,
    0.0028819656,
    -0.0073664216,
    0.02058124,
    -0.06735326,
    0.32246703,
    0.42278433,
];

/// x times what Stirling's formula lacks of ln Γ(x), at 1 / x², for x ≥ 8. Error 2^-33.8.
pub(super) const STIRLING: [f32; 3] = [0.0007800347, -0.0027776984, 0.083333336];
