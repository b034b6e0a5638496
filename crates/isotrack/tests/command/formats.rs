//! Parquet and ROOT hold what CSV does. `interop.py` exchanges them with pandas and uproot.

use std::fs;

use oxyroot::{RootFile, WriterTree};

use crate::support::{SMALL, Scratch, assert_error};

const BINARY: [&str; 2] = ["parquet", "root"];

#[test]
fn every_format_gives_the_same_tracks_and_scores() {
    for (readout, field) in [("", "--bz 0"), ("--rate 50", "")] {
        let scratch = Scratch::with_event(&format!("{SMALL} {readout} {field}"));
        let expected = scratch.reconstruct("event/hits.csv", field);
        let figures = scratch.score("event out");
        for format in BINARY {
            scratch
                .run(&format!("simulate --out {format} --format {format} {SMALL} {readout} {field}"))
                .success();
            assert!(scratch.reconstruct(&format!("{format}/hits.{format}"), field) == expected, "{format}");

            let hits = fs::read(scratch.path(format!("{format}/hits.{format}"))).unwrap();
            let flags = format!("--format {format} --labels {field}");
            scratch.command(&format!("reconstruct - --out out {flags}")).write_stdin(hits).assert().success();
            assert_eq!(scratch.score(&format!("{format} out")), figures);

            scratch.run(&format!("reconstruct event/hits.csv --out far/away {flags}")).success();
            let files = scratch.files("out");
            assert!(files == scratch.files("far/away"), "{format}");
            assert!(files.len() == 4 && files.contains_key(&format!("labels.{format}")));
        }
    }
}

#[test]
fn an_event_without_clusters_is_written_and_read_in_every_format() {
    for format in BINARY {
        let scratch = Scratch::with_event(&format!("--collisions 0 --format {format}"));
        scratch.run(&format!("reconstruct event/hits.{format} --out out --format {format} --bz 5")).success();
        assert_eq!(scratch.summary()["clusters"], 0);
        assert_eq!(scratch.score("event out")["findable"], 0);
    }
}

#[test]
fn a_truncated_or_damaged_file_is_named() {
    for format in BINARY {
        let scratch = Scratch::with_event(&format!("{SMALL} --format {format}"));
        let mut bytes = fs::read(scratch.path(format!("event/hits.{format}"))).unwrap();
        let length = bytes.len();
        for kept in [10, length / 2, length - 1] {
            scratch.write("cut", &bytes[..kept]);
            assert_error(scratch.run("reconstruct cut --out out"), &["error: cut: the file is truncated"]);
        }
        bytes[length / 2..length - 8].fill(0);
        scratch.write("bad", bytes);
        assert_error(scratch.run("reconstruct bad --out out"), &["error: bad: ", "damaged"]);
        assert!(!scratch.path("out").exists());
    }
}

/// The numbers of a simulated event's clusters.
fn rows(text: &str) -> Vec<[f64; 7]> {
    let parse = |line: &str| {
        Vec::from_iter(line.split(',').take(7).map(|field| field.parse().unwrap())).try_into().unwrap()
    };
    text.lines().skip(1).map(parse).collect()
}

fn write_tree(scratch: &Scratch, mut tree: WriterTree) {
    let mut file = RootFile::create(scratch.path("clusters.root")).unwrap();
    tree.write(&mut file).unwrap();
    file.close().unwrap();
}

#[test]
fn a_tree_of_alices_open_data_needs_no_flags() {
    let scratch = Scratch::with_event("--system pp --collisions 10 --geometry run2");
    scratch.reconstruct("event/hits.csv", "--geometry run2");
    let expected = scratch.summary();

    // The first cluster is one of the inner tracker's.
    let (mut detectors, mut modules, mut positions) = (vec![0_u16], vec![7_u16], vec![[3.9_f32, 0.0, 0.0]]);
    for [_, sector, row, x, y, z, _] in rows(&scratch.read("event/hits.csv")) {
        let (sin, cos) = (10.0 + 20.0 * sector).to_radians().sin_cos();
        detectors.push(1);
        modules
            .push(if row < 63.0 { 63.0 * sector + row } else { 2268.0 + 96.0 * sector + row - 63.0 } as u16);
        positions.push([x * cos - y * sin, x * sin + y * cos, z].map(|it| it as f32));
    }
    let mut tree = WriterTree::new("Clusters");
    tree.new_branch("fDetId", detectors.into_iter());
    tree.new_branch("fSubdetId", modules.into_iter());
    for (axis, name) in ["fV.fX", "fV.fY", "fV.fZ"].into_iter().enumerate() {
        tree.new_branch(name, positions.clone().into_iter().map(move |position| position[axis]));
    }
    write_tree(&scratch, tree);

    scratch.reconstruct("clusters.root", "");
    for key in ["geometry", "clusters", "tracks"] {
        assert_eq!(scratch.summary()[key], expected[key]);
    }
    assert_error(scratch.run("reconstruct clusters.root --out out --geometry run3"), &["--geometry run2"]);
    assert_error(scratch.run("reconstruct clusters.root --out out --tree hits"), &["only Clusters"]);
}

#[test]
fn a_tree_of_vectors_has_an_event_in_each_entry() {
    let scratch = Scratch::new();
    scratch.simulate_events(2);
    let events = [1, 2].map(|event| rows(&scratch.read(&format!("events/{event}/hits.csv"))));
    let mut tree = WriterTree::new("tpc");
    for (at, name) in ["hit_id", "sector", "row", "x", "y", "z", "charge"].into_iter().enumerate() {
        tree.new_branch(
            name,
            events.each_ref().map(|rows| Vec::from_iter(rows.iter().map(|row| row[at]))).into_iter(),
        );
    }
    write_tree(&scratch, tree);
    scratch.run("reconstruct clusters.root --out tree --bz 5").success();
    scratch.run("reconstruct events --out text").success();
    assert!(scratch.files("tree").into_values().eq(scratch.files("text").into_values()));
    assert!(scratch.path("tree/event-1/tracks.csv").exists());
}

/// The files that `files/clusters.C` wrote with ROOT, and the tracks of their clusters in `text/`.
fn with_roots_files() -> Scratch {
    let scratch = Scratch::new();
    for name in ["clusters.csv", "clusters.root", "snapshot.root", "alice.root"] {
        scratch.write(name, fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap());
    }
    scratch.run("reconstruct clusters.csv --out text --geometry run2 --bz 5").success();
    assert_eq!(scratch.read("text/tracks.csv").lines().count(), 4);
    scratch
}

#[test]
fn what_a_current_root_writes_gives_the_tracks_of_text() {
    let scratch = with_roots_files();
    let cases: [(&str, &[&str]); 10] = [
        ("clusters.root --tree leaves", &["."]),
        ("clusters.root --tree split", &["."]),
        ("clusters.root --tree unsplit", &["."]),
        ("clusters.root --tree ntuple", &["."]),
        ("clusters.root --tree array --column x=at[0],y=at[1],z=at[2]", &["."]),
        ("clusters.root --tree objects", &["event-0", "event-1"]),
        ("clusters.root --tree rntuple", &["event-0", "event-1"]),
        ("clusters.root --tree frames", &["event-DF_1-7", "event-DF_2-7"]),
        ("clusters.root --tree DF_2/frames", &["."]),
        ("snapshot.root", &["event-0", "event-1"]),
    ];
    for (number, (input, events)) in cases.into_iter().enumerate() {
        scratch.run(&format!("reconstruct {input} --out {number} --geometry run2 --bz 5")).success();
        for event in events {
            assert!(scratch.files(&format!("{number}/{event}")) == scratch.files("text"), "{input}");
        }
    }
    let doubled = scratch
        .run("reconstruct clusters.root --out bad --bz 5 --tree frames --column hit_id=c.row,row=c.row");
    assert_error(doubled, &["index 63 of DF_2/frames", "first in index 0 of DF_2/frames"]);
    let unchosen = scratch.run("reconstruct clusters.root --out out --bz 5");
    assert_error(unchosen, &["array, frames, leaves", "--tree"]);
}

#[test]
fn each_directory_of_alices_open_data_is_an_event() {
    let scratch = with_roots_files();
    scratch.run("reconstruct alice.root --out all --bz 5").success();
    scratch.run("reconstruct alice.root --out one --bz 5 --tree Event0001/Clusters").success();
    assert_eq!(scratch.read("one/tracks.csv").lines().count(), 4);
    for event in ["Event0000", "Event0001"] {
        assert!(scratch.files(&format!("all/event-{event}")) == scratch.files("one"), "{event}");
    }
}
