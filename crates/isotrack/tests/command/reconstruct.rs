//! Good input gives good tracks, in files that agree with each other.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{BUSY, SMALL, Scratch, isotrack, stdout};

#[test]
fn particles_are_found_in_both_geometries_and_any_field() {
    for detector in ["", "--geometry run2 --bz -5", "--bz 2", "--geometry run2 --bz 0"] {
        let scratch = Scratch::with_event(&format!("{BUSY} {detector}"));
        scratch.reconstruct("event/hits.csv", detector);
        let figures = scratch.score("event out");
        assert!(figures["efficiency"].as_f64().unwrap() > 0.95, "{detector}: {figures}");
        assert!(figures["fake_rate"].as_f64().unwrap() < 0.03, "{detector}: {figures}");
        match figures["pt_resolution"].as_f64() {
            Some(resolution) => assert!(resolution < 0.03, "{detector}: {figures}"),
            None => assert!(detector.ends_with("--bz 0")),
        }
    }
}

#[test]
fn the_three_files_agree() {
    let scratch = Scratch::with_event(SMALL);
    let [tracks, assignments] = scratch.reconstruct("event/hits.csv", "");
    let files: BTreeSet<_> =
        fs::read_dir(scratch.path("out")).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert!(files.iter().eq(["assignments.csv", "summary.json", "tracks.csv"]));

    let summary = scratch.summary();
    assert_eq!(summary["format_version"], 1);
    assert_eq!(summary["clusters"], scratch.read("event/hits.csv").lines().count() - 1);
    assert_eq!(summary["tracks"], tracks.lines().count() - 1);
    assert!(summary["tracks"].as_u64().unwrap() > 10);

    let header: Vec<&str> = tracks.lines().next().unwrap().split(',').collect();
    let clusters = header.iter().position(|&name| name == "clusters").unwrap();
    for (id, line) in tracks.lines().skip(1).enumerate() {
        let fields: Vec<f64> = line.split(',').map(|field| field.parse().unwrap()).collect();
        let assigned = assignments.lines().filter(|pair| pair.ends_with(&format!(",{id}"))).count();
        assert_eq!((fields.len(), fields[0], fields[clusters]), (header.len(), id as f64, assigned as f64));
        assert!(fields.iter().all(|field| field.is_finite()), "{line}");
    }
}

#[test]
fn repeats_are_timed_and_change_nothing() {
    let scratch = Scratch::with_event(SMALL);
    assert!(scratch.reconstruct("event/hits.csv", "") == scratch.reconstruct("event/hits.csv", "--repeat 3"));
    let summary = scratch.summary();
    let mut times: Vec<f64> = serde_json::from_value(summary["warm_ms"].clone()).unwrap();
    times.sort_by(f64::total_cmp);
    assert!(times.len() == 3 && times[0] > 0.0);
    assert_eq!(summary["median_ms"], times[1]);
}

#[test]
fn an_event_without_clusters_has_no_tracks() {
    let scratch = Scratch::new();
    scratch.write("hits.csv", "hit_id,sector,row,x,y,z\n");
    let [tracks, assignments] = scratch.reconstruct("hits.csv", "");
    assert_eq!((tracks.lines().count(), assignments.as_str()), (1, "hit_id,track_id\n"));
}

#[test]
fn no_arguments_run_the_demonstration() {
    let report = stdout(isotrack("").assert().success());
    let figure = |name: &str| -> f64 {
        let line = report.lines().find_map(|line| line.trim_start().strip_prefix(name)).unwrap();
        line.split_whitespace().next().unwrap().parse().unwrap()
    };
    assert!(figure("efficiency ") > 95.0 && figure("total, with transfers") > 0.0, "{report}");
}
