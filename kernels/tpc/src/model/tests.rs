//! The model against exact circles, numerical derivatives and textbook values.

use super::{Hypothesis, Medium, TrackState};
use crate::{Geometry, Settings};

const BEND: f32 = -0.0015;
const LIMIT: f32 = 0.99;

/// Tracks of both charges, from stiff to curling and from radial to steep, with correlated errors.
fn tracks() -> impl Iterator<Item = TrackState> {
    let errors = TrackState {
        yy: 0.04,
        ys: 1e-3,
        yq: -4e-3,
        ss: 1e-4,
        sq: 2e-4,
        qq: 0.01,
        zz: 0.09,
        zt: -1e-3,
        tt: 2e-4,
        ..TrackState::line(120.0, 15.0, 30.0, 0.0, 0.7)
    };
    [-0.5, 0.0, 0.3, 0.7]
        .into_iter()
        .flat_map(move |s| [-9.0, -1.0, 0.0, 4.0].map(|q| TrackState { s, q, ..errors }))
}

#[track_caller]
fn assert_close(actual: f32, expected: f64, tolerance: f64) {
    assert!(
        (f64::from(actual) - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

/// Checks that `step` changes the covariance of (y, s, q) by its own numerical Jacobian.
#[track_caller]
fn assert_covariance_follows(track: TrackState, step: impl Fn(&mut TrackState)) {
    let after = |mut track: TrackState, [dy, ds, dq]: [f32; 3]| {
        (track.y, track.s, track.q) = (track.y + dy, track.s + ds, track.q + dq);
        step(&mut track);
        track
    };
    let column = |j: usize| {
        let size = [0.3, 0.004, 0.3][j];
        let [high, low] =
            [size, -size].map(|d| after(track, std::array::from_fn(|i| if i == j { d } else { 0.0 })));
        [high.y - low.y, high.s - low.s, high.q - low.q].map(|d| f64::from(d / (2.0 * size)))
    };
    let matrix = |t: TrackState| [[t.yy, t.ys, t.yq], [t.ys, t.ss, t.sq], [t.yq, t.sq, t.qq]];
    let (columns, before, actual) = ([0, 1, 2].map(column), matrix(track), matrix(after(track, [0.0; 3])));
    let pairs = || (0..3).flat_map(|i| (0..3).map(move |j| (i, j)));
    for (i, j) in pairs() {
        let expected = pairs().map(|(k, l)| columns[k][i] * f64::from(before[k][l]) * columns[l][j]).sum();
        assert_close(actual[i][j], expected, 0.002 * f64::from(actual[i][i] * actual[j][j]).sqrt());
    }
}

#[test]
fn propagation_follows_the_exact_helix() {
    for (start, dx) in tracks().flat_map(|track| [(track, 8.0), (track, -8.0)]) {
        let mut track = start;
        let crossing = track.propagate(start.x + dx, BEND);
        let (curvature, phi0, dx) = (f64::from(BEND * start.q), f64::from(start.s).asin(), f64::from(dx));
        let phi1 = (phi0.sin() + curvature * dx).asin();
        let path = if curvature == 0.0 { dx / phi0.cos() } else { (phi1 - phi0) / curvature };
        assert_close(crossing.path, path, 1e-4);
        assert_close(crossing.dy_dx, phi1.tan(), 1e-5);
        assert_close(track.y, f64::from(start.y) + dx * (0.5 * (phi0 + phi1)).tan(), 1e-4);
        assert_close(track.z, f64::from(start.z) + f64::from(start.t) * path, 1e-4);
        let (zz, zt, tt) = (f64::from(start.zz), f64::from(start.zt), f64::from(start.tt));
        assert_close(track.zz, zz + 2.0 * path * zt + path * path * tt, 1e-6);
        assert_close(track.zt, zt + path * tt, 1e-7);
    }
}

#[test]
fn the_jacobian_of_propagation_matches_numerical_derivatives() {
    for track in tracks() {
        for x in [112.0, 121.0, 128.0] {
            assert_covariance_follows(track, |track| _ = track.propagate(x, BEND));
        }
    }
}

#[test]
fn the_jacobian_of_a_change_of_sector_matches_numerical_derivatives() {
    for track in tracks() {
        for y in [-21.0, 21.0] {
            assert_covariance_follows(TrackState { y, ..track }, |track| {
                track.enter_neighbour(0.35f32.copysign(y).sin_cos(), BEND, LIMIT).unwrap();
                track.propagate(121.0, BEND);
            });
        }
    }
}

#[test]
fn a_track_meets_a_cylinder_at_its_radius_or_not_at_all() {
    for (mut track, radius) in tracks().flat_map(|track| [(track, 115.0), (track, 126.0)]) {
        track.propagate(track.x_at_radius(radius, BEND), BEND);
        assert!((track.x.hypot(track.y) - radius).abs() < 1e-3, "{track:?}");
    }
    let curling = TrackState { q: -10.0, ..TrackState::line(100.0, 0.0, 0.0, 0.95, 0.0) };
    assert!(!curling.reaches(curling.x_at_radius(130.0, BEND), BEND, LIMIT));
}

#[test]
fn a_step_that_would_turn_the_track_back_is_refused() {
    let start = TrackState { q: -10.0, ..TrackState::line(100.0, 0.0, 0.0, 0.95, 0.0) };
    let mut track = start;
    assert!(track.reaches(101.0, BEND, LIMIT) && !track.reaches(110.0, BEND, LIMIT));
    assert!(track.enter_neighbour((-0.35f32).sin_cos(), BEND, LIMIT).is_none());
    assert_eq!(format!("{track:?}"), format!("{start:?}"));
}

#[test]
fn updates_give_the_least_squares_line() {
    let mut track = TrackState::line(0.0, 0.0, 0.0, 0.0, 0.0);
    track.set_errors(10.0, 1.0, 0.0);
    let mut chi2 = 0.0;
    for (x, z) in [(0.0, 1.0), (10.0, 2.3), (20.0, 3.0)] {
        track.propagate(x, 0.0);
        chi2 += track.update(track.y, z, (0.01, 0.01), track.weights((0.01, 0.01)));
    }
    // The line is z = 2.1 + 0.1 (x - 10), with residuals of -0.1, 0.2 and -0.1.
    assert_close(track.z, 3.1, 1e-3);
    assert_close(track.t, 0.1, 1e-4);
    assert_close(track.tt, 0.01 / 200.0, 1e-6);
    assert_close(track.zz, 0.01 * (1.0 / 3.0 + 0.5), 1e-4);
    assert_close(chi2, 6.0, 0.05);
}

#[test]
fn a_pion_scatters_and_slows_as_expected_and_regains_it_inward() {
    let gas = Settings::new(&Geometry::run3()).material;
    let start = TrackState { q: 2.0, ..TrackState::line(100.0, 0.0, 0.0, 0.0, 0.0) };
    let medium = Medium::new(&start, &gas, true, 1.0, Hypothesis::USUAL);
    let mut track = start;
    let mut step_to = |x| {
        let crossing = track.propagate(x, 0.0);
        medium.apply(&mut track, &crossing);
        track
    };
    let outer = step_to(200.0);
    // At 0.5 GeV, β is 0.963 and the gas takes about 1.74 MeV cm²/g.
    assert_close(outer.ss.sqrt(), 0.0136 / (0.963 * 0.5) * (100.0f64 / 28_811.0).sqrt(), 1e-5);
    assert_close(0.5 - 1.0 / outer.q, 1.74e-3 * 0.1025 / 0.963, 1e-5);
    let inner = step_to(100.0);
    assert_close(inner.q, 2.0, 1e-5);
    assert!(inner.ss > outer.ss);
}
