//! Many events in one set of tables.

use std::fs;

use crate::support::{Scratch, assert_error, map_lines, stdout};

const FULL: &str = "--labels --vertices --v0s";

fn with_events() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("all.csv", scratch.simulate_events(3));
    scratch
}

fn names(scratch: &Scratch) -> Vec<String> {
    let entries: Vec<serde_json::Value> = serde_json::from_str(&scratch.read("out/events.json")).unwrap();
    entries.iter().map(|entry| entry["event"].as_str().unwrap().into()).collect()
}

fn tables(scratch: &Scratch, folder: &str) -> Vec<(String, Vec<u8>)> {
    scratch.files(folder).into_iter().filter(|(name, _)| name != "events.json").collect()
}

#[test]
fn the_tables_are_those_of_the_events_in_turn() {
    let scratch = with_events();
    scratch.run(&format!("reconstruct all.csv --out apart {FULL}")).success();
    scratch.run(&format!("reconstruct all.csv --out out --combine {FULL}")).success();
    for table in ["tracks", "assignments", "labels", "vertices", "v0s"] {
        let mut expected = String::new();
        for event in 1..=3 {
            let named = |line, fields: Vec<&str>| {
                format!("{},{}", if line == 1 { "event".into() } else { event.to_string() }, fields.join(","))
            };
            let own = map_lines(&scratch.read(&format!("apart/event-{event}/{table}.csv")), named);
            expected += if event == 1 { &own } else { own.split_once('\n').unwrap().1 };
        }
        assert!(scratch.read(&format!("out/{table}.csv")) == expected, "{table}");
    }
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 7);
    assert_error(scratch.run("report out"), &["combined"]);
    assert_error(scratch.run("score events/1 out"), &["combined"]);
}

#[test]
fn resuming_adds_files_and_gives_the_bytes_of_one_run_in_each_format() {
    for format in ["csv", "parquet", "root"] {
        let scratch = with_events();
        let run = |flags: &str| {
            stdout(
                scratch
                    .run(&format!("reconstruct events --combine --format {format} {FULL} {flags}"))
                    .success(),
            )
        };
        fs::rename(scratch.path("events/2"), scratch.path("aside")).unwrap();
        run("--out out");
        fs::rename(scratch.path("aside"), scratch.path("events/2")).unwrap();
        assert!(run("--out out --resume").contains("2 of 3 events were complete already"));
        run("--out whole");
        assert_eq!(names(&scratch), ["1/hits", "2/hits", "3/hits"]);
        assert!(tables(&scratch, "out") == tables(&scratch, "whole"), "{format}");
    }
}

#[test]
fn the_parts_of_a_run_that_did_not_finish_are_taken_up() {
    let scratch = with_events();
    scratch.run("reconstruct all.csv --out part --combine --format parquet").success();
    scratch.run("reconstruct all.csv --out whole --combine --format parquet").success();
    fs::create_dir_all(scratch.path("out/.isotrack-parts")).unwrap();
    fs::rename(scratch.path("part"), scratch.path("out/.isotrack-parts/1")).unwrap();
    let resumed = scratch.run("reconstruct all.csv --out out --combine --format parquet --resume");
    assert!(stdout(resumed.success()).contains("3 of 3 events were complete already"));
    assert!(tables(&scratch, "out") == tables(&scratch, "whole"));
}

#[test]
fn resuming_neither_loses_nor_mixes_other_results() {
    let scratch = with_events();
    scratch.write("other.csv", scratch.read("all.csv"));
    scratch.run("reconstruct all.csv --out out --combine").success();
    let before = scratch.files("out");
    for (command, cause) in [
        ("other.csv --combine", "already hold an event 1"),
        ("events --combine --labels", "other settings"),
        ("events", "give --combine"),
    ] {
        assert_error(scratch.run(&format!("reconstruct {command} --out out --resume")), &[cause]);
        assert!(scratch.files("out") == before);
    }
    scratch.run("reconstruct all.csv --out out --combine --resume --residuals").success();
    scratch.run("reconstruct events --out out --combine --resume --residuals").success();
    assert_eq!(names(&scratch), ["1", "1/hits", "2", "2/hits", "3", "3/hits"]);
    scratch.run("reconstruct events --out out").success();
    assert!(!scratch.path("out/events.json").exists() && !scratch.path("out/tracks.csv").exists());
}

#[test]
fn no_event_is_dropped_in_silence() {
    let scratch = with_events();
    scratch.write("both/a.csv", scratch.read("all.csv"));
    scratch.write("both/a/2.csv", scratch.read("events/1/hits.csv"));
    assert_error(
        scratch.run("reconstruct both --out out --combine"),
        &["both be called a/2", "1 of 4 events failed"],
    );
    assert_error(
        scratch.run("reconstruct both/a.csv gone.csv --out out --combine"),
        &["gone.csv is missing"],
    );
    assert!(
        stdout(scratch.run("reconstruct events --out out --combine").success())
            .contains("for 3 other events")
    );
    fs::remove_file(scratch.path("out/assignments.csv")).unwrap();
    assert_error(
        scratch.run("reconstruct events --out out --combine --resume"),
        &["has lost assignments.csv"],
    );
    scratch.run("reconstruct events --out plain").success();
    assert_error(scratch.run("reconstruct events --out plain --combine --resume"), &["not combined"]);
}

#[test]
fn a_user_s_file_is_in_the_way_only_of_an_output_that_is_asked_for() {
    let scratch = with_events();
    for (name, flag) in [("events.json", "--combine"), ("vertices.csv", "--vertices"), ("v0s.root", "--v0s")]
    {
        scratch.write(&format!("out/{name}"), "mine");
        scratch.reconstruct("events/1/hits.csv", "");
        assert_error(
            scratch.run(&format!("reconstruct events/1/hits.csv --out out {flag}")),
            &[name, "in the way"],
        );
        assert_eq!(scratch.read(&format!("out/{name}")), "mine");
    }
}

#[cfg(unix)]
#[test]
fn events_that_could_not_be_merged_are_kept_for_a_run_that_resumes() {
    let scratch = Scratch::new();
    for seed in 1..=2 {
        scratch
            .run(&format!("simulate --system pp --collisions 5 --seed {seed} --out events/{seed}"))
            .success();
    }
    // Their CSV is larger than their Parquet.
    scratch.run("reconstruct events --out whole --combine").success();
    let blocks =
        (scratch.read("whole/assignments.csv").len().max(scratch.read("whole/tracks.csv").len()) - 1) / 512;
    let limited =
        format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" reconstruct events --out out --combine");
    let mut command = assert_cmd::Command::new("sh");
    command
        .args(["-c", &limited])
        .arg(crate::support::binary())
        .current_dir(scratch.path(""))
        .assert()
        .code(1);
    let said = stdout(scratch.run("reconstruct events --out out --combine --resume").success());
    assert!(said.contains("2 of 2 events were complete already"), "{said}");
    assert!(scratch.read("out/tracks.csv") == scratch.read("whole/tracks.csv"));
}
