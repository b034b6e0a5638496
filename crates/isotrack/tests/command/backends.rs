//! The choice of device, and that it never changes the output.

use assert_cmd::assert::Assert;

use crate::support::{BUSY, SMALL, Scratch, assert_error, isotrack, stderr, stdout};

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let scratch = Scratch::with_event(BUSY);
    let alone = scratch.reconstruct("event/hits.csv", "--backend cpu --threads 1");
    assert!(alone[0].lines().count() > 500);
    for threads in [3, 16] {
        assert!(
            scratch.reconstruct("event/hits.csv", &format!("--backend cpu --threads {threads}")) == alone
        );
        assert_eq!(scratch.summary()["processors"], threads);
    }
}

#[test]
#[ignore = "needs a GPU"]
fn the_selected_gpu_gives_the_bytes_of_the_cpu() {
    for detector in ["", "--geometry run2 --bz -5", "--bz 0"] {
        let scratch = Scratch::with_event(&format!("--centrality 20 {detector}"));
        let on_gpu = scratch.reconstruct("event/hits.csv", &format!("{detector} --repeat 3"));
        assert_ne!(scratch.summary()["backend"], "cpu", "no GPU was selected");
        assert!(
            on_gpu == scratch.reconstruct("event/hits.csv", &format!("{detector} --backend cpu")),
            "{detector}"
        );
    }
}

/// Reconstructs a small event with every GPU hidden, so that all machines behave alike.
fn without_gpus(variable: Option<&str>, flags: &str) -> (Scratch, Assert) {
    let scratch = Scratch::with_event(SMALL);
    let mut command = scratch.command(&format!("reconstruct event/hits.csv --out out {flags}"));
    command.env("ISOKERN_ROCM_DIR", scratch.path("event"));
    command.env("CUDA_VISIBLE_DEVICES", "").env_remove("ISOKERN_BACKEND");
    let run = command.envs(variable.map(|backend| ("ISOKERN_BACKEND", backend))).assert();
    (scratch, run)
}

#[test]
fn auto_takes_the_cpu_when_there_is_no_gpu_and_says_so() {
    let (scratch, run) = without_gpus(None, "");
    assert!(stderr(run.success()).to_lowercase().contains("cpu"));
    assert_eq!(scratch.summary()["backend"], "cpu");
}

#[test]
fn the_flag_beats_the_variable() {
    let (scratch, run) = without_gpus(Some("cuda"), "--backend cpu");
    run.success();
    assert_eq!(scratch.summary()["backend"], "cpu");
}

#[test]
fn a_missing_backend_is_an_error_and_never_a_fallback() {
    for (variable, flags) in [(Some("cuda"), ""), (Some("cpu"), "--backend cuda")] {
        let (scratch, run) = without_gpus(variable, flags);
        assert_error(run, &["cuda", "not available"]);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn without_rocm_hip_says_so_and_auto_moves_on() {
    let parts = ["\"hip\" is not available", "libamdhip64.so was not found", "Install ROCm 6"];
    assert_error(without_gpus(None, "--backend hip").1, &parts);
    assert!(stderr(without_gpus(None, "").1.success()).contains("hip: libamdhip64.so was not found"));
}

#[test]
fn an_unknown_backend_lists_the_known_ones() {
    assert_error(without_gpus(None, "--backend abacus").1, &["abacus", "cpu", "cuda"]);
}

#[test]
fn devices_lists_the_cpu_and_why_cuda_is_unusable() {
    let list = stdout(isotrack("devices").env("CUDA_VISIBLE_DEVICES", "").assert().success());
    assert!(list.lines().any(|line| line.starts_with("cpu") && line.contains("thread")), "{list}");
    assert!(list.lines().any(|line| line.starts_with("cuda") && line.contains("unusable: ")), "{list}");
}
