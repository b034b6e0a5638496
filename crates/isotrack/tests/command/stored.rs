//! What the first release stored still opens. `tests/first-release` holds what it wrote.

use std::fs;

use crate::support::{Scratch, assert_error};

/// In the order in which they were written.
const FILES: [(&str, &str); 8] = [
    ("event/hits.csv", include_str!("../first-release/event/hits.csv")),
    ("event/truth.csv", include_str!("../first-release/event/truth.csv")),
    ("event/particles.csv", include_str!("../first-release/event/particles.csv")),
    ("settings.toml", include_str!("../first-release/settings.toml")),
    ("out/tracks.csv", include_str!("../first-release/out/tracks.csv")),
    ("out/assignments.csv", include_str!("../first-release/out/assignments.csv")),
    ("out/summary.json", include_str!("../first-release/out/summary.json")),
    ("out/report.html", include_str!("../first-release/out/report.html")),
];

fn stored() -> Scratch {
    let scratch = Scratch::new();
    FILES.iter().for_each(|(name, text)| scratch.write(name, text));
    scratch
}

#[test]
fn its_results_open_and_its_settings_give_the_same_tracks() {
    let scratch = stored();
    scratch.run("report out --truth event").success().stderr("");
    assert_eq!(scratch.score("event out")["efficiency"], 1.0);
    let [tracks, assignments] = scratch.reconstruct("event/hits.csv", "--settings settings.toml");
    assert!(assignments == FILES[5].1 && tracks.lines().count() == FILES[4].1.lines().count());
    // Columns have been added after the old ones.
    for (now, then) in
        tracks.lines().zip(FILES[4].1.lines()).flat_map(|(now, then)| now.split(',').zip(then.split(',')))
    {
        let numbers = now.parse::<f64>().ok().zip(then.parse::<f64>().ok());
        assert!(
            numbers.map_or(now == then, |(now, then)| (now - then).abs() <= 1e-3 * then.abs()),
            "{now} {then}"
        );
    }
    assert!(!scratch.path("out/report.html").exists());
}

#[test]
fn its_files_are_replaced_only_if_they_are_known_to_be_unchanged() {
    let scratch = stored();
    assert_error(scratch.run("simulate --out event"), &["hits.csv is in the way"]);
    scratch.write("out/tracks.csv", FILES[4].1.replacen("track_id", "TRACK_ID", 1));
    let later = scratch.path("out/summary.json").metadata().unwrap().modified().unwrap()
        + std::time::Duration::from_secs(1);
    fs::File::options()
        .write(true)
        .open(scratch.path("out/tracks.csv"))
        .unwrap()
        .set_modified(later)
        .unwrap();
    assert_error(scratch.run("reconstruct event/hits.csv --out out --bz 5"), &["tracks.csv is in the way"]);
}
