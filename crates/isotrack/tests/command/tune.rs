//! `isotrack tune`.

use crate::support::{SMALL, Scratch, assert_error, stdout};

const TUNE: &str = "tune event/hits.csv --out sizes.toml --blocks 2 --blocks-per-processor 2 --repeat 1";

#[test]
fn tuned_sizes_are_stored_beside_other_architectures_and_change_no_track() {
    let scratch = Scratch::with_event(SMALL);
    scratch.write("mine.toml", "# Measured\n[gfx1]\nFitTracks = { block = 64 }\n");
    scratch.run(&format!("{TUNE} --launch-sizes mine.toml")).success();
    let report = stdout(scratch.run(TUNE).success());
    assert!(report.contains("FitTracks") && !report.contains("rejected"), "{report}");
    let sizes = scratch.read("sizes.toml");
    assert!(sizes.starts_with("format_version = 1\n") && sizes.contains("[gfx1]\nFitTracks"), "{sizes}");
    let tuned = scratch.reconstruct("event/hits.csv", "--launch-sizes sizes.toml");
    assert!(tuned == scratch.reconstruct("event/hits.csv", ""));
}

#[test]
fn a_table_with_comments_of_the_user_s_is_left_alone() {
    let scratch = Scratch::new();
    let table = "# Measured\n[gfx1]\nFitTracks = { block = 64 }\n";
    scratch.write("sizes.toml", table);
    assert_error(scratch.run(TUNE), &["sizes.toml is in the way"]);
    assert_eq!(scratch.read("sizes.toml"), table);
}
