//! Calibrations that go in and come out.

use crate::support::{BUSY, SMALL, Scratch, assert_error, map_lines, stdout};

/// Moves the outermost stack of sector 3 by 4 mm along its rows.
fn misaligned(hits: &str) -> String {
    map_lines(hits, |line, fields| {
        let is_moved = line > 1 && fields[1] == "3" && fields[2].parse::<u32>().unwrap() >= 127;
        let y =
            if is_moved { (fields[4].parse::<f32>().unwrap() + 0.4).to_string() } else { fields[4].into() };
        [&fields[..4], &[&y], &fields[5..]].concat().join(",")
    })
}

/// Every electron appears 2 cm further along z.
fn map() -> String {
    let nodes = ["80,0,-250", "80,0,250", "250,0,-250", "250,0,250"];
    "r,phi,z,dr,r_dphi,dz\n".to_owned() + &nodes.map(|node| format!("{node},0,0,2\n")).concat()
}

fn column(table: &str, name: &str) -> Vec<f64> {
    let at = table.lines().next().unwrap().split(',').position(|it| it == name).unwrap();
    table.lines().skip(1).filter_map(|line| line.split(',').nth(at)?.parse().ok()).collect()
}

#[test]
fn calibrate_finds_a_shifted_stack_and_reconstruct_reads_its_file() {
    let scratch = Scratch::with_event(BUSY);
    scratch.write("moved.csv", misaligned(&scratch.read("event/hits.csv")));
    assert!(stdout(scratch.run("calibrate moved.csv --passes 2").success()).contains("pass 2: "));
    let file: toml::Table = scratch.read("calibration.toml").parse().unwrap();
    let y = |stack: usize| file["stacks"][4 * 3 + stack]["y_cm"].as_float().unwrap();
    assert!((y(3) - y(2) - 0.4).abs() < 0.1 && (y(2) - y(1)).abs() < 0.1, "{} {} {}", y(1), y(2), y(3));
    assert!((file["drift_velocity_cm_per_us"].as_float().unwrap() - 2.58).abs() < 0.003);
    scratch.reconstruct("moved.csv", "--calibration calibration.toml");
    assert!(scratch.score("event out")["efficiency"].as_f64().unwrap() > 0.98);

    assert_error(scratch.run("calibrate moved.csv --calibration calibration.toml"), &["calibration.toml"]);
    scratch.write("mine.toml", "# notes");
    assert_error(scratch.run("calibrate moved.csv --out mine.toml"), &["mine.toml is in the way"]);
}

#[test]
fn a_map_moves_the_tracks_however_its_file_was_saved() {
    let scratch = Scratch::with_event(SMALL);
    let median_z = |flags| {
        let mut z = column(&scratch.reconstruct("event/hits.csv", flags)[0], "z");
        z.sort_by(f64::total_cmp);
        z[z.len() / 2]
    };
    scratch.write("map.csv", map());
    scratch.write("saved.csv", format!("\u{feff}{}", map().replace(',', ";").replace('\n', "\r\n")));
    let moved = median_z("--distortions map.csv");
    assert!((median_z("") - moved - 2.0).abs() < 0.05);
    assert_eq!(median_z("--distortions saved.csv"), moved);
    scratch.write(
        "units.csv",
        map().replace("dz", "dz [mm]").replace("phi,z", "phi (deg),z").replace(",2\n", ",20\n"),
    );
    assert_eq!(median_z("--distortions units.csv"), moved);
}

#[test]
fn resuming_does_an_event_again_if_its_calibration_has_changed() {
    let scratch = Scratch::with_event(SMALL);
    let run = |velocity: f32| {
        scratch.write("own.toml", format!("drift_velocity_cm_per_us = {velocity}"));
        scratch.reconstruct("event/hits.csv", "--resume --calibration own.toml")
    };
    assert!(run(2.57) != run(2.59));
}

#[test]
fn residuals_are_further_columns_of_the_same_assignments() {
    let scratch = Scratch::with_event(SMALL);
    let [tracks, plain] = scratch.reconstruct("event/hits.csv", "");
    let [same, wide] = scratch.reconstruct("event/hits.csv", "--residuals");
    assert!(tracks == same && plain == map_lines(&wide, |_, fields| fields[..2].join(",")));
    let residuals = column(&wide, "residual_y");
    let rms = (residuals.iter().map(|it| it * it).sum::<f64>() / residuals.len() as f64).sqrt();
    assert!((0.05..0.3).contains(&rms), "{rms}");
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let scratch = Scratch::with_event(SMALL);
    for (flag, name, text, cause) in [
        ("calibration", "a.toml", "drift_velocity_cm_per_us = 25.8".into(), "from 2.45 to 2.71"),
        ("calibration", "b.toml", "[[stack]]\nsector = 1".into(), "stacks"),
        ("distortions", "c.csv", map().replace("r_dphi", "dphi"), "r_dphi"),
        ("distortions", "f.csv", map().replace("dz", "dz [inch]"), "unit of \"dz [inch]\""),
        ("distortions", "d.csv", map().replace("250,0,250,0,0,2\n", ""), "whole grid"),
        ("distortions", "e.csv", map().replacen(",2\n", ",two\n", 1), "line 2"),
    ] {
        scratch.write(name, text);
        assert_error(
            scratch.run(&format!("reconstruct event/hits.csv --out out --{flag} {name}")),
            &[name, cause],
        );
    }
}
