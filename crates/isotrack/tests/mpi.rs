//! Three ranks of Open MPI on this machine give the bytes of a single process.

#[allow(dead_code)]
#[path = "command/support.rs"]
mod support;

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;
use support::{Scratch, assert_error, binary, stdout};

/// This only keeps a hang from stalling the suite.
const LIMIT_S: u64 = 300;

/// Each rank leaves its process id in a file. `arguments` go through its shell.
fn mpirun(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = Command::new("mpirun");
    command.args(["-n", "3", "--oversubscribe", "--bind-to", "none", "--timeout", &LIMIT_S.to_string()]);
    command.args("--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo".split(' '));
    command.envs(["OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"].map(|name| (name, "1")));
    let script =
        format!("RANK=$OMPI_COMM_WORLD_RANK; echo $$ >pid.$RANK; exec \"$0\" reconstruct {arguments}");
    command.args(["sh", "-c", &script]).arg(binary()).current_dir(scratch.path("")).stdin(Stdio::null());
    command
}

fn rank_of(scratch: &Scratch, folder: &str) -> Option<u64> {
    let summary = fs::read(scratch.path(format!("out/{folder}/summary.json"))).ok()?;
    serde_json::from_slice::<Value>(&summary).unwrap()["rank"].as_u64()
}

#[test]
fn ranks_share_files_and_their_events_and_go_on_after_a_bad_one() {
    let scratch = Scratch::new();
    scratch.write("events/all.csv", scratch.simulate_events(6));
    scratch.write("events/bad.csv", "x,y\n");
    scratch.run("reconstruct events --out alone --format parquet").code(1);

    let run = mpirun(&scratch, "events --out out --format parquet").assert();
    let lines = String::from_utf8_lossy(&run.get_output().stdout).matches("written to").count();
    assert_error(run, &["bad.csv", "1 of 13 events failed"]);
    assert!(lines == 12 && scratch.files("out") == scratch.files("alone"));
}

#[test]
fn free_ranks_take_the_work_of_a_busy_one_and_a_killed_run_resumes() {
    let scratch = Scratch::new();
    scratch.simulate_events(8);
    scratch.run("reconstruct events --out alone").success();

    // Whichever rank gets the first event waits for ever at a pipe.
    let (first, hits) = (scratch.path("events/1/hits.csv"), scratch.read("events/1/hits.csv"));
    fs::remove_file(&first).unwrap();
    Command::new("mkfifo").arg(&first).assert().success();
    let arguments = "events --out out --geometry run3";
    let (mut job, start) = (
        mpirun(&scratch, arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
        Instant::now(),
    );
    let busy = loop {
        let ranks = (2..=8).map(|event| rank_of(&scratch, &format!("{event}/hits")));
        if let Some(ranks) = ranks.collect::<Option<BTreeSet<_>>>() {
            break (0..3).find(|rank| !ranks.contains(rank)).unwrap();
        }
        assert!(job.try_wait().unwrap().is_none() && start.elapsed().as_secs() < LIMIT_S);
        thread::sleep(Duration::from_millis(20));
    };
    let pid = scratch.read(&format!("pid.{busy}"));
    Command::new("sh").args(["-c", "kill -KILL $0", pid.trim()]).assert().success();
    assert!(!job.wait().unwrap().success());

    fs::remove_file(&first).unwrap();
    fs::write(&first, hits).unwrap();
    let said = stdout(mpirun(&scratch, &format!("{arguments} --resume")).assert().success());
    assert!(
        said.matches("written to").count() == 1 && said.contains("7 of 8 events were complete"),
        "{said}"
    );
    assert!(scratch.files("out") == scratch.files("alone"));
}

#[test]
fn a_rank_that_cannot_work_leaves_its_share_to_the_others() {
    let scratch = Scratch::new();
    scratch.write("all.csv", scratch.simulate_events(4));
    scratch.run("reconstruct all.csv --out alone").success();
    let run =
        mpirun(&scratch, "all.csv --out out --backend $([ $RANK = 0 ] && echo abacus || echo cpu)").assert();
    assert_error(run, &["rank 0: ", "abacus", "1 of 3 ranks gave up"]);
    assert!(scratch.files("out") == scratch.files("alone"));
}

#[test]
fn ranks_with_different_work_are_refused() {
    let scratch = Scratch::new();
    assert_error(mpirun(&scratch, "$RANK.csv --out out").assert(), &["the ranks differ"]);
}

#[test]
fn a_stranger_s_file_stops_every_rank_and_stale_events_are_removed() {
    let scratch = Scratch::new();
    let all = scratch.simulate_events(4);
    scratch.write("all.csv", &all);
    scratch.write("out/event-3/labels.csv", "mine");
    assert_error(mpirun(&scratch, "all.csv --out out").assert(), &["labels.csv is in the way"]);
    assert!(scratch.files("out").len() == 1 && scratch.read("out/event-3/labels.csv") == "mine");

    fs::remove_file(scratch.path("out/event-3/labels.csv")).unwrap();
    mpirun(&scratch, "all.csv --out out").assert().success();
    scratch.write("all.csv", String::from_iter(all.split_inclusive('\n').filter(|it| !it.ends_with(",4\n"))));
    mpirun(&scratch, "all.csv --out out").assert().success();
    scratch.run("reconstruct all.csv --out alone").success();
    assert!(scratch.files("out") == scratch.files("alone"));
}

#[test]
fn a_process_that_only_inherits_a_step_s_variables_works_alone() {
    let scratch = Scratch::with_event(support::SMALL);
    for variables in [&["SLURM_STEP_NUM_TASKS"][..], &["SLURM_STEP_NUM_TASKS", "SLURM_PTY_PORT"]] {
        let mut command = scratch.command("reconstruct event/hits.csv --out out");
        let said = support::stderr(command.envs(variables.iter().map(|name| (name, "4"))).assert().success());
        assert_eq!(said.contains("works alone"), variables.len() == 1, "{said}");
    }
}
