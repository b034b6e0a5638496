//! The same clusters give the same tracks, however the file was saved.

use crate::support::{SMALL, Scratch, assert_error, binary, gzip, map_lines, stderr};

#[test]
fn spelling_and_order_do_not_change_the_tracks() {
    let scratch = Scratch::with_event(SMALL);
    let clean = scratch.read("event/hits.csv");
    let expected = scratch.reconstruct("event/hits.csv", "");
    assert!(expected[0].lines().count() > 10);

    let (header, body) = clean.split_once('\n').unwrap();
    let reversed: String = body.lines().rev().flat_map(|line| [line, "\n"]).collect();
    let float_ids = |line, fields: Vec<&str>| match line {
        1 => format!("# {header}"),
        _ => format!("{}.0,{}", fields[..3].join(".0,"), fields[3..].join(",")),
    };
    let aligned = |fields: Vec<&str>| String::from_iter(fields.iter().map(|field| format!("{field:>12} ")));
    let numbered = |line, fields: Vec<&str>| match line {
        1 => format!("      {}", aligned(fields)),
        _ => format!("{line:<6}{}", aligned(fields)),
    };
    let as_numpy =
        |line, fields: Vec<&str>| if line == 1 { format!("# {}", fields.join(" ")) } else { aligned(fields) };
    let indexed = |line, fields: Vec<&str>| match line {
        1 => format!("        {}\nhit_id          ", aligned(fields[1..].to_vec())),
        _ => format!("{:<8}{}", fields[0], aligned(fields[1..].to_vec())),
    };
    let as_r = |line, fields: Vec<&str>| match line {
        1 => format!("\"{}\"", fields.join("\",\"")),
        _ => format!("\"{line}\",{}", fields.join(",")),
    };
    let noted = |note: &str| {
        map_lines(&clean, |line, it| format!("{},{}", if line == 1 { "note" } else { note }, it.join(",")))
    };
    let dialects: [(&str, Vec<u8>); 27] = [
        ("aligned after a named index", map_lines(&clean, indexed).into()),
        ("row names with no heading", map_lines(&clean, as_r).into()),
        ("commas in the header alone", format!("# {header}\n{}", body.replace(',', " ")).into()),
        ("commas in the rows alone", format!("# {}\n{body}", header.replace(',', " ")).into()),
        ("single spaces and a comment", (clean.replace(',', " ") + "# the end\n").into()),
        ("aligned", map_lines(&clean, |_, fields| aligned(fields)).into()),
        (
            "aligned with units",
            map_lines(&clean, |_, fields| aligned(fields)).replacen(" x ", " x [cm] ", 1).into(),
        ),
        ("aligned after row numbers", map_lines(&clean, numbered).into()),
        ("aligned under a plain header", map_lines(&clean, as_numpy).into()),
        ("gzip", gzip(&clean)),
        ("byte-order mark and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("UTF-16", format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("semicolons and decimal commas", clean.replace(',', ";").replace('.', ",").into()),
        ("tabs", clean.replace(',', "\t").into()),
        ("padding", clean.replace(',', ", ").into()),
        ("quotes", map_lines(&clean, |_, fields| format!("\"{}\"", fields.join("\",\""))).into()),
        ("title and blank rows", format!("Run 1, x and y\n\n{header}\n,,,,,,\n\n{body}\n# end\n").into()),
        ("a title that names every column", format!("hit_id sector row x y z of run 1\n{clean}").into()),
        ("quotes in comments", format!("{header}\n# off,\"see log\n{body}# pipe of 5\"\n").into()),
        ("a note of two lines", noted("\"a\nb\"").into()),
        ("inches in a note", noted("5\"").into()),
        ("a quoted note like a comment", noted("\"# 5, bad\"").into()),
        ("a comment from a spreadsheet", format!("{clean}\"# off, on\",,,,,,,\n").into()),
        ("fences", format!("```csv\n{clean}```\n").into()),
        ("integers as floats", map_lines(&clean, float_ids).into()),
        ("rows reversed", format!("{header}\n{reversed}").into()),
        (
            "other columns, order and case",
            map_lines(&clean, |_, fields| {
                format!("note,{},{}", fields[3..].join(","), fields[..3].join(","))
            })
            .to_uppercase()
            .into(),
        ),
    ];
    for (name, contents) in dialects {
        scratch.write("other.csv", contents);
        assert!(scratch.reconstruct("other.csv", "") == expected, "{name}");
    }

    scratch.write("other.csv", map_lines(&clean, |_, fields| fields[..6].join(",")));
    let dedx = expected[0].split(',').position(|name| name == "dedx").unwrap();
    scratch.write("pions.toml", "masses.min_excess = inf");
    let [as_pions, _] = scratch.reconstruct("event/hits.csv", "--settings pions.toml");
    let without_dedx = map_lines(&as_pions, |line, mut fields| {
        fields[dedx] = if line == 1 { "dedx" } else { "" };
        fields.join(",")
    });
    assert!(scratch.reconstruct("other.csv", "") == [without_dedx, expected[1].clone()]);

    scratch.command("reconstruct - --out piped").write_stdin(gzip(&clean)).assert().success();
    assert!(scratch.read("piped/tracks.csv") == expected[0]);
}

#[test]
fn a_last_line_without_a_break_is_read_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write("hits.csv", "hit_id,sector,row,x,y,z\n0,0,0,85.2,1.0,2");
    let warning = stderr(scratch.run("reconstruct hits.csv --out out --bz 5").success());
    assert!(warning.contains("hits.csv") && warning.contains("truncated"), "{warning}");
    assert_eq!(scratch.summary()["clusters"], 1);
}

#[test]
fn a_gap_in_aligned_text_shifts_no_column() {
    let scratch = Scratch::new();
    scratch.write("hits.txt", "note  sector row x    y   z\n7     0      0   85.2 1.0 2\n 0 0 85.2 1.0 2\n");
    assert_error(
        scratch.run("reconstruct hits.txt --out out --bz 5"),
        &["line 3", "5 of the header's 6 fields"],
    );
}

#[test]
fn ditto_marks_hide_no_rows() {
    let scratch = Scratch::new();
    for text in ["x,y,z,note\n90,1,2,\"\n91,1,2,\"\n", "note x y z\n\" 90 1 2\nnew 91 1 2\n\" 92 1 2\n"] {
        scratch.write("hits.csv", text);
        assert_error(scratch.run("reconstruct hits.csv --out out --bz 5"), &["line 2", "in a later row"]);
    }
}

#[test]
fn names_that_are_not_utf8_merge_no_events() {
    let scratch = Scratch::new();
    for heading in ["event", "trigger"] {
        scratch.write("hits.csv", [heading.as_bytes(), b",x,y,z\nr\xe9,90,1,2\nr\xe8,91,1,2\n"].concat());
        assert_error(
            scratch.run("reconstruct hits.csv --out out --bz 5"),
            &["line 2", "save the file as UTF-8"],
        );
    }
}

#[test]
fn a_line_without_end_is_refused() {
    let scratch = Scratch::new();
    scratch.write("hits.csv", "x,y,z\n".to_owned() + &",".repeat(2 << 20));
    assert_error(scratch.run("reconstruct hits.csv --out out --bz 5"), &["line 2", "longer than 1 MiB"]);
}

#[cfg(target_os = "linux")]
#[test]
fn text_that_does_not_fit_in_memory_stops_no_other_file() {
    let scratch = Scratch::with_event(SMALL);
    let mebibyte = gzip(&"100,1,2\n".repeat(1 << 17));
    scratch.write("large.csv.gz", [gzip("x,y,z\n"), mebibyte.repeat(2000)].concat());
    let limited = "ulimit -v 500000; exec \"$0\" reconstruct large.csv.gz event/hits.csv --out out --bz 5 \
        --backend cpu --threads 2";
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", limited]).arg(binary()).current_dir(scratch.path(""));
    command.env("RAYON_NUM_THREADS", "2");
    assert_error(command.assert(), &["large.csv.gz: there is not enough memory"]);
    assert!(scratch.files("out").keys().any(|name| name.ends_with("tracks.csv")));
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_leave_the_address_space_to_the_data() {
    let scratch = Scratch::with_event(SMALL);
    let hits = scratch.read("event/hits.csv");
    scratch.write("padded.csv", hits + &(" ".repeat(1 << 10) + "\n").repeat(100 << 10));
    let limited =
        "ulimit -v 2000000; exec \"$0\" reconstruct padded.csv --out out --backend cpu --threads 32";
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", limited]).arg(binary()).current_dir(scratch.path(""));
    // glibc's own limit goes by the number of cores.
    command.env("RAYON_NUM_THREADS", "32").env("MALLOC_ARENA_MAX", "128").assert().success();
}
