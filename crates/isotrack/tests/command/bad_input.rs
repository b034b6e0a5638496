//! Bad input is refused with its file, line and cause, and nothing is written.

use crate::support::{SMALL, Scratch, assert_error, gzip, isotrack, map_lines, stderr};

const HEADER: &str = "hit_id,sector,row,x,y,z";
const GOOD: &str = "7,3,0,85.2,1.5,20.0";

#[track_caller]
fn assert_refused(contents: impl AsRef<[u8]>, parts: &[&str]) {
    let scratch = Scratch::new();
    scratch.write("hits.csv", contents);
    assert_error(
        scratch.run("reconstruct hits.csv --out out --bz 5"),
        &[&["error: hits.csv"], parts].concat(),
    );
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("8,3,0,85.2,NaN,20.0", "y is \"NaN\""),
        ("8,3,0,85.2,1.5,inf", "z is \"inf\""),
        ("8,3,0,85.2,,20.0", "y is empty"),
        ("#N/A,3,0,85.2,1.5,20.0", "hit_id is \"#N/A\""),
        ("8,3,0.5,85.2,1.5,20.0", "row is \"0.5\""),
        ("8,-1,0,85.2,1.5,20.0", "sector is \"-1\""),
        ("4294967296,3,0,85.2,1.5,20.0", "from 0 to 4294967295"),
        ("8,36,0,85.2,1.5,20.0", "no sector 36"),
        ("8,3,200,85.2,1.5,20.0", "no row 200"),
        ("8,3,0,85.2,60.0,20.0", "y is 60"),
        ("8,3,0,85.2,1.5,1e300", "z is inf"),
        ("7,4,0,85.2,1.5,20.0", "hit_id 7 is used twice, first in line 2"),
        ("8,3,0,85,2,1,5,20,0", "9 fields"),
        ("8,3,0,85.2", "truncated"),
    ] {
        assert_refused(format!("{HEADER}\n{GOOD}\n{line}\n"), &["line 3:", cause]);
    }
}

#[test]
fn lines_are_counted_as_an_editor_shows_them() {
    for line_break in ["\n", "\r\n", "\r"] {
        let lines = ["A title", "", HEADER, GOOD, "", "", "8,36,0,85.2,1.5,20.0", ""];
        assert_refused(lines.join(line_break), &["line 7:"]);
    }
}

#[test]
fn a_bad_header_is_named() {
    assert_refused("", &["empty"]);
    assert_refused(format!("{GOOD}\n"), &["no header", HEADER]);
    assert_refused(b"\0\0\xf3\x10\x00\x9c", &["no header"]);
    assert_refused(b"PK\x03\x04", &["workbook", "save it as CSV"]);
    assert_refused("x,y,time\n", &["line 1:", "time needs a sector"]);
    assert_refused("x [furlong],y,z\n", &["x [furlong]", "--length-unit"]);
    assert_refused("hit_id,sector,row,x,z\n", &["line 1:", "no column \"y\"", "--column"]);
    assert_refused(format!("{HEADER},X\n"), &["line 1:", "two columns are called \"x\""]);
    assert_refused("hit_id,sector,row,x,y,z,time\n", &["line 1:", "keep one"]);
}

#[test]
fn a_row_without_its_event_or_a_second_header_is_named() {
    assert_refused(format!("event,{HEADER}\n1,{GOOD}\n,{GOOD}\n"), &["line 3:", "event is empty"]);
    assert_refused(format!("{HEADER}\n{GOOD}\n{HEADER}\n{GOOD}\n"), &["line 3:", "hit_id is \"hit_id\""]);
}

#[test]
fn broken_gzip_data_are_named() {
    let mut packed = gzip(&Scratch::with_event(SMALL).read("event/hits.csv"));
    assert_refused(&packed[..packed.len() / 2], &["truncated", "line"]);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_refused(packed, &["damaged"]);
}

#[test]
fn millimetres_are_recognised() {
    let hits = map_lines(&Scratch::with_event(SMALL).read("event/hits.csv"), |line, fields| match line {
        1 => HEADER.to_owned(),
        _ => format!("{},{}e1", fields[..3].join(","), fields[3..6].join("e1,")),
    });
    assert_refused(hits, &["line 2:", "millimetres", "--length-unit mm"]);
}

#[test]
fn the_wrong_geometry_is_recognised() {
    for (right, wrong) in [("run2", "run3"), ("run3", "run2")] {
        let scratch = Scratch::with_event(&format!("{SMALL} --geometry {right}"));
        let run = scratch.run(&format!("reconstruct event/hits.csv --out out --geometry {wrong}"));
        assert_error(run, &["hits.csv, line", &format!("use --geometry {right}")]);
    }
}

#[test]
fn a_file_beyond_the_limit_is_refused_unread() {
    let scratch = Scratch::new();
    std::fs::File::create(scratch.path("hits.csv")).unwrap().set_len(5 << 30).unwrap();
    assert_error(scratch.run("reconstruct hits.csv --out out"), &["more than 4 GiB"]);
}

#[test]
fn a_missing_file_is_named() {
    assert_error(Scratch::new().run("reconstruct absent.csv --out out"), &["error: absent.csv: "]);
}

#[test]
fn bad_flags_are_usage_errors() {
    for flag in ["--bz NaN", "--bz 5000", "--geometry run4", "--threads 0", "--repeat 0", "--column w=x"] {
        let message = stderr(isotrack(&format!("reconstruct hits.csv --out out {flag}")).assert().code(2));
        assert!(message.contains(flag.split(' ').next().unwrap()), "{message}");
    }
}
