//! Works out pad rows from positions.
//!
//! Corrections for distortions move real clusters along x by up to a row's pitch, so the nearest row is often wrong.
//! Most of that shift is common to a sector, and the rows' different pitches tell it from a shift by a whole row.

use isokern_tpc::{Cluster, Geometry, PadRow};
use rayon::prelude::*;

const SHIFT_STEP_CM: f32 = 0.05;
const MAX_SHIFT_STEPS: i32 = 16;
/// The misfit that a shift counts as, per cm². It decides where a sector's clusters all have one pitch.
const SHIFT_PENALTY: f32 = 0.15;
/// This many of a sector's clusters fix its shift.
const SAMPLE: usize = 512;

/// The result does not depend on the clusters' order.
pub fn assign(clusters: &mut [Cluster], geometry: &Geometry) {
    let shifts = shifts(clusters, geometry);
    clusters.par_iter_mut().with_min_len(SAMPLE).for_each(|cluster| {
        cluster.row = nearest(geometry.rows(), shifted(cluster, geometry, &shifts)) as u32;
    });
}

/// The mean square of the distance from the rows, in pitches, after the shifts. It is 1/12 for random positions.
pub fn misfit(clusters: &[Cluster], geometry: &Geometry) -> f32 {
    let shifts = shifts(clusters, geometry);
    mean_square(geometry.rows(), clusters.iter().map(|cluster| shifted(cluster, geometry, &shifts)))
}

fn shifted(cluster: &Cluster, geometry: &Geometry, shifts: &[f32]) -> f32 {
    geometry.depth([cluster.x, cluster.y]) - shifts[cluster.sector as usize % shifts.len()]
}

fn shifts(clusters: &[Cluster], geometry: &Geometry) -> Vec<f32> {
    let mut sectors = vec![Vec::new(); geometry.sectors()];
    clusters.iter().for_each(|cluster| {
        sectors[cluster.sector as usize % geometry.sectors()].push(geometry.depth([cluster.x, cluster.y]))
    });
    let best_shift = |mut xs: Vec<f32>| {
        xs.sort_unstable_by(f32::total_cmp);
        let sample = xs.iter().step_by(xs.len() / SAMPLE + 1);
        let cost = |shift: f32| {
            mean_square(geometry.rows(), sample.clone().map(|x| x - shift)) + SHIFT_PENALTY * shift * shift
        };
        let shifts = (-MAX_SHIFT_STEPS..=MAX_SHIFT_STEPS).map(|steps| steps as f32 * SHIFT_STEP_CM);
        shifts.map(|shift| (cost(shift), shift)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |it| it.1)
    };
    sectors.into_par_iter().map(best_shift).collect()
}

fn mean_square(rows: &[PadRow], xs: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = xs.len().max(1) as f32;
    let square = |x: f32| {
        let row = &rows[nearest(rows, x)];
        ((x - row.x) / row.pad_height).abs().min(0.5).powi(2)
    };
    xs.map(square).sum::<f32>() / count
}

fn nearest(rows: &[PadRow], x: f32) -> usize {
    let above = rows.partition_point(|row| row.x < x).clamp(1, rows.len() - 1);
    above - usize::from(x - rows[above - 1].x < rows[above].x - x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_found_where_the_nearest_is_wrong() {
        let geometry = Geometry::run2();
        let track = |(sector, shift): (u32, f32)| {
            (0..)
                .zip(geometry.rows())
                .map(move |(row, it)| Cluster::new(row, sector, 0, [it.x + shift, 0.0, 9.0]))
        };
        let mut clusters = Vec::from_iter([(0, -0.55), (7, 0.0), (20, 0.45)].into_iter().flat_map(track));
        assign(&mut clusters, &geometry);
        assert!(clusters.iter().all(|cluster| cluster.row == cluster.hit_id));
    }
}
