//! Many events in a file or a folder, and runs that are broken off and resumed.

use std::fs;

use crate::support::{SMALL, Scratch, assert_error, stdout};

#[test]
fn each_event_of_a_file_gets_the_tracks_that_it_gets_alone() {
    let scratch = Scratch::new();
    scratch.write("all.csv", scratch.simulate_events(3));
    scratch.run("reconstruct events --out alone").success();
    for flags in ["", "--batch 2 --pipeline 2", "--inject-fault illegal:200"] {
        scratch.run(&format!("reconstruct all.csv --out out {flags}")).success();
        for event in 1..=3 {
            assert!(
                scratch.files(&format!("out/event-{event}")) == scratch.files(&format!("alone/{event}/hits"))
            );
        }
        fs::remove_dir_all(scratch.path("out")).unwrap();
    }
    assert_error(
        scratch.run("reconstruct all.csv --out out --repeat 2"),
        &["takes one event, but there are 3"],
    );
}

#[test]
fn a_bad_event_stops_no_other_and_no_name_leads_out_of_the_folder() {
    let scratch = Scratch::new();
    let lines = ["../up", "7", "7.0", "12"].map(|event| format!("{event},1,3,0,85.2,1.5,20.0\n"));
    scratch.write("all.csv", "event,hit_id,sector,row,x,y,z\n".to_owned() + &lines.concat());
    let parts = ["all.csv, line 4: hit_id 1 is used twice, first in line 3", "1 of 3 events failed"];
    assert_error(scratch.run("reconstruct all.csv --out out --bz 5"), &parts);
    let summaries = scratch.files("out").into_keys().filter(|name| name.ends_with(".json"));
    assert!(summaries.eq(["event-..%2Fup/summary.json", "event-12/summary.json"]));
}

#[test]
fn resuming_redoes_only_what_is_missing_or_stale() {
    let scratch = Scratch::new();
    scratch.write("events/all.csv", scratch.simulate_events(3));
    let redone = |flags: &str| {
        let said =
            stdout(scratch.run(&format!("reconstruct events --out events/out --resume {flags}")).success());
        Vec::from_iter(said.lines().filter_map(|line| Some(line.split_once("to events/out/")?.1.to_owned())))
    };
    assert_eq!(redone("").len(), 6);
    let expected = scratch.files("events/out");
    assert_eq!(redone("--threads 1"), [""; 0]);

    fs::remove_file(scratch.path("events/out/1/hits/summary.json")).unwrap();
    fs::remove_file(scratch.path("events/out/all/event-2/assignments.csv")).unwrap();
    scratch.write("events/3/hits.csv", scratch.read("events/3/hits.csv") + "\n");
    assert_eq!(redone("--batch 2"), ["1/hits", "3/hits", "all/event-2"]);
    assert!(scratch.files("events/out") == expected);
    for flags in ["--bz 4.9", "--bz 4.9 --labels", "--bz 4.9 --labels --format root"] {
        assert_eq!([redone(flags).len(), redone(flags).len()], [6, 0], "{flags}");
    }
}

#[test]
fn a_folder_without_clusters_is_named() {
    let scratch = Scratch::new();
    scratch.write("events/notes.txt", "");
    assert_error(scratch.run("reconstruct events --out out"), &["events holds no file of clusters"]);
}

/// A limit on the size of files kills the process in the middle of a write or, with the signal ignored, fails it.
#[cfg(unix)]
#[test]
fn a_kill_or_a_full_disk_leaves_the_old_results_whole() {
    let scratch = Scratch::with_event(SMALL);
    for format in ["csv", "parquet", "root"] {
        let arguments = format!("reconstruct event/hits.csv --out out --backend cpu --format {format}");
        scratch.run(&arguments).success();
        let expected = scratch.files("out");
        for (trap, code) in [("trap '' XFSZ;", Some(1)), ("", None)] {
            let mut shell = std::process::Command::new("sh");
            shell.args(["-c", &format!("{trap} ulimit -c 0; ulimit -f 4; exec \"$0\" {arguments}")]);
            shell.arg(crate::support::binary()).current_dir(scratch.path("")).env("TMPDIR", scratch.path(""));
            assert_eq!(shell.output().unwrap().status.code(), code, "{format}");
            let mut left = scratch.files("out");
            left.retain(|name, _| code.is_some() || !name.starts_with(".isotrack"));
            assert!(left == expected, "{format}: {:?}", left.keys());
        }
        scratch.run(&arguments).success();
        assert!(scratch.files("out") == expected);
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_launcher_is_noticed_without_the_feature() {
    let scratch = Scratch::with_event(SMALL);
    let run = scratch.command("reconstruct event --out out").env("PMI_SIZE", "3").assert();
    assert!(crate::support::stderr(run.success()).contains("--features mpi"));
}
