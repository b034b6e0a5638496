//! The jump of one track where it passes from one stack to another.

use crate::least_squares::{Equations, Measured, miss};

/// A jump is measured with this many clusters on each side, at least and at most.
const CLUSTERS: [usize; 2] = [6, 20];
/// The two sides are no further apart than this, in cm.
const MAX_GAP_CM: f64 = 25.0;
/// A track that is steeper to either stack's x axis than this cosine says little about y.
const MIN_COSINE: f64 = 0.5;
/// However well its clusters lie, none is taken to be better than this, in cm.
const MIN_ERROR_CM: f64 = 0.07;

/// A cluster of a track, after the calibration so far, in the global frame.
pub struct Point {
    pub position: [f64; 3],
    /// Among those of all sectors.
    pub stack: usize,
    /// Its sector's x axis.
    pub axis: [f64; 2],
    /// What its z gains for each unit of excess in the drift velocity.
    pub drift_cm: f64,
}

pub struct Seam {
    pub y: Measured,
    pub z: Measured,
    /// At the electrode, the factor of the drift velocity's excess in `z`.
    pub drift_cm: Option<f64>,
}

/// Those of a track, whose points are in order.
pub fn of_track(points: &[Point]) -> Vec<Seam> {
    let runs = Vec::from_iter(points.chunk_by(|a, b| a.stack == b.stack));
    let near = |pair: &[&[Point]]| {
        measure(
            &pair[0][pair[0].len().saturating_sub(CLUSTERS[1])..],
            &pair[1][..pair[1].len().min(CLUSTERS[1])],
        )
    };
    runs.windows(2).filter_map(near).collect()
}

fn measure(before: &[Point], after: &[Point]) -> Option<Seam> {
    let (last, next) = (&before[before.len() - 1], &after[0]);
    let apart = |from: &Point, to: &Point| [0, 1].map(|axis| to.position[axis] - from.position[axis]);
    let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1];
    let (gap, chord) = (apart(last, next), apart(&before[0], &after[after.len() - 1]));
    let length = dot(chord, chord).sqrt();
    let along = chord.map(|it| it / length);
    let cosines = [last, next].map(|point| dot(along, point.axis));
    if before.len().min(after.len()) < CLUSTERS[0]
        || dot(gap, gap) > MAX_GAP_CM * MAX_GAP_CM
        || !cosines.iter().all(|&cosine| cosine > MIN_COSINE)
    {
        return None;
    }

    // From the middle of the chord, the track is a parabola across it, and a line along its path in z.
    let all = || before.iter().chain(after);
    let way = |point: &Point| dot(apart(&before[0], point), along) - 0.5 * length;
    let across = |point: &Point| dot(apart(&before[0], point), [-along[1], along[0]]);
    let (shape, y_variance) = fit_jump(before.len(), all().map(|it| (way(it), across(it))), 3);
    let path = |way: f64| way + (2.0 * shape[2] * way) * (2.0 * shape[2] * way) * way / 6.0;
    let (line, z_variance) = fit_jump(before.len(), all().map(|it| (path(way(it)), it.position[2])), 2);
    let terms = |[from, to]: [f64; 2]| vec![(last.stack, -from), (next.stack, to)];
    (y_variance + z_variance).is_finite().then(|| Seam {
        y: Measured { terms: terms(cosines), value: shape[3], variance: y_variance },
        z: Measured { terms: terms([1.0; 2]), value: line[2], variance: z_variance },
        drift_cm: (last.drift_cm * next.drift_cm < 0.0).then_some(next.drift_cm - last.drift_cm),
    })
}

/// A polynomial's coefficients followed by its jump after `before` points, and the variance of that.
fn fit_jump(before: usize, points: impl Iterator<Item = (f64, f64)>, powers: usize) -> (Vec<f64>, f64) {
    let row = |(index, (at, value)): (usize, (f64, f64))| {
        let factors = [1.0, at, at * at].into_iter().take(powers).chain([f64::from(index >= before)]);
        (Vec::from_iter(factors.enumerate()), value)
    };
    let (rows, mut equations) = (Vec::from_iter(points.enumerate().map(row)), Equations::new(powers + 1));
    rows.iter().for_each(|(terms, value)| equations.add(terms, *value, 1.0));
    let (unknowns, variance) = equations.solve();
    let squares: f64 =
        rows.iter().map(|(terms, value)| miss(terms, *value, &unknowns)).map(|it| it * it).sum();
    let scatter = squares / (rows.len() - unknowns.len()) as f64;
    (unknowns, variance * scatter.max(MIN_ERROR_CM * MIN_ERROR_CM))
}
