//! What a run does with isotrack's own earlier files, and with another run.

use std::fs;

use crate::support::{SMALL, Scratch, assert_error, stderr};

/// The folders below `out/` that have any file.
fn folders(scratch: &Scratch) -> Vec<String> {
    let folder = |name: String| name.rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned();
    let mut folders = Vec::from_iter(scratch.files("out").into_keys().map(folder));
    folders.sort();
    folders.dedup();
    folders
}

#[test]
fn old_results_do_not_stay_beside_new_ones() {
    let scratch = Scratch::new();
    let three = scratch.simulate_events(3);
    let two = String::from_iter(three.split_inclusive('\n').filter(|line| !line.ends_with(",3\n")));
    let run = |arguments: &str| scratch.run(&format!("reconstruct {arguments} --out out"));
    for flags in ["", "--resume"] {
        scratch.write("all.csv", &three);
        run("all.csv --dump dumps --dump-only seeds").success();
        scratch.run("report out/event-2").success();
        scratch.run("report out/event-3").success();
        scratch.write("all.csv", &two);
        run(&format!("all.csv --dump dumps --dump-only passes {flags}")).success();
        assert_eq!(folders(&scratch), ["event-1", "event-2"]);
        assert!(
            !["out/event-2/report.html", "out/event-3", "dumps/event-3"]
                .iter()
                .any(|it| scratch.path(it).exists())
        );
        assert!(!scratch.files("dumps").keys().any(|name| name.contains("seeds")));
    }
    run("absent.csv").code(1);
    assert_eq!(folders(&scratch), ["event-1", "event-2"]);
    run("events/1/hits.csv").success();
    assert_eq!(folders(&scratch), ["."]);
    run("events").success();
    assert_eq!(folders(&scratch), ["1/hits", "2/hits", "3/hits"]);
    run("events/1/hits.csv events/2/hits.csv --resume").success();
    assert_eq!(folders(&scratch), ["1/hits", "2/hits", "3/hits"]);

    // Neither a stranger's file nor the results of another --out are stale.
    scratch.write("out/3/notes.txt", "mine");
    scratch.run("reconstruct events/3/hits.csv --out out/own").success();
    run("events/1/hits.csv events/2/hits.csv").success();
    assert_eq!(folders(&scratch), ["1/hits", "2/hits", "3", "own"]);
}

#[test]
fn a_new_event_does_not_lie_beside_the_old_one_s_tracks() {
    let scratch = Scratch::with_event(SMALL);
    let simulate = |seed| scratch.run(&format!("simulate --out here {SMALL} --seed {seed}")).success();
    simulate(1);
    scratch.run("reconstruct here/hits.csv --out here --dump here/dump").success();
    scratch.run("report here").success();
    // Nor are its own tables taken for clusters.
    scratch.run("reconstruct here --out out").success();
    simulate(2);
    assert!(!scratch.path("here/tracks.csv").exists() && !scratch.path("here/report.html").exists());

    scratch.run("reconstruct event/hits.csv --out here").success();
    simulate(3);
    assert!(scratch.path("here/tracks.csv").exists());
}

#[test]
fn its_own_file_is_kept_if_it_is_an_input() {
    let scratch = Scratch::with_event(SMALL);
    scratch.reconstruct("event/hits.csv", "--trace trace.json");
    let before = scratch.files(".");
    fs::hard_link(scratch.path("out/tracks.csv"), scratch.path("linked.csv")).unwrap();
    for (arguments, name) in [
        ("out/../out/tracks.csv", "out/tracks.csv"),
        ("linked.csv", "out/tracks.csv"),
        ("event/hits.csv trace.json --trace ./trace.json", "trace.json"),
    ] {
        let run = scratch.run(&format!("reconstruct {arguments} --out out --bz 5"));
        assert_error(run, &[&format!("{name} is an input")]);
    }
    fs::remove_file(scratch.path("linked.csv")).unwrap();
    assert_error(scratch.run("report out --out out/summary.json"), &["summary.json is in the way"]);
    assert_error(
        scratch.run("reconstruct event/hits.csv --out new --trace new/tracks.csv"),
        &["another output"],
    );
    assert!(scratch.files(".") == before);
}

#[test]
fn a_dash_is_no_output() {
    let scratch = Scratch::new();
    for arguments in [
        "simulate --out",
        "report out --out",
        "tune a --out",
        "reconstruct a --out",
        "reconstruct a --out b --dump",
    ] {
        assert!(stderr(scratch.run(&format!("{arguments} -")).code(2)).contains("standard output"));
    }
    assert!(scratch.files(".").is_empty());
}

#[cfg(unix)]
#[test]
fn a_second_run_is_kept_out_until_the_first_has_ended() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let scratch = Scratch::with_event(SMALL);
    let mut first = Command::new(crate::support::binary());
    first.args(["reconstruct", "-", "--out", "out"]).current_dir(scratch.path(""));
    let mut first = first.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // No pipe holds this much, so the first run has begun to read.
    first.stdin.as_mut().unwrap().write_all(&[b'\n'; 2 << 20]).unwrap();
    for second in [
        "reconstruct event/hits.csv --out ./out/",
        "reconstruct event/hits.csv --out out/below",
        "simulate --out out",
        "report out",
    ] {
        assert_error(scratch.run(second), &["another isotrack is writing"]);
    }
    first.kill().and_then(|()| first.wait()).unwrap();
    scratch.reconstruct("event/hits.csv", "");
    assert_eq!(scratch.files("out").len(), 3);
}

#[test]
fn resuming_loses_no_results_of_a_missing_or_another_file() {
    let scratch = Scratch::with_event("--system pp");
    for name in ["first/a.csv", "first/b.csv", "second/a.csv", "second/c.csv"] {
        fs::create_dir_all(scratch.path(name).parent().unwrap()).unwrap();
        scratch.write(name, scratch.read("event/hits.csv"));
    }
    let both = "reconstruct first/a.csv first/b.csv --out out --resume";
    scratch.run(both).success();
    let before = scratch.files("out");
    fs::remove_file(scratch.path("first/b.csv")).unwrap();
    scratch.run(both).code(1);
    assert_error(
        scratch.run("reconstruct second --out out --resume"),
        &["holds the results of", "first/a.csv"],
    );
    assert!(scratch.files("out") == before);
}
