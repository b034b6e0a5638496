//! What the command says and does when a device fails.

use std::time::Duration;

use crate::support::{SMALL, Scratch, assert_error, stderr};

const RECONSTRUCT: &str = "reconstruct event/hits.csv --out out";

fn recoveries(scratch: &Scratch) -> Vec<String> {
    serde_json::from_value(scratch.summary()["recoveries"].clone()).unwrap()
}

/// An event, and its `tracks.csv`.
fn event() -> (Scratch, String) {
    let scratch = Scratch::with_event(SMALL);
    let [tracks, _] = scratch.reconstruct("event/hits.csv", "--backend cpu");
    std::fs::remove_dir_all(scratch.path("out")).unwrap();
    (scratch, tracks)
}

#[test]
fn a_recovery_is_told_on_stderr_and_in_the_summary() {
    let (scratch, tracks) = event();
    for (flags, count, last) in [
        ("--inject-fault 40", 1, "running the event again"),
        ("--inject-fault 40.. --cpu-fallback", 2, "finishing the event on the CPU"),
        ("--inject-fault 40.. --backend auto", 2, "finishing the event on the CPU"),
        ("--inject-fault illegal:40", 1, "in a fresh process"),
        ("--inject-fault illegal:200 --repeat 9 --graphs --pipeline 2", 1, "in a fresh process"),
    ] {
        let said = stderr(scratch.run(&format!("{RECONSTRUCT} {flags}")).success());
        let told = recoveries(&scratch);
        assert!(
            told.len() == count && told[count - 1].ends_with(last) && said.contains(&told[count - 1]),
            "{flags}: {said}"
        );
        assert!(scratch.read("out/tracks.csv") == tracks, "{flags}");
    }
}

#[test]
fn an_event_that_cannot_be_saved_writes_nothing() {
    let (scratch, _) = event();
    for (flags, cause) in [
        ("--inject-fault 40.. --cpu-fallback=no", "injected fault in operation"),
        ("--memory-limit 100K", "of device memory, which is over the limit of 100.0 KiB"),
    ] {
        assert_error(scratch.run(&format!("{RECONSTRUCT} {flags}")), &[cause]);
        assert!(!scratch.path("out/summary.json").exists());
    }
}

#[test]
fn a_fresh_process_takes_over_standard_input_and_the_remaining_files() {
    let (scratch, tracks) = event();
    let hits = scratch.read("event/hits.csv");
    ["a.csv", "b.csv"].iter().for_each(|name| scratch.write(name, &hits));
    let mut command = scratch
        .command("reconstruct a.csv missing.csv - b.csv --out out --inject-fault illegal:110 --pipeline 2");
    let said = stderr(command.write_stdin(hits).assert().code(1));
    assert!(
        said.matches("missing.csv").count() == 1
            && said.contains("fresh process")
            && said.contains("1 of 4 events failed"),
        "{said}"
    );
    assert!(["a", "-", "b"].iter().all(|name| scratch.read(&format!("out/{name}/tracks.csv")) == tracks));
}

#[test]
fn an_event_that_has_spoiled_two_processes_is_finished_on_the_cpu() {
    let (scratch, tracks) = event();
    let mut command = scratch.command(&format!("{RECONSTRUCT} --backend check --gpu-steps sector"));
    command
        .env("ISOTRACK_RESTART", r#"{"next":0,"failures":0,"recoveries":["once","twice"]}"#)
        .assert()
        .success();
    assert!(scratch.read("out/tracks.csv") == tracks && scratch.summary()["backend"] == "cpu");
    assert_eq!(recoveries(&scratch), ["once", "twice"]);
}

#[test]
fn a_stuck_kernel_ends_in_an_error_for_every_event_and_the_process_exits() {
    let (scratch, _) = event();
    scratch.write("b.csv", scratch.read("event/hits.csv"));
    let mut command = scratch.command(&format!("{RECONSTRUCT} b.csv --inject-fault hang:40 --timeout 5"));
    // This limit only keeps a hang from stalling the suite.
    let said = stderr(command.timeout(Duration::from_secs(300)).assert().code(1));
    assert_eq!(said.matches("is stuck: it did not answer within 5s").count(), 2, "{said}");
}
