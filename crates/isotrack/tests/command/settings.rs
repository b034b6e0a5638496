//! Settings, and the flags that change what is reconstructed.

use crate::support::{BUSY, SMALL, Scratch, assert_error, stdout};

#[test]
fn the_printed_settings_change_nothing_and_an_edit_does() {
    let scratch = Scratch::with_event(&format!("{SMALL} --geometry run2"));
    let printed = stdout(scratch.run("settings --geometry run2").success());
    scratch.write("all.toml", &printed);
    scratch.write("long.toml", printed.replace("min_clusters = 15", "min_clusters = 150"));
    let [usual, all, long] = ["", "--settings all.toml", "--settings long.toml"]
        .map(|flags| scratch.reconstruct("event/hits.csv", &format!("--geometry run2 {flags}")));
    assert!(usual == all && long[0].len() < usual[0].len());
    assert_eq!(scratch.summary()["settings"]["tracks"]["min_clusters"], 150);
}

#[test]
fn an_unknown_key_is_refused_with_the_nearest() {
    let scratch = Scratch::new();
    scratch.write("cuts.toml", "[following]\nmax_mised_rows = 4\n");
    let run = scratch.run("reconstruct hits.csv --out out --settings cuts.toml");
    assert_error(
        run,
        &["cuts.toml", "no setting following.max_mised_rows", "nearest is following.max_missed_rows"],
    );
}

#[test]
fn a_frame_in_a_mapped_field_is_reconstructed_and_labelled() {
    let scratch = Scratch::with_event(&format!("{BUSY} --collisions 3 --rate 50 --field map"));
    assert!(scratch.read("event/hits.csv").starts_with("hit_id,sector,row,x,y,time,charge,bz_kg\n"));
    let [uniform, mapped] = ["", "--field map --labels"].map(|flags| {
        scratch.reconstruct("event/hits.csv", flags);
        scratch.score("event out")
    });
    assert!(mapped["efficiency"].as_f64() > Some(0.99), "{mapped}");
    assert!(mapped["pt_resolution"].as_f64() < uniform["pt_resolution"].as_f64(), "{mapped} {uniform}");

    let labels = scratch.read("out/labels.csv");
    assert_eq!(labels.matches(",fitted").count(), scratch.read("out/assignments.csv").lines().count() - 1);
    assert!(
        labels.starts_with("hit_id,track_id,role\n")
            && labels.contains(",attached")
            && labels.contains(",arc")
    );
    scratch.reconstruct("event/hits.csv", "");
    assert!(!scratch.path("out/labels.csv").exists());
}
