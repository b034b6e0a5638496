//! Named pipes, which can be read only once and may keep their reader waiting.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

use assert_cmd::Command;

use crate::support::{SMALL, Scratch, stderr, stdout};

const PATIENCE: Duration = Duration::from_secs(200);

fn pipe(scratch: &Scratch, name: &str) -> PathBuf {
    Command::new("mkfifo").arg(scratch.path(name)).assert().success();
    scratch.path(name)
}

#[test]
fn a_fresh_process_gets_what_came_from_pipes() {
    let scratch = Scratch::with_event(SMALL);
    let (hits, [tracks, _]) = (scratch.read("event/hits.csv"), scratch.reconstruct("event/hits.csv", ""));
    scratch.write("a.csv", &hits);
    let chamber = stdout(scratch.run("geometry run3").success());
    let [piped, geometry] = ["b.csv", "chamber.toml"].map(|name| pipe(&scratch, name));
    for inputs in ["a.csv b.csv", "b.csv a.csv"] {
        fs::remove_dir_all(scratch.path("out")).unwrap();
        for (path, text) in [(piped.clone(), hits.clone()), (geometry.clone(), chamber.clone())] {
            thread::spawn(|| fs::write(path, text));
        }
        let arguments =
            format!("reconstruct {inputs} --out out --geometry chamber.toml --inject-fault illegal:20");
        let said = stderr(scratch.command(&arguments).timeout(PATIENCE).assert().success());
        assert!(said.contains("fresh process"), "{said}");
        assert!(["a", "b"].iter().all(|name| scratch.read(&format!("out/{name}/tracks.csv")) == tracks));
    }
}

#[test]
fn a_pipe_is_opened_only_when_the_events_before_it_are_on_the_disk() {
    let scratch = Scratch::with_event(SMALL);
    let hits = scratch.read("event/hits.csv");
    ["a.csv", "c.csv"].iter().for_each(|name| scratch.write(name, &hits));
    let piped = pipe(&scratch, "b.csv");
    for (flags, sign) in
        [("--out each", "each/a/summary.json"), ("--out all --combine", "all/.isotrack-parts")]
    {
        let (piped, sign, hits) = (piped.clone(), scratch.path(sign), hits.clone());
        let feeder = thread::spawn(move || {
            // This returns when the other end is opened.
            let mut file = fs::File::create(piped).unwrap();
            let was_there = sign.exists();
            std::io::Write::write_all(&mut file, hits.as_bytes()).map(|()| was_there)
        });
        scratch
            .command(&format!("reconstruct a.csv b.csv c.csv {flags}"))
            .timeout(PATIENCE)
            .assert()
            .success();
        assert!(feeder.join().unwrap().unwrap(), "{flags}");
    }
}
