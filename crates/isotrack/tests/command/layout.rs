//! Clusters with other names, units or frames, or with fewer columns.

use crate::support::{BUSY, SMALL, Scratch, assert_error, map_lines, stderr};

/// The simulated event's table with a new header, and new lines made from its numbers.
pub fn rewrite(scratch: &Scratch, header: &str, line: impl Fn([f64; 7]) -> String) {
    let table = map_lines(&scratch.read("event/hits.csv"), |number, fields| match number {
        1 => header.into(),
        _ => line(std::array::from_fn(|at| fields[at].parse().unwrap())),
    });
    scratch.write("other.csv", table);
}

fn global(sector: f64, x: f64, y: f64) -> String {
    let (sin, cos) = (10.0 + 20.0 * sector).to_radians().sin_cos();
    format!("{},{}", x * cos - y * sin, x * sin + y * cos)
}

#[test]
fn other_names_and_units_give_the_same_tracks() {
    let scratch = Scratch::with_event(SMALL);
    let expected = scratch.reconstruct("event/hits.csv", "");
    for (header, flags) in [
        ("HitID,Sector,Row,X [mm],Y (mm),Z[mm],Charge,t", ""),
        (
            "n,sec,padrow,u,v,z,q,time",
            "--length-unit mm --column hit_id=n,sector=SEC,row=padrow,x=u,y=v,charge=q,time=",
        ),
    ] {
        rewrite(&scratch, header, |[id, sector, row, x, y, z, q]| {
            format!("{id},{sector},{row},{x}e1,{y}e1,{z}e1,{q},0")
        });
        assert!(scratch.reconstruct("other.csv", flags) == expected, "{header}");
    }
    assert_eq!(scratch.summary()["layout"]["length_unit"], "mm");
    assert_error(scratch.run("reconstruct other.csv --out out --column x=w"), &["no column \"w\""]);
    scratch.write("other.csv", "x [cm],y,z\n");
    assert_error(scratch.run("reconstruct other.csv --out out --length-unit mm"), &["contradicts"]);
}

#[test]
fn times_may_be_in_nanoseconds() {
    let scratch = Scratch::with_event(&format!("{SMALL} --rate 50"));
    let [_, expected] = scratch.reconstruct("event/hits.csv", "");
    let header = "hit_id,sector,row,x,y,z";
    rewrite(&scratch, header, |[id, sector, row, x, y, time, _]| {
        format!("{id},{sector},{row},{x},{y},{time}e3")
    });
    assert!(scratch.reconstruct("other.csv", "--column time=z --time-unit ns")[1] == expected);
}

#[test]
fn clusters_without_ids_are_numbered_from_zero() {
    let scratch = Scratch::with_event(SMALL);
    let table = |header: &str| {
        map_lines(&scratch.read("event/hits.csv"), |line, fields| match line {
            1 => format!("{header},{}", fields[1..].join(",")),
            _ => format!("{},{}", line - 2, fields[1..].join(",")),
        })
    };
    scratch.write("with.csv", table("hit_id"));
    scratch.write("without.csv", table("id"));
    assert!(scratch.reconstruct("with.csv", "") == scratch.reconstruct("without.csv", ""));
    assert!(stderr(scratch.run("reconstruct without.csv --out out --bz 5")).contains("--column hit_id=id"));
}

#[test]
fn sectors_and_rows_are_worked_out_from_distorted_global_positions() {
    let scratch = Scratch::with_event(BUSY);
    let efficiency = |file| {
        scratch.reconstruct(file, "");
        scratch.score("event out")["efficiency"].as_f64().unwrap()
    };
    rewrite(&scratch, "hit_id,x,y,z", |[id, sector, _, x, y, z, _]| {
        format!("{id},{},{z}", global(sector, x - 0.38 + 0.05 * (z / 40.0).sin(), y))
    });
    assert!(efficiency("other.csv") >= efficiency("event/hits.csv") - 0.01);
}

#[test]
fn the_wrong_frame_unit_or_geometry_is_named_without_rows_too() {
    let scratch = Scratch::with_event(SMALL);
    let refused = |flags, cause| {
        assert_error(scratch.run(&format!("reconstruct other.csv --out out {flags}")), &[cause])
    };
    rewrite(&scratch, "x,y,z", |[_, sector, _, x, y, z, _]| format!("{},{z}", global(sector, x, y)));
    refused("--geometry run2", "use --geometry run3");
    refused("--length-unit mm", "outside the pad rows");
    rewrite(&scratch, "x,y,z", |[_, sector, _, x, y, z, _]| {
        format!("{},{z}e1", global(sector, 10.0 * x, 10.0 * y))
    });
    refused("", "millimetres");
    for header in ["x,y,z,note", "x,y,z,row"] {
        rewrite(&scratch, header, |[_, _, row, x, y, z, _]| format!("{x},{y},{z},{row}"));
        refused("", "need a sector column");
    }
    for header in ["sector,note,x,y,z", "sector,row,x,y,z"] {
        rewrite(&scratch, header, |[_, sector, row, x, y, z, _]| {
            format!("{sector},{row},{},{z}", global(sector, x, y))
        });
        refused("", "use --global");
    }
    assert!(!scratch.path("out").exists());
    assert!(scratch.reconstruct("other.csv", "--global")[0].lines().count() > 10);
}
