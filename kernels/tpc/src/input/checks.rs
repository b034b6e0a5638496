//! Finds the first cluster of an event that the tracker cannot take.

use isokern::prelude::prefetch;
use rayon::prelude::*;

use crate::{Cluster, ClusterFault, Geometry};

/// Within a frame in which electrons drift this far, in cm, an `f32` holds a position to 80 µm.
const MAX_FRAME_CM: f64 = 64_500.0;

/// A processor's own look ahead starts afresh at each page, which holds only 85 clusters.
pub fn with_prefetch(clusters: &[Cluster]) -> impl Iterator<Item = &Cluster> {
    const AHEAD: usize = 48;
    (AHEAD..).zip(clusters).map(|(ahead, cluster)| {
        prefetch(clusters, ahead);
        cluster
    })
}

/// What one pass over some clusters shows.
#[derive(Clone, Copy)]
pub struct Survey {
    is_sound: bool,
    /// The earliest and the latest time.
    times_us: Option<[f64; 2]>,
    has_untimed: bool,
    pub has_charges: bool,
    /// The first and the last.
    ids: Option<[u32; 2]>,
    ids_ascend: bool,
}

impl Survey {
    pub const EMPTY: Self = Self {
        is_sound: true,
        times_us: None,
        has_untimed: false,
        has_charges: false,
        ids: None,
        ids_ascend: true,
    };

    pub fn of(clusters: &[Cluster], geometry: &Geometry) -> Self {
        let (mut is_sound, mut has_charges, mut ids_ascend) = (true, false, true);
        let (mut timed, mut earliest, mut latest, mut last_id) = (0, f64::INFINITY, f64::NEG_INFINITY, -1);
        for cluster in with_prefetch(clusters) {
            is_sound &= cluster.check(geometry).is_ok();
            has_charges |= cluster.charge.is_some();
            ids_ascend &= std::mem::replace(&mut last_id, cluster.hit_id.into()) < i64::from(cluster.hit_id);
            if let Some(time) = cluster.time {
                timed += 1;
                earliest = if time < earliest { time } else { earliest };
                latest = if time > latest { time } else { latest };
            }
        }
        Self {
            is_sound,
            times_us: (timed > 0).then_some([earliest, latest]),
            has_untimed: timed < clusters.len(),
            has_charges,
            ids: clusters.first().zip(clusters.last()).map(|(first, last)| [first.hit_id, last.hit_id]),
            ids_ascend,
        }
    }

    /// With that of the clusters that follow.
    pub fn then(self, next: Self) -> Self {
        let (times, ids) = (self.times_us.zip(next.times_us), self.ids.zip(next.ids));
        Self {
            is_sound: self.is_sound && next.is_sound,
            times_us: times
                .map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])])
                .or(self.times_us)
                .or(next.times_us),
            has_untimed: self.has_untimed || next.has_untimed,
            has_charges: self.has_charges || next.has_charges,
            ids: ids.map(|(a, b)| [a[0], b[1]]).or(self.ids).or(next.ids),
            ids_ascend: self.ids_ascend && next.ids_ascend && ids.is_none_or(|(a, b)| a[1] < b[0]),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.is_sound
    }

    pub fn times_us(&self) -> Option<[f64; 2]> {
        self.times_us
    }

    /// Of the clusters that it is of: the first faulty one, or failing that the first that repeats a `hit_id`.
    pub fn first_fault(&self, runs: &[&[Cluster]], geometry: &Geometry) -> Option<(usize, ClusterFault)> {
        let first = |fault: &dyn Fn(&Cluster) -> Option<ClusterFault>| {
            runs.iter()
                .copied()
                .flatten()
                .enumerate()
                .find_map(|(index, cluster)| Some((index, fault(cluster)?)))
        };
        if !self.is_sound {
            return first(&|cluster| cluster.check(geometry).err());
        }
        let limit = (MAX_FRAME_CM / f64::from(geometry.drift_velocity_cm_per_us())).round();
        if let Some([start, _]) = self.times_us.filter(|[start, end]| self.has_untimed || end - start > limit)
        {
            return first(&|cluster| match cluster.time {
                None => Some(ClusterFault::MixedReadout),
                Some(time) => {
                    (time - start > limit).then_some(ClusterFault::TooLate { time: time - start, limit })
                }
            });
        }
        if self.ids_ascend { None } else { first_repeat(runs) }
    }
}

fn first_repeat(runs: &[&[Cluster]]) -> Option<(usize, ClusterFault)> {
    let mut ids = Vec::with_capacity(runs.iter().map(|run| run.len()).sum());
    for run in runs {
        ids.extend(run.iter().map(|cluster| cluster.hit_id).zip(ids.len() as u32..));
    }
    ids.par_sort_unstable();
    let repeats = ids.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]);
    let (hit_id, index) = repeats.min_by_key(|&(_, index)| index)?;
    Some((index as usize, ClusterFault::DuplicateId(hit_id)))
}
