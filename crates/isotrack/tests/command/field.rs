//! The field is never guessed.

use crate::layout::rewrite;
use crate::support::{SMALL, Scratch, assert_error, stderr, stdout};

/// An event in -5 kG, and its clusters without the field in `other.csv`.
fn without_field() -> Scratch {
    let scratch = Scratch::with_event(&format!("{SMALL} --bz -5"));
    rewrite(&scratch, "hit_id,sector,row,x,y,z,charge", |row| row.map(|it| it.to_string()).join(","));
    scratch
}

#[test]
fn it_comes_from_the_flag_the_settings_or_the_file_in_that_order() {
    let scratch = without_field();
    assert_error(scratch.run("reconstruct other.csv --out out"), &["other.csv", "--bz", "kG"]);
    assert_error(scratch.run("tune other.csv"), &["other.csv", "--bz", "kG"]);
    assert!(!scratch.path("out").exists());

    let [expected, _] = scratch.reconstruct("other.csv", "--bz -5");
    scratch.write("printed.toml", stdout(scratch.run("settings --bz -0.5T").success()));
    scratch.write("two.toml", "bz = 2\n");
    for arguments in
        ["event/hits.csv", "other.csv --settings printed.toml", "other.csv --settings two.toml --bz -5kG"]
    {
        let line = stdout(scratch.run(&format!("reconstruct {arguments} --out out")).success());
        assert!(line.contains("bz -5 kG and geometry run3"), "{line}");
        assert!(scratch.read("out/tracks.csv") == expected, "{arguments}");
    }
    let warning = stderr(scratch.run("reconstruct event/hits.csv --out out --settings two.toml").success());
    assert!(warning.contains("records a field of -5 kG, but 2 kG is used"), "{warning}");

    // What was done in a given field is not what the file's own would give.
    scratch.run("reconstruct event/hits.csv --out out --resume").success();
    assert!(scratch.read("out/tracks.csv") == expected);
}

#[test]
fn each_file_has_its_own() {
    let scratch = Scratch::new();
    let files = [("5", "csv"), ("-5", "parquet"), ("0", "root")];
    for (bz, format) in files {
        scratch.run(&format!("simulate --out events/{bz} {SMALL} --bz {bz} --format {format}")).success();
    }
    scratch.run("reconstruct events --out all --batch 2 --pipeline 2").success();
    for (bz, format) in files {
        let [expected, _] = scratch.reconstruct(&format!("events/{bz}/hits.{format}"), &format!("--bz {bz}"));
        assert!(scratch.read(&format!("all/{bz}/hits/tracks.csv")) == expected, "{bz}");
    }
    scratch.write("mixed.csv", scratch.read("events/5/hits.csv") + "999999,3,0,85.2,1.5,20.0,9,-5\n");
    assert_error(scratch.run("reconstruct mixed.csv --out out"), &["mixed.csv, line", "bz_kg is not 5"]);
}

#[test]
fn tesla_and_a_false_zero_are_caught() {
    let scratch = without_field();
    for command in ["reconstruct other.csv --out out", "simulate --out out"] {
        assert!(stderr(scratch.run(&format!("{command} --bz -0.5")).code(2)).contains("tesla"));
    }
    for (settings, cause) in
        [("bz = 0.5", "tesla"), ("bz = 0", "long tracks curve"), ("[field]\nbz = 5", "at the top")]
    {
        scratch.write("field.toml", settings);
        assert_error(scratch.run("reconstruct other.csv --out out --settings field.toml"), &[cause]);
    }
    assert_error(scratch.run("reconstruct other.csv --out out --bz 0"), &["other.csv", "long tracks curve"]);
    assert!(!scratch.path("out").exists());
    scratch.reconstruct("other.csv", "--bz 0kG");
}

#[test]
fn a_recorded_field_is_doubted_as_a_given_one_is() {
    let scratch = Scratch::with_event(crate::support::SMALL);
    let hits = scratch.read("event/hits.csv");
    for (heading, value, cause) in
        [("bz_kg", "0.5", "looks like tesla"), ("bz_kg [T]", "2", "must be in kG"), ("bz_kg", "0", "curve")]
    {
        let last = |line| if line == 0 { heading } else { value };
        let lines = hits
            .lines()
            .enumerate()
            .map(|(at, line)| format!("{},{}\n", line.rsplit_once(',').unwrap().0, last(at)));
        scratch.write("changed.csv", String::from_iter(lines));
        assert_error(scratch.run("reconstruct changed.csv --out out"), &[cause]);
    }
}
