//! The same clusters give the same tracks, however the file was saved.

use crate::support::{SMALL, Scratch, gzip, map_lines, stderr};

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
    let dialects: [(&str, Vec<u8>); 13] = [
        ("gzip", gzip(&clean)),
        ("byte-order mark and CRLF", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into()),
        ("UTF-16", format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("semicolons and decimal commas", clean.replace(',', ";").replace('.', ",").into()),
        ("tabs", clean.replace(',', "\t").into()),
        ("padding", clean.replace(',', ", ").into()),
        ("quotes", map_lines(&clean, |_, fields| format!("\"{}\"", fields.join("\",\""))).into()),
        ("title and blank rows", format!("Run 1, x and y\n\n{header}\n,,,,,,\n\n{body}\n# end\n").into()),
        ("a title that names every column", format!("hit_id sector row x y z of run 1\n{clean}").into()),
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
    let without_dedx = map_lines(&expected[0], |line, mut fields| {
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
    let warning = stderr(scratch.run("reconstruct hits.csv --out out").success());
    assert!(warning.contains("hits.csv") && warning.contains("truncated"), "{warning}");
    assert_eq!(scratch.summary()["clusters"], 1);
}
