//! The columns and tables that come from an analysis.

use isokern_tpc::analysis::{Analysis, AtBeamLine, V0, Vertex};
use rayon::prelude::*;

use super::table::{Data, Table};

const COVARIANCE: [&str; 15] = [
    "beam_cov_dd",
    "beam_cov_zd",
    "beam_cov_zz",
    "beam_cov_pd",
    "beam_cov_pz",
    "beam_cov_pp",
    "beam_cov_td",
    "beam_cov_tz",
    "beam_cov_tp",
    "beam_cov_tt",
    "beam_cov_qd",
    "beam_cov_qz",
    "beam_cov_qp",
    "beam_cov_qt",
    "beam_cov_qq",
];
/// Fewer tracks than this are not worth another thread.
pub const PIECE: usize = 512;

/// Further columns of `tracks`.
pub fn at_beam_line(analysis: &Analysis) -> Vec<(&'static str, Data)> {
    let indices = (0..analysis.tracks().len()).into_par_iter().with_min_len(PIECE);
    let all: Vec<_> = indices.map(|index| analysis.at_beam_line(index)).collect();
    let column = |of: &dyn Fn(&AtBeamLine) -> Option<f32>| all.iter().map(|it| of(it.as_ref()?)).collect();
    let mut columns = vec![
        ("beam_px", column(&|it| Some(it.momentum?[0]))),
        ("beam_py", column(&|it| Some(it.momentum?[1]))),
        ("beam_pz", column(&|it| Some(it.momentum?[2]))),
        ("beam_dca_xy", column(&|it| Some(it.dca_xy))),
        ("beam_dca_z", column(&|it| Some(it.dca_z))),
        ("beam_phi", column(&|it| Some(it.phi))),
        ("beam_tan_lambda", column(&|it| Some(it.tan_lambda))),
        ("beam_q_over_pt", column(&|it| it.q_over_pt)),
        ("beam_sigma_xy", column(&|it| Some(it.covariance[0].sqrt()))),
        ("beam_sigma_z", column(&|it| Some(it.covariance[2].sqrt()))),
    ];
    columns.extend((0..).zip(COVARIANCE).map(|(at, name)| (name, column(&|it| Some(it.covariance[at])))));
    columns
}

/// A further column of `tracks`.
pub fn vertex_ids(vertices: &[Vertex], tracks: usize) -> (&'static str, Data) {
    let mut ids = vec![-1; tracks];
    for (vertex, id) in vertices.iter().zip(0..) {
        vertex.tracks.iter().for_each(|&track| ids[track as usize] = id);
    }
    ("vertex_id", Data::Signed(ids))
}

pub fn vertices(all: &[Vertex]) -> Table {
    let column = |of: fn(&Vertex) -> f32| all.iter().map(of).collect();
    let columns = [
        ("vertex_id", (0..all.len() as u32).collect()),
        ("x", column(|it| it.position[0])),
        ("y", column(|it| it.position[1])),
        ("z", column(|it| it.position[2])),
        ("sigma_x", column(|it| it.errors[0])),
        ("sigma_y", column(|it| it.errors[1])),
        ("sigma_z", column(|it| it.errors[2])),
        ("time", all.iter().map(|it| it.time).collect()),
        ("tracks", all.iter().map(|it| it.tracks.len() as u32).collect()),
        ("chi2", column(|it| it.chi2)),
    ];
    Table::new("vertices", columns)
}

pub fn v0s(all: &[V0]) -> Table {
    let column = |of: fn(&V0) -> f32| all.iter().map(of).collect();
    let columns = [
        ("v0_id", (0..all.len() as u32).collect()),
        ("positive_track_id", all.iter().map(|it| it.tracks[0]).collect()),
        ("negative_track_id", all.iter().map(|it| it.tracks[1]).collect()),
        ("x", column(|it| it.position[0])),
        ("y", column(|it| it.position[1])),
        ("z", column(|it| it.position[2])),
        ("time", all.iter().map(|it| it.time).collect()),
        ("px", column(|it| it.momentum[0])),
        ("py", column(|it| it.momentum[1])),
        ("pz", column(|it| it.momentum[2])),
        ("chi2", column(|it| it.chi2)),
        ("dca_xy", column(|it| it.closest_approach[0])),
        ("dca_z", column(|it| it.closest_approach[1])),
        ("mass_k0s", all.iter().map(|it| it.k_short_gev).collect()),
        ("mass_lambda", all.iter().map(|it| it.lambda_gev).collect()),
        ("mass_antilambda", all.iter().map(|it| it.anti_lambda_gev).collect()),
    ];
    Table::new("v0s", columns)
}
