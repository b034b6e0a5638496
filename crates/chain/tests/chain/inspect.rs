//! Profiles, traces and dumps.

use std::fs;

use isokern_chain::{Config, Dump, Result};
use serde_json::Value;

use crate::{ROWS, SWEEPS, WIDTH, check, device, plate, runner};

#[test]
fn a_profile_has_each_launch_and_copy_on_its_stream() -> Result<()> {
    let mut runner = runner(&check(), &Config::new().streams(2).gpu_steps(["diffuse"]).profile(true))?;
    let mut profile = runner.run(&plate(0))?.profile;
    profile.merge(runner.run(&plate(1))?.profile);
    let table = profile.to_string();
    let words = |start: &str| {
        Vec::from_iter(table.lines().find(|line| line.starts_with(start)).unwrap().split_whitespace())
    };
    assert_eq!(words("  Sweep")[1], (2 * SWEEPS).to_string(), "{table}");
    assert!(
        words("  upload").ends_with(&["GB/s"]) && words("  download")[3] == (4 * WIDTH * ROWS).to_string(),
        "{table}"
    );

    let mut text = Vec::new();
    profile.write_trace(&mut text).unwrap();
    let trace: Value = serde_json::from_slice(&text).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let named = |name: &'static str| events.iter().filter(move |event| event["name"] == name);
    assert!(named("process_name").map(|it| &it["args"]["name"]).eq(["check:0", "cpu:0"]));
    let mut threads: Vec<_> = named("Sweep").map(|it| it["tid"].as_u64()).collect();
    assert_eq!(threads.len(), 2 * 2 * SWEEPS);
    threads.sort();
    threads.dedup();
    assert_eq!(threads.len(), 2);
    assert!(named("Sweep").all(|it| it["dur"].as_f64() > Some(0.0) && it["args"]["step"] == "diffuse"));
    Ok(())
}

#[test]
fn dumps_are_stored_whole_and_name_their_first_difference() -> Result<()> {
    let dump =
        |device, plate: &[f32]| runner(&device, &Config::new().dump(["plate"]))?.run(plate).map(|it| it.dump);
    let (mut input, folder) = (vec![0.0; WIDTH * ROWS], tempfile::tempdir().unwrap());
    let cold = dump(device(), &input)?;
    cold.write(folder.path()).unwrap();
    assert_eq!(Dump::read(folder.path()).unwrap(), cold);
    assert_eq!(cold.first_difference(&dump(check(), &input)?), None);

    // In three sweeps, heat gets three rows up.
    input[4 * WIDTH + 2] = 125.0;
    let difference = cold.first_difference(&dump(device(), &input)?).unwrap().to_string();
    assert_eq!(
        difference,
        format!("step measure, plate[{}]: value is 0.0 in the first run and 1.0 in the second", WIDTH + 2)
    );
    assert!(
        cold.first_difference(&Dump::default()).unwrap().to_string().ends_with("only the first run has it")
    );

    for (index, cause) in
        [("", "does not start with"), ("isokern dump, format 1\n../0-a-b.csv", "is not a file name")]
    {
        fs::write(folder.path().join("index.txt"), index).unwrap();
        assert!(Dump::read(folder.path()).unwrap_err().to_string().contains(cause));
    }
    Ok(())
}
