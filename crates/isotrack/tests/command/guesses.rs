//! What a file leaves in doubt about its events, its z and its charges is settled or said.

use crate::layout::rewrite;
use crate::support::{SMALL, Scratch, assert_error, map_lines, stderr};

const HEADER: &str = "hit_id,sector,row,x,y,z,charge";

/// Writes the event once for each of some cells, with no `hit_id` that would give the copies away.
fn write_copies(scratch: &Scratch, headings: &str, cells: &[&str]) {
    let hits = scratch.read("event/hits.csv");
    let lines = Vec::from_iter(hits.lines().map(|line| line.split_once(',').unwrap().1));
    let rows = cells.iter().flat_map(|cell| lines[1..].iter().map(move |line| format!("{line},{cell}\n")));
    scratch.write("copies.csv", format!("{},{headings}\n{}", lines[0], String::from_iter(rows)));
}

#[test]
fn several_events_never_become_one() {
    let scratch = Scratch::with_event("--system pp");
    write_copies(&scratch, "event_id,run", &["3,100"]);
    let [expected, _] = scratch.reconstruct("copies.csv", "");
    for (headings, cells, names) in [
        ("event_id", ["1", "2"], ["1", "2"]),
        ("event.id", ["1", "2"], ["1", "2"]),
        ("EventNumber,evt", ["1,5", "2,5"], ["1", "2"]),
        ("event,evt", ["0,1", "0,2"], ["1", "2"]),
        ("event,run", ["7,100", "7,101"], ["100", "101"]),
        ("event,RunNumber", ["7,100", "8,101"], ["7", "8"]),
        ("run", ["100", "101"], ["100", "101"]),
        ("event", ["007", "7"], ["007", "7"]),
        ("event", ["007", "008"], ["7", "8"]),
    ] {
        write_copies(&scratch, headings, &cells);
        scratch.run("reconstruct copies.csv --out out").success();
        assert_eq!(scratch.files("out").len(), 6, "{headings}");
        for name in names {
            assert!(scratch.read(&format!("out/event-{name}/tracks.csv")) == expected, "{headings}");
        }
    }
    write_copies(&scratch, "run,event", &["100,0", "100,1", "101,1"]);
    scratch.run("reconstruct copies.csv --out out").success();
    scratch.run("report out/event-101-1").success().stderr("");
}

#[test]
fn a_column_that_may_number_events_must_be_settled() {
    for (readout, heading) in [
        ("", "entry"),
        ("", "mc_event"),
        ("", "fIndexCollisions"),
        ("", "__index_level_0__"),
        ("--rate 50", "event_id"),
    ] {
        let scratch = Scratch::with_event(&format!("--system pp {readout}"));
        write_copies(&scratch, heading, &["1", "2"]);
        let run = |flags: &str| scratch.run(&format!("reconstruct copies.csv --out out {flags}"));
        assert_error(run(""), &[&format!("--column event={heading} "), "--column event= "]);
        run(&format!("--column event={heading}")).success();
        assert!(scratch.path("out/event-2/tracks.csv").exists());
        run("--column event=").success();
        assert!(scratch.path("out/tracks.csv").exists());
    }
}

#[test]
fn a_z_that_contradicts_the_sectors_is_refused_by_its_cause() {
    let scratch = Scratch::with_event(SMALL);
    let refused = |cause, change: fn(f64, f64) -> [f64; 2]| {
        rewrite(&scratch, HEADER, |[id, sector, row, x, y, z, charge]| {
            let [sector, z] = change(sector, z);
            format!("{id},{sector},{row},{x},{y},{z},{charge}")
        });
        assert_error(scratch.run("reconstruct other.csv --out out --bz 5"), &["other.csv", cause]);
        assert!(!scratch.path("out").exists());
    };
    refused("so it is unsigned", |sector, z| [sector, z.abs()]);
    refused("lost its sign", |sector, z| [sector, -z.abs()]);
    refused("flipped", |sector, z| [sector, -z]);
    refused("so it is a drift distance", |sector, z| [sector, 249.7 - z.abs()]);
    refused("seems to be a drift distance", |sector, z| [sector, (249.7 - z.abs()).copysign(z)]);
    refused("do not tell the sides", |sector, z| [sector % 18.0, z]);
}

/// Writes events, of which the third has its `sector`, `row`, `x`, `y`, `z` and `charge` changed.
fn write_with_odd_event(scratch: &Scratch, events: &str, change: fn(&mut [f64])) {
    let table = map_lines(events, |_, fields| {
        if fields[8] != "3" {
            return fields.join(",");
        }
        let mut values = Vec::from_iter(fields.iter().map(|field| field.parse().unwrap()));
        change(&mut values[1..7]);
        Vec::from_iter(values.iter().map(f64::to_string)).join(",")
    });
    scratch.write("odd.csv", table);
}

#[test]
fn one_event_that_was_made_otherwise_does_not_hide_among_the_rest() {
    let scratch = Scratch::new();
    let events = scratch.simulate_events(10);
    let refused = |cause, flags, change| {
        write_with_odd_event(&scratch, &events, change);
        let run = scratch.run(&format!("reconstruct odd.csv --out out {flags}"));
        assert_error(run, &["odd.csv, ", cause, "1 of 10 events failed"]);
        let missing =
            (1..=10).filter(|event| !scratch.path(format!("out/event-{event}/tracks.csv")).exists());
        assert!(missing.eq([3]), "{cause}");
    };
    refused("event 3: z has the wrong sign", "", |values| values[4] = -values[4]);
    refused("event 3: z is positive on both sides", "", |values| values[4] = values[4].abs());
    refused("charges are negative", "", |values| values[5] = -values[5]);
    refused("millimetres", "", |values| values[2..5].iter_mut().for_each(|it| *it *= 10.0));
    refused("event 3: z has the wrong sign", "--column row=", |values| values[4] = -values[4]);
}

#[test]
fn a_charge_that_is_passed_over_is_named() {
    let scratch = Scratch::with_event(SMALL);
    for heading in ["qTot", "ADC", "fCharge"] {
        scratch.write("other.csv", scratch.read("event/hits.csv").replacen("charge", heading, 1));
        let warning =
            |flags: &str| stderr(scratch.run(&format!("reconstruct other.csv --out out {flags}")).success());
        assert!(warning("").contains(&format!("--column charge={heading}")));
        assert!(!warning("--column charge=").contains("warning"));
    }
}

#[test]
fn a_negative_charge_counts_as_none_unless_many_are() {
    let scratch = Scratch::with_event(SMALL);
    let write = |charge: &'static str, is_changed: fn(usize) -> bool| {
        let table = map_lines(&scratch.read("event/hits.csv"), |line, mut fields| {
            fields[6] = if is_changed(line) { charge } else { fields[6] };
            fields.join(",")
        });
        scratch.write("other.csv", table);
    };
    write("", |line| line == 9);
    let expected = scratch.reconstruct("other.csv", "");
    write("-3", |line| line == 9);
    assert!(stderr(scratch.run("reconstruct other.csv --out out").success()).contains("negative for 1 of"));
    assert!(scratch.read("out/tracks.csv") == expected[0]);
    write("-1", |line| line % 2 == 0);
    assert_error(
        scratch.run("reconstruct other.csv --out out"),
        &["charges are negative", "--column charge="],
    );
}

#[test]
fn joined_tables_must_be_settled() {
    let scratch = Scratch::with_event("--system pp");
    let hits = scratch.read("event/hits.csv");
    let lines = Vec::from_iter(hits.lines().map(|line| line.split_once(',').unwrap().1));
    let header = lines[0];
    let rows = |label: &dyn Fn(usize) -> String| {
        String::from_iter(lines[1..].iter().enumerate().map(|(at, line)| format!("{}{line}\n", label(at))))
    };
    let plain = rows(&|_| String::new());
    let indexed = rows(&|at| format!("{at},"));
    let keyed = |key: &str| rows(&|at| format!("{key},{at},"));
    for (text, cause) in [
        (format!("{header}\n# event 1\n{plain}# Event 2\n{plain}"), "comment seems to start another event"),
        (format!("{header}\n{plain}# 2\n{plain}"), "comment seems to start another event"),
        (format!("# {header}\n{plain}# {header}\n{plain}"), "comment seems to start another event"),
        (format!(",{header}\n{indexed}{indexed}"), "several tables were joined"),
        (format!("Unnamed: 0,{header}\n{indexed}{indexed}"), "several tables were joined"),
        (format!(",,{header}\n{}{}", keyed("a"), keyed("b")), "a column with no heading has 2 values"),
    ] {
        scratch.write("joined.csv", text);
        assert_error(scratch.run("reconstruct joined.csv --out out"), &[cause, "--column event= "]);
        scratch.run("reconstruct joined.csv --out out --column event=").success();
    }
    for one in [
        format!("{header}\n# event 1\n{plain}# end of event\n"),
        format!("{header}\n{}", plain.replacen('\n', "\n# sector 2\n", 1)),
        format!(",{header}\n{indexed}"),
    ] {
        scratch.write("one.csv", one);
        scratch.run("reconstruct one.csv --out out").success();
    }
    scratch.write("named.csv", format!("event,{header}\n{}", rows(&|_| "# 1,".into())));
    assert_error(scratch.run("reconstruct named.csv --out out"), &["line 2", "is a comment"]);
}

#[test]
fn events_too_small_to_tell_alone_are_judged_together() {
    let scratch = Scratch::new();
    let rows = Vec::from_iter(isokern_tpc::Geometry::run3().rows().iter().map(|row| row.x));
    // Each event has one track from the beam line.
    let write = |radius_cm: f32, z_at_beam: f32| {
        let mut text = String::from("event,sector,row,x,y,z\n");
        for event in 0..10 {
            for (row, x) in rows.iter().enumerate() {
                let y = x * x / (2.0 * radius_cm);
                let z = z_at_beam + 0.4 * x * (100.0 - z_at_beam).signum();
                text += &format!("{event},{event},{row},{x},{y},{z}\n");
            }
        }
        scratch.write("small.csv", text);
    };
    write(1500.0, 2.0);
    scratch.run("reconstruct small.csv --out out --bz 5").success();
    assert_error(scratch.run("reconstruct small.csv --out out --bz 0"), &["event 9", "long tracks curve"]);
    write(1e9, 2.0);
    scratch.run("reconstruct small.csv --out out --bz 0").success();
    write(1500.0, 247.0);
    assert_error(scratch.run("reconstruct small.csv --out out --bz 5"), &["event 9", "a drift distance"]);
}
