//! How far each cluster is from where the other clusters of its track put that.
//!
//! One thread takes one track, and filters it inward and then outward. Each pass predicts a cluster from those on one side of
//! it, and the two predictions are averaged by their weights.

use isokern::prelude::*;

use super::kalman::unpack_size;
use super::output::Fitted;
use crate::Residual;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::merger::list::Live;
use crate::search::Match;
use crate::tracklet::by_row;
use crate::walk::{self, Manner, Route, Start, Step, Terrain, follow};

/// What the passes have found along one axis.
#[derive(Clone, Copy, Debug, Data)]
pub struct Sides {
    /// The sum of the predictions' weights, and that of the residuals times those.
    weight: f32,
    weighted: f32,
    cluster_variance: f32,
}

#[device]
impl Sides {
    fn and(self, residual: f32, track_variance: f32, cluster_variance: f32) -> Sides {
        let weight = 1.0 / track_variance;
        Sides { weight: self.weight + weight, weighted: self.weighted + weight * residual, cluster_variance }
    }
}

/// `None` if neither pass reached the cluster.
pub fn settle(sides: [Sides; 2]) -> Option<Residual> {
    let [y, z] = sides.map(|it| it.weighted / it.weight);
    let [sigma_y, sigma_z] = sides.map(|it| (it.cluster_variance + 1.0 / it.weight).sqrt());
    (y + z + sigma_y + sigma_z).is_finite().then_some(Residual { y, z, sigma_y, sigma_z })
}

/// A track, where its clusters start in the packed list, and the place between those that a pass has met and the rest.
#[derive(Clone, Copy, Data)]
struct Cursor {
    track: usize,
    first: usize,
    place: usize,
}

pub struct FindResiduals;

#[kernel]
impl Kernel for FindResiduals {
    const BLOCK: BlockSize = walk::BLOCK;

    /// `ends` is the inclusive scan of the tracks' sizes. `residuals` gets y and z for each packed cluster.
    fn thread(
        t: Thread,
        restart_variance_factor: f32,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        ends: &[u64],
        tracks: &[Fitted],
        paths: &[u32],
        residuals: &[Scatter<[Sides; 2]>],
    ) {
        let start = |item: usize| {
            let (track, first) = unpack_size(if item == 0 { 0 } else { ends[item - 1] });
            let (tracks_end, end) = unpack_size(ends[item]);
            if tracks_end == track {
                return None;
            }
            for residual in &residuals[first..end] {
                residual.set([Sides { weight: 0.0, weighted: 0.0, cluster_variance: 0.0 }; 2]);
            }
            let position = tracks[track].outer.loosened(restart_variance_factor);
            let route = Route {
                hypothesis: tracks[track].hypothesis,
                ..Route::fit(tracks[track].position.row, conditions)
            };
            Some((Cursor { track, first, place: end }, Start { position, route }))
        };
        let choose = |own: &mut Cursor, step: &mut Step| {
            let (at, hit) = (step.prediction, by_row(paths, tracks[own.track].tracklet as usize)[step.row()]);
            if hit == NONE {
                return Match::none(at.sector);
            }
            let residual = &residuals[if step.is_outward() { own.place } else { own.place - 1 }];
            own.place = if step.is_outward() { own.place + 1 } else { own.place - 1 };
            let found = at.confirm(&grids, hit, f32::MAX);
            if found.is_hit() {
                let ([y, z], track, cluster) = (residual.get(), step.state(), step.hit_variances());
                residual.set([
                    y.and(found.y - at.y, track.yy, cluster.0),
                    z.and(found.z - at.z, track.zz, cluster.1),
                ]);
            }
            found
        };
        follow(
            t.thin_stride(live.len()),
            Terrain { manner: Manner::FIT, grids: &grids, conditions },
            start,
            |_, _| {},
            choose,
            |own, end| {
                let fitted = &tracks[own.track];
                own.place = own.first;
                let route = Route {
                    outward: true,
                    hypothesis: fitted.hypothesis,
                    ..Route::fit(fitted.outer.row, conditions)
                };
                (!end.is_outward)
                    .then_some(Start { position: fitted.position.loosened(restart_variance_factor), route })
            },
        );
    }
}
