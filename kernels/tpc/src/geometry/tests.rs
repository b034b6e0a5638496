use super::*;

#[test]
fn alice_has_its_known_channels_and_stacks() {
    let pads = |it: &Geometry| it.sectors() * it.rows().iter().map(|row| row.pads as usize).sum::<usize>();
    assert_eq!((Geometry::run2().rows().len(), pads(&Geometry::run2())), (159, 557_568));
    assert_eq!((Geometry::run3().rows().len(), pads(&Geometry::run3())), (152, 524_160));
    assert_eq!(Geometry::run2().stack_starts(), [0, 63]);
    assert_eq!(Geometry::run3().stack_starts(), [0, 63, 97, 127]);
}

#[test]
fn the_others_have_their_published_rows() {
    for (name, expected) in [("star", (45, 60.0, 189.0)), ("sphenix", (48, 31.0, 75.0))] {
        let geometry: Geometry = name.parse().unwrap();
        let rows = geometry.rows();
        assert_eq!((rows.len(), rows[0].x.round(), rows[rows.len() - 1].x.round()), expected);
    }
}

#[test]
fn the_ends_of_each_row_are_in_its_sector() {
    for geometry in Geometry::built_in() {
        for (sector, row) in (0..geometry.sectors() as u32).zip(geometry.rows().iter().step_by(2).cycle()) {
            for y in [-row.half_width(), row.half_width()] {
                assert!((geometry.depth([row.x_at(y), y]) - row.x).abs() < 1e-4);
                let [x, y] = geometry.to_global(sector, [row.x_at(y).into(), y.into()]);
                assert_eq!(geometry.sector_at([x, y, geometry.side(sector).into()]), sector);
            }
        }
    }
}

#[test]
fn a_file_from_windows_is_the_same_geometry() {
    let text = format!("\u{feff}{}", Geometry::run3().toml().replace('\n', "\r\n").replace("= 10.0", "= 10"));
    assert_eq!(Geometry::from_toml(&text).unwrap(), Geometry::run3());
}

#[test]
fn a_mistake_is_named() {
    assert!("run4".parse::<Geometry>().unwrap_err().to_string().contains("\"run4\": use run3, run2, star"));
    for (right, wrong, cause) in [
        ("drift_length_cm = 249.7", "drift_length_cm = 2497", "is 2497, but it must be from 5 to 500"),
        ("drift_length_cm", "drift_length", "drift_length_cm"),
        ("= 2.58", "= nan", "drift_velocity_cm_per_us is NaN"),
        ("sectors_per_side = 18", "sectors_per_side = 36", "from 6 to 32"),
        ("count = 17", "count = 4000000000", "the number of rows is 4000000135"),
        ("count = 17", "count = 18", "group 2 of the rows must start beyond the pads of the row at 97.975"),
        ("stack = 1", "stack = 2", "stack of group 5 of the rows is 2, but it must be from 0 to 1"),
        ("margin_cm = 1.21", "pads = 80", "pads of row 0 is 80, but it must be from 2 to 72"),
        (", margin_cm = 1.21", "", "either margin_cm or pads"),
        ("planes", "cones", "cylinders"),
        ("radius_cm = 79.0", "radius_cm = 790", "radius_cm of layer 3 is 790"),
        ("= 0.026", "= 2.6", "radiation_lengths of layer 2 is 2.6"),
        ("\"run3\"", "\"<b>\"", "name must be"),
    ] {
        let text = Geometry::run3().toml().replace(right, wrong);
        let message = Geometry::from_toml(&text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
