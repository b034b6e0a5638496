//! What shows only from outside a process: its two outputs, and the sources that it saves.

use std::path::Path;
use std::process::Command;

use isokern::prelude::*;

use crate::device;

const SOURCES: &str = "ISOKERN_SOURCE_DIR";
const CHILD: &str = "ISOKERN_TEST_CHILD";

#[device]
fn greet(number: usize) {
    println!("out {number}");
    eprintln!("err {number}");
}

struct Greet;

#[kernel]
impl Kernel for Greet {
    fn thread(t: Thread) {
        greet(t.global_index());
    }
}

/// Runs a test again in a child, which launches the kernel and so gets `None`. Gives its two outputs.
fn in_child(test: &str, sources: &Path) -> Option<[String; 2]> {
    if std::env::var_os(CHILD).is_some() {
        launch!(super::stream(), Greet, Grid::blocks(1).with_block(2), ()).unwrap();
        greet(2);
        return None;
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child
        .args([test, "--nocapture", "--include-ignored"])
        .env(CHILD, "1")
        .env(SOURCES, sources)
        .output()
        .unwrap();
    Some([output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()))
}

#[test]
fn prints_reach_their_own_output() {
    let Some([out, err]) = in_child("prints_reach_their_own_output", Path::new("")) else { return };
    assert!(out.contains("out 0\nout 1\nout 2\n") && err.contains("err 0\nerr 1\nerr 2\n"), "{out}{err}");
}

#[test]
#[ignore = "needs a GPU"]
fn sources_are_saved_or_the_folder_is_blamed() {
    let (test, folder) = ("sources_are_saved_or_the_folder_is_blamed", tempfile::tempdir().unwrap());
    assert!(device().info().is_gpu, "this test needs a GPU");
    let Some([_, err]) = in_child(test, &folder.path().join("new")) else { return };
    let saved = folder.path().join("new").read_dir().expect(&err).next().unwrap().unwrap().path();
    let source = std::fs::read_to_string(&saved).unwrap();
    assert!(source.contains("kernel_Greet(") && source.contains("process.rs\"\n"), "{source}");
    let [_, err] = in_child(test, &saved.join("inside")).unwrap();
    assert!(err.contains("its source cannot be written") && err.contains(SOURCES), "{err}");
}
