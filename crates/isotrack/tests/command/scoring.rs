//! `simulate` and `score`, with tracks made from the truth.

use serde_json::json;

use crate::support::{SMALL, Scratch, assert_error, gzip};

#[test]
fn the_seed_decides_the_simulated_files() {
    let files = |seed: u32| {
        let scratch = Scratch::with_event(&format!("{SMALL} --seed {seed}"));
        ["hits", "truth", "particles"].map(|name| scratch.read(&format!("event/{name}.csv")))
    };
    assert!(files(5) == files(5) && files(5) != files(6));
}

#[test]
fn the_true_tracks_of_a_simulated_event_score_perfectly() {
    let scratch = Scratch::with_event(&format!("{SMALL} --noise 0"));
    scratch.write("out/assignments.csv", scratch.read("event/truth.csv").replace("particle_id", "track_id"));
    let mut tracks = String::from("track_id,q_over_pt\n");
    for line in scratch.read("event/particles.csv").lines().skip(1) {
        let fields: Vec<&str> = line.split(',').collect();
        if let (Ok(charge), Ok(pt)) = (fields[3].parse::<f64>(), fields[13].parse::<f64>()) {
            tracks += &format!("{},{}\n", fields[0], 1.01 * charge / pt);
        }
    }
    scratch.write("out/tracks.csv", tracks);
    let figures = scratch.score("event out");
    for (name, expected) in
        [("efficiency", 1.0), ("coverage", 1.0), ("fake_rate", 0.0), ("pt_resolution", 0.01)]
    {
        assert_eq!(figures[name], expected, "{name}");
    }
}

#[test]
fn real_events_are_scored_against_their_reference_and_pooled() {
    let scratch = Scratch::new();
    let assignments =
        |hits: u32| (0..hits).fold("hit_id,track_id\n".to_owned(), |text, hit| format!("{text}{hit},4\n"));
    scratch.write("event/reference.csv", "track_id,q_over_pt,phi,eta,clusters\n4,,0.1,0.5,100\n");
    scratch.write("event/reference_hits.csv.gz", gzip(&assignments(100)));
    for (output, hits) in [("long", 80), ("short", 40)] {
        scratch.write(&format!("{output}/tracks.csv"), "track_id,q_over_pt\n4,\n");
        scratch.write(&format!("{output}/assignments.csv"), assignments(hits));
    }
    let figures = scratch.score("event long event short");
    let shown = ["findable", "efficiency", "coverage", "pt_resolution"].map(|name| &figures[name]);
    assert_eq!(json!(shown), json!([2, 0.5, 0.8, null]));
    assert_error(scratch.run("score event long event"), &["needs the folder of its tracks"]);
}

#[test]
fn tracks_of_another_event_are_refused() {
    let scratch = Scratch::with_event(SMALL);
    scratch.write("out/tracks.csv", "track_id,q_over_pt\n0,1.0\n");
    scratch.write("out/assignments.csv", "hit_id,track_id\n999999,0\n");
    assert_error(scratch.run("score event out"), &["was not reconstructed from", "999999"]);
}
