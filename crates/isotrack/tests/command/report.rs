//! `isotrack report`: what the page holds. `tests/browser` tests what it does.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::support::{SMALL, Scratch, assert_error, stderr};

fn reconstructed(event_flags: &str, flags: &str) -> Scratch {
    let scratch = Scratch::with_event(event_flags);
    scratch.run(&format!("reconstruct event/hits.csv --out out {flags}")).success();
    scratch
}

/// The data of the page in `out/`.
fn data(scratch: &Scratch) -> Value {
    let page = scratch.read("out/report.html");
    let (_, rest) = page.split_once("application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn report(scratch: &Scratch, flags: &str) -> Value {
    scratch.run(&format!("report out {flags}")).success();
    data(scratch)
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn card<'a>(report: &'a Value, title: &str) -> Option<&'a Value> {
    items(&report["sections"])
        .flat_map(|section| items(&section["cards"]))
        .find(|card| card["title"] == title)
}

fn clusters(report: &Value) -> Vec<[f64; 3]> {
    let bytes = BASE64_STANDARD.decode(report["event"]["clusters"].as_str().unwrap()).unwrap();
    let cm = |&pair: &[u8; 2]| f64::from(i16::from_le_bytes(pair)) / number(&report["event"]["unitsPerCm"]);
    bytes.as_chunks().0.iter().map(cm).collect::<Vec<_>>().as_chunks().0.to_vec()
}

/// The distance of each helix's end from its track's last cluster, from the smallest.
fn misses(report: &Value) -> Vec<f64> {
    let (clusters, mut end) = (clusters(report), 0);
    let miss = |track: &Value| {
        let helix = &track["helix"];
        let [heading, bend, rise, length] =
            ["heading", "curvature", "tanLambda", "length"].map(|key| number(&helix[key]));
        let mut at = [0, 1, 2].map(|axis| number(&helix["start"][axis]));
        for step in 0..100 {
            let (sin, cos) = (heading + bend * length * (f64::from(step) + 0.5) / 100.0).sin_cos();
            at = [at[0] + cos * length / 100.0, at[1] + sin * length / 100.0, at[2] + rise * length / 100.0];
        }
        end += number(&track["drawn"]) as usize;
        at.iter().zip(clusters[end - 1]).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
    };
    let mut misses: Vec<_> = items(&report["event"]["tracks"]).map(miss).collect();
    misses.sort_by(f64::total_cmp);
    misses
}

#[test]
fn every_cluster_is_there_and_helices_end_at_their_last_ones() {
    for (event, flags) in
        [("", ""), ("", "--bz -5"), ("", "--bz 0"), ("--rate 50", ""), ("", "--geometry run2")]
    {
        let scratch = reconstructed(&format!("{SMALL} {event} {flags}"), flags);
        let (report, summary) = (report(&scratch, ""), scratch.summary());
        let misses = misses(&report);
        assert_eq!([&summary["clusters"], &summary["tracks"]], [clusters(&report).len(), misses.len()]);
        assert!(misses[misses.len() * 3 / 4] < 1.5, "{event} {flags}: {misses:?}");
        assert_eq!(card(&report, "dE/dx against momentum").is_some(), flags != "--bz 0");
    }
}

#[test]
fn truth_adds_plots_that_agree_with_score() {
    let scratch = reconstructed(SMALL, "--timings");
    assert!(card(&report(&scratch, ""), "Efficiency against pT").is_none());

    let (report, score) = (report(&scratch, "--truth event"), scratch.score("event out"));
    let figures = &card(&report, "Figures of isotrack score").unwrap()["rows"];
    assert_eq!(figures[0][1], score["findable"].to_string());
    assert_eq!(figures[1][1], format!("{:.2}%", 100.0 * number(&score["efficiency"])));
    for (title, bounds) in [("Efficiency against pT", 50.0..=100.0), ("Resolution against pT", 0.01..=10.0)] {
        let bins = items(&card(&report, title).unwrap()["series"][0]["bins"]);
        let values: Vec<_> =
            bins.filter(|bin| number(&bin["x"][0]) > 0.19).map(|bin| number(&bin["value"])).collect();
        assert!(values.len() > 3 && values.iter().all(|value| bounds.contains(value)), "{title}: {values:?}");
    }
    let steps = items(&card(&report, "Step times").unwrap()["bars"]);
    assert_eq!(steps.map(|bar| &bar[0]).collect::<Vec<_>>(), ["sector", "merge", "fit"]);
}

#[test]
fn another_event_s_truth_is_named() {
    let scratch = reconstructed(SMALL, "");
    scratch.run("simulate --out larger --system pp --collisions 20").success();
    assert!(stderr(scratch.run("report out --truth larger").success()).contains("another event's truth"));
    scratch.write("event/truth.csv", "hit_id,particle_id\n");
    assert_error(scratch.run("report out --truth event"), &["out was not reconstructed from event"]);
}

#[test]
fn each_format_gives_the_same_event() {
    let scratch = reconstructed(SMALL, "");
    let from_csv = report(&scratch, "--truth event");
    for format in ["parquet", "root"] {
        scratch.run(&format!("reconstruct event/hits.csv --out out --format {format}")).success();
        let report = report(&scratch, "--truth event");
        assert_eq!(
            [&report["event"], &report["sections"][0]],
            [&from_csv["event"], &from_csv["sections"][0]]
        );
    }
}

#[test]
fn clusters_that_moved_or_changed_give_tracks_alone_until_they_are_named() {
    let scratch = reconstructed(SMALL, "");
    let whole = report(&scratch, "");
    let warns = |cause: &str| {
        let warning = stderr(scratch.run("report out").success());
        assert!([cause, "--hits"].iter().all(|part| warning.contains(part)), "{warning}");
        let report = data(&scratch);
        assert_eq!(items(&report["event"]["tracks"]).count(), items(&whole["event"]["tracks"]).count());
        assert!(clusters(&report).is_empty() && report["notes"][0].as_str().unwrap().contains(cause));
    };
    fs::rename(scratch.path("event/hits.csv"), scratch.path("moved.csv")).unwrap();
    warns("hits.csv");
    scratch.run(&format!("simulate --out event {SMALL} --seed 2")).success();
    warns("but the event had");

    assert_eq!(report(&scratch, "--hits moved.csv")["event"], whole["event"]);
    assert_error(scratch.run("report out --hits event/hits.csv"), &["--hits", "but the event had"]);
    // The same number of clusters, with the same ids.
    let text = scratch.read("moved.csv");
    let ids = text.lines().skip(1).map(|line| line.split_once(',').unwrap().0);
    let rest = text.lines().skip(1).map(|line| line.split_once(',').unwrap().1).collect::<Vec<_>>();
    let lines = ids.zip(rest.iter().rev()).map(|(id, rest)| format!("{id},{rest}\n")).collect::<String>();
    scratch.write("other.csv", format!("{}\n{lines}", text.lines().next().unwrap()));
    assert_error(scratch.run("report out --hits other.csv"), &["do not lie on the tracks"]);
}

#[test]
fn an_event_and_its_output_may_move_together() {
    let (old, new) = (reconstructed(SMALL, ""), Scratch::new());
    let whole = report(&old, "");
    ["event", "out"].iter().try_for_each(|name| fs::rename(old.path(name), new.path(name))).unwrap();
    assert_eq!(report(&new, "")["event"], whole["event"]);
}

#[test]
fn a_file_s_name_stays_text() {
    let (scratch, name) = (Scratch::with_event(SMALL), "<!-- scripts --></script><img src=x>\"&amp;.csv");
    scratch.write(name, scratch.read("event/hits.csv"));
    scratch.command("reconstruct --out out").arg(name).assert().success();
    assert_eq!(report(&scratch, "")["title"], name);
    assert!(!scratch.read("out/report.html").contains("<img"));
}

#[test]
fn an_event_without_clusters_has_a_page() {
    let scratch = Scratch::new();
    scratch.write("none.csv", "hit_id,sector,row,x,y,z\n");
    scratch.run("reconstruct none.csv --out out --bz 5").success();
    scratch.run("report out --out pages/none.html").success().stderr("");
    assert!(scratch.read("pages/none.html").contains(r#""tracks":[],"clusters":"""#));
}

#[test]
fn what_is_not_a_whole_output_is_refused_by_its_cause() {
    let scratch = reconstructed(SMALL, "");
    assert_error(scratch.run("report nowhere"), &["nowhere is not a folder"]);
    assert_error(scratch.run("report event"), &["no summary.json"]);
    assert_error(scratch.run("report ."), &["a folder for each event", "./out"]);
    assert_error(scratch.run("report out --out event"), &["event is a folder"]);
    assert_error(scratch.run("report out --truth event/truth.csv"), &["--truth takes a folder"]);

    let tracks = scratch.read("out/tracks.csv");
    scratch.write("out/tracks.csv", tracks.split_inclusive('\n').take(3).collect::<String>());
    assert_error(scratch.run("report out"), &["has 2 tracks, but the summary says"]);
    scratch.write("out/tracks.csv", tracks);
    scratch.run("reconstruct event/hits.csv --out out --steps sector").success();
    assert_error(scratch.run("report out"), &["without the step `fit`"]);
    scratch.write("out/summary.json", r#"{"format_version": 99}"#);
    assert_error(scratch.run("report out"), &["summary.json", "format_version is 99"]);
    assert!(!scratch.path("out/report.html").exists());
}
