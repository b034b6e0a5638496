//! `--memory-limit`, and what it does to a time frame.

use crate::support::{Scratch, stdout};

#[test]
fn a_cut_is_recorded_keeps_the_order_and_counts_for_resuming() {
    let scratch = Scratch::with_event("--system pp --collisions 60 --rate 20");
    let is_redone = |flags: &str| {
        let run = scratch.run(&format!("reconstruct event/hits.csv --out out --resume {flags}"));
        stdout(run.success()).contains("written to")
    };
    let sectors_and_rows = || {
        let tracks = scratch.read("out/tracks.csv");
        Vec::from_iter(tracks.lines().map(|line| Vec::from_iter(line.split(',').skip(2).take(2)).join(",")))
    };
    assert!(is_redone("") && !is_redone("--memory-limit 1G"));
    assert_eq!(scratch.summary()["pieces"], 1);
    let whole = sectors_and_rows();

    assert!(is_redone("--memory-limit 8M") && !is_redone("--memory-limit 8M"));
    assert!(scratch.summary()["pieces"].as_u64() > Some(2) && scratch.summary()["memory_limit"] == 8 << 20);
    let cut = sectors_and_rows();
    // Each piece scales its errors to its own residuals, which can change a track's first cluster.
    let same = whole.iter().zip(&cut).filter(|(a, b)| a == b).count();
    assert!(cut.len() == whole.len() && 100 * same > 98 * whole.len(), "{same} of {}", whole.len());
    assert!(is_redone(""));
}
