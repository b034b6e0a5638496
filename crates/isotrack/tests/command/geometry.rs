//! Chambers by name and from files.

use std::fs;

use crate::support::{BUSY, Scratch, assert_error, map_lines, stderr, stdout};

#[test]
fn every_command_follows_a_file_which_the_results_then_do_without() {
    let scratch = Scratch::new();
    let text = stdout(scratch.run("geometry sphenix").success())
        .replace("sectors_per_side = 12", "sectors_per_side = 10");
    scratch.write("mine.toml", &text);
    scratch.run(&format!("simulate --out event {BUSY} --geometry mine.toml --bz 14")).success();
    let first = scratch.reconstruct("event/hits.csv", "--geometry mine.toml --bz 14 --v0s");

    scratch.write("mine.toml", text.replace("floor_z_cm = 0.05", "floor_z_cm = 0.06"));
    assert!(first != scratch.reconstruct("event/hits.csv", "--geometry mine.toml --bz 14 --v0s --resume"));

    fs::remove_file(scratch.path("mine.toml")).unwrap();
    assert!(scratch.score("event out")["efficiency"].as_f64().unwrap() > 0.98);
    scratch.run("report out --truth event").success().stderr("");
    let page = scratch.read("out/report.html");
    assert!(page.contains("\"sectors\":10") && page.contains("K⁰s candidates"));
}

#[test]
fn global_positions_alone_are_enough_on_cylinders() {
    let scratch = Scratch::with_event("--system pp --collisions 3 --geometry sphenix --bz 14");
    let [_, expected] = scratch.reconstruct("event/hits.csv", "--geometry sphenix --bz 14");
    let to_global = |line, fields: Vec<&str>| {
        if line == 1 {
            return "hit_id,x,y,z".into();
        }
        let [sector, x, y] = [1, 3, 4].map(|at| fields[at].parse::<f64>().unwrap());
        let (sin, cos) = (15.0 + 30.0 * sector).to_radians().sin_cos();
        format!("{},{},{},{}", fields[0], x * cos - y * sin, x * sin + y * cos, fields[5])
    };
    scratch.write("global.csv", map_lines(&scratch.read("event/hits.csv"), to_global));
    assert!(scratch.reconstruct("global.csv", "--geometry sphenix --bz 14")[1] == expected);
}

#[test]
fn a_wrong_geometry_is_named() {
    let scratch = Scratch::with_event("--system pp --geometry star");
    assert_error(scratch.run("reconstruct event/hits.csv --out out"), &["use --geometry star"]);
    scratch.write("bad.toml", stdout(scratch.run("geometry star")).replace("= 210.0", "= 2100"));
    for (name, cause) in
        [("bad.toml", "drift_length_cm is 2100"), ("stra", "use run3, run2, star or sphenix")]
    {
        let message = stderr(scratch.run(&format!("simulate --out other --geometry {name}")).code(2));
        assert!(message.contains(name) && message.contains(cause), "{message}");
    }
}
