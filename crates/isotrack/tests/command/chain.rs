//! The flags that arrange the chain, and those that look inside it.

use serde_json::Value;

use crate::support::{SMALL, Scratch, assert_error, stderr, stdout};

#[test]
fn the_arrangement_changes_no_byte() {
    let scratch = Scratch::with_event(SMALL);
    scratch.write(
        "sizes.toml",
        "[cpu]\nNeighboursFinder = { block = 3 }\n[cuda]\nNeighboursFinder.block = 96\n",
    );
    let expected = scratch.reconstruct("event/hits.csv", "--backend cpu");
    for flags in [
        "--streams 8 --lane-sectors 1 --graphs --repeat 3",
        "--batch 3 --pipeline 2 --repeat 7 --fold-constants",
        "--gpu-steps none --launch-sizes sizes.toml",
        "--backend check:block=1 --gpu-steps merge,fit",
        "--capacity-scale 0.01 --debug 1 --timeout 600 --memory-limit 1G",
    ] {
        assert!(scratch.reconstruct("event/hits.csv", flags) == expected, "{flags}");
    }
    assert!(scratch.summary()["reruns"].as_u64() > Some(0));
}

#[test]
fn several_files_get_a_folder_each_and_a_bad_one_stops_no_other() {
    let scratch = Scratch::new();
    for seed in 1..=3 {
        scratch.run(&format!("simulate --out events/{seed} --seed {seed} {SMALL}")).success();
    }
    scratch.write("events/bad.csv", "hit_id,sector\n");
    let files = "events/1/hits.csv events/bad.csv events/2/hits.csv events/3/hits.csv events/missing.csv";
    let run = scratch
        .run(&format!("reconstruct {files} --out all --batch 2 --pipeline 2 --backend auto --backend cpu"));
    assert_error(run, &["bad.csv", "missing.csv", "2 of 5 events failed"]);
    for seed in 1..=3 {
        let [tracks, _] = scratch.reconstruct(&format!("events/{seed}/hits.csv"), "");
        assert!(scratch.read(&format!("all/{seed}/hits/tracks.csv")) == tracks);
    }
}

#[test]
fn without_the_fit_there_are_no_tracks_not_even_old_ones() {
    let scratch = Scratch::with_event(SMALL);
    scratch.reconstruct("event/hits.csv", "");
    scratch.run("reconstruct event/hits.csv --out out --steps sector,merge").success();
    assert!(scratch.summary()["tracks"].is_null() && !scratch.path("out/tracks.csv").exists());
}

#[test]
fn an_impossible_request_is_refused_before_any_file_is_read() {
    let scratch = Scratch::new();
    for (flags, cause) in [
        ("--steps sector,fit", "comes from step merge"),
        ("--steps sector --gpu-steps fit --backend check", "not among the steps to run"),
        ("--gpu-steps sector --backend cpu", "when the backend is cpu"),
        ("--streams 0", "from 1 to 256"),
        ("--dump d --dump-only link", "only grids, links"),
        ("--launch-sizes sizes.toml", "sizes.toml"),
        ("other.csv --repeat 2", "--repeat takes one event"),
    ] {
        assert_error(scratch.run(&format!("reconstruct missing.csv --out out {flags}")), &[cause]);
    }
}

#[test]
fn timings_traces_and_logs_name_the_kernels() {
    let scratch = Scratch::with_event(SMALL);
    let run = |flags: &str| scratch.run(&format!("reconstruct event/hits.csv --out out {flags}")).success();
    let table = stdout(run("--timings --trace trace.json --streams 2"));
    assert!(
        ["\nmerge ", "  TrackletConstructor ", "GB/s", "memory: peak"]
            .iter()
            .all(|part| table.contains(part)),
        "{table}"
    );
    assert!(scratch.summary()["steps"]["fit"].as_f64() > Some(0.0));
    let trace: Value = serde_json::from_str(&scratch.read("trace.json")).unwrap();
    assert_eq!(
        trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == "BuildRowGrids").count(),
        2
    );

    let logged = [1, 2, 3].map(|level| stderr(run(&format!("--debug {level}"))));
    let seen = logged.each_ref().map(|log| [log.contains("launch FitTracks"), log.contains("allocate")]);
    assert_eq!(seen, [[false, false], [true, false], [true, true]]);
}

#[test]
fn dumps_of_two_runs_are_compared() {
    let scratch = Scratch::with_event(SMALL);
    for flags in ["--dump a --backend cpu", "--dump b --threads 1", "--dump c --bz 4.9"] {
        scratch.reconstruct("event/hits.csv", &format!("{flags} --dump-only grids,seeds,fitted,constructed"));
    }
    assert!(stdout(scratch.run("compare a b").success()).ends_with("tables are the same.\n"));
    assert_error(
        scratch.run("compare a c"),
        &["first differ in step sector, constructed.round0.tracklets[0]: inner.state."],
    );
    assert_error(scratch.run("compare a event"), &["event is not a whole dump"]);
}

#[test]
fn occupancy_is_drawn_for_each_round() {
    let scratch = Scratch::with_event(SMALL);
    scratch.reconstruct("event/hits.csv", "--occupancy lanes.svg");
    let picture = scratch.read("lanes.svg");
    assert!(
        picture.starts_with("<svg") && picture.matches("% busy").count() == 4 && picture.contains("<path")
    );
}

#[test]
fn with_no_flags_events_are_batched_and_overlapped_which_changes_no_byte_and_no_order() {
    let scratch = Scratch::new();
    let all = scratch.simulate_events(3);
    for number in 0..12 {
        let single = scratch.read(&format!("events/{}/hits.csv", number % 3 + 1));
        let text = match number {
            3 | 8 => "hit_id,sector\n",
            5 => &all,
            1 | 6 => single.trim_end(),
            _ => &single,
        };
        scratch.write(&format!("in/{number:02}.csv"), text);
    }
    let run = |flags: &str| {
        _ = std::fs::remove_dir_all(scratch.path("out"));
        let output = scratch.run(&format!("reconstruct in --out out {flags}")).code(1).get_output().clone();
        let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let fates = Vec::from_iter(out.lines().map(|line| line.rsplit(", ").next().unwrap().to_owned()));
        let is_of_a_file = |line: &&str| line.starts_with("warning") || line.starts_with("error");
        let said = Vec::from_iter(error.lines().filter(is_of_a_file).map(String::from));
        let summary: Value = serde_json::from_str(&scratch.read("out/11/summary.json")).unwrap();
        (summary["batch"].clone(), (scratch.files("out"), fates, said))
    };
    let (alone, expected) = run("--threads 1 --batch 1 --pipeline 1");
    let (together, found) = run("--threads 4");
    assert_eq!([alone, together], [1, 12]);
    assert_eq!([expected.1.len(), expected.2.len()], [12, 5]);
    assert!(found == expected);
}
