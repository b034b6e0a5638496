//! Reads the files that the macros in `files/` wrote with ROOT, and works out each value as they did.

use std::io::Cursor;

use isokern_rootfile::{Array, Error, RootFile, Table, Values};

const ENTRIES: usize = 40;
const TREES: [&str; 2] = ["trees-6.20.root", "trees-6.40.root"];
const MAX_VALUES: usize = 10_000_000;
/// Packed floats are exact too, as the values fall on their steps.
const EXACT: f64 = 0.0;

fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn open(file: &str, path: &str) -> Table {
    RootFile::new(Cursor::new(bytes(file))).unwrap().table(path).unwrap()
}

fn read(table: &Table, name: &str) -> Result<Array, Error> {
    let index = table.columns().iter().position(|column| column.name == name);
    table.read(index.unwrap_or_else(|| panic!("{name} is not among {:?}", table.columns())), MAX_VALUES)
}

fn whole(entry: usize, item: usize) -> f64 {
    ((7 * entry + 3 * item) % 100) as f64
}

fn real(entry: usize, item: usize) -> f64 {
    whole(entry, item) - 49.75
}

fn length(entry: usize) -> usize {
    entry % 4
}

fn text(entry: usize) -> String {
    char::from(b'a' + entry as u8 % 26).to_string().repeat(if entry == 9 { 300 } else { length(entry) })
}

/// Whether a column is a list, and its width.
#[derive(Clone, Copy)]
struct Shape(bool, usize);

const SINGLE: Shape = Shape(false, 1);
const TRIPLE: Shape = Shape(false, 3);
const LIST: Shape = Shape(true, 1);
const TRIPLES: Shape = Shape(true, 3);

#[track_caller]
fn assert_numbers(table: &Table, names: &str, shape: Shape, value: fn(usize, usize) -> f64, tolerance: f64) {
    let Shape(is_list, width) = shape;
    let items = |entry| if is_list { length(entry) } else { 1 };
    let expected =
        (0..ENTRIES).flat_map(|entry| (0..width * items(entry)).map(move |item| value(entry, item)));
    let expected = Vec::from_iter(expected);
    for name in names.split(' ') {
        let array = read(table, name).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(array.lengths, is_list.then(|| (0..ENTRIES).map(length).collect()), "{name}");
        let found = match array.values {
            Values::Signed(values) => values.into_iter().map(|it| it as f64).collect(),
            Values::Unsigned(values) => values.into_iter().map(|it| it as f64).collect(),
            Values::Real(values) => values,
            Values::Text(_) => panic!("{name} holds text"),
        };
        let is_near = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance);
        assert!(is_near && found.len() == expected.len(), "{name}: {found:?}");
    }
}

#[track_caller]
fn assert_texts(table: &Table, names: &str) {
    for name in names.split(' ') {
        assert_eq!(
            read(table, name).unwrap().values,
            Values::Text((0..ENTRIES).map(text).collect()),
            "{name}"
        );
    }
}

#[track_caller]
fn assert_unsupported(table: &Table, names: &str) {
    for name in names.split(' ') {
        let result = read(table, name);
        assert!(matches!(result, Err(Error::Unsupported(_))), "{name}: {result:?}");
    }
}

/// The columns that trees of leaves and `RNTuple`s have in common.
fn assert_basic_types(table: &Table) {
    assert_numbers(table, "flag", SINGLE, |entry, _| (entry % 2) as f64, EXACT);
    assert_numbers(table, "i8 i16 i32 i64", SINGLE, |entry, _| -whole(entry, 0), EXACT);
    for bits in [8, 16, 32, 64] {
        let expected = (0..ENTRIES).map(|entry| (u64::MAX >> (64 - bits)) - whole(entry, 0) as u64);
        assert_eq!(read(table, &format!("u{bits}")).unwrap().values, Values::Unsigned(expected.collect()));
    }
    assert_numbers(table, "f32 f64 half cut", SINGLE, real, EXACT);
    assert_numbers(table, "n", SINGLE, |entry, _| length(entry) as f64, EXACT);
    assert_numbers(table, "vector", LIST, real, EXACT);
    assert_numbers(table, "triple", TRIPLE, real, EXACT);
    assert_numbers(table, "triples", TRIPLES, real, EXACT);
    assert_texts(table, "text");
}

#[test]
fn leaves_are_read_from_written_and_embedded_baskets() {
    for file in TREES {
        for table in ["leaves", "without_offsets"].map(|path| open(file, path)) {
            assert_basic_types(&table);
            assert_numbers(&table, "narrow ranged_half list.wide", SINGLE, real, EXACT);
            assert_numbers(&table, "counted list.x", LIST, real, EXACT);
        }
    }
    assert_numbers(&open("trees-6.40.root", "leaves"), "ranged", LIST, real, EXACT);
}

#[test]
fn objects_give_the_same_columns_split_or_not() {
    for file in TREES {
        for table in ["split", "unsplit"].map(|path| open(file, path)) {
            assert_numbers(&table, "event.inherited event.last event.point.whole", SINGLE, whole, EXACT);
            assert_numbers(
                &table,
                "event.plain event.cut event.half event.point.ranged",
                SINGLE,
                real,
                EXACT,
            );
            assert_numbers(&table, "event.ranged place.fY", SINGLE, real, 1e-7);
            assert_numbers(&table, "event.angle", SINGLE, |entry, _| real(entry, 0) / 16.0, 1e-5);
            assert_numbers(&table, "event.halves event.point.triple", TRIPLE, real, EXACT);
            assert_numbers(
                &table,
                "event.counted event.reals event.narrow event.points.x event.rvec rvec",
                LIST,
                real,
                EXACT,
            );
            assert_numbers(
                &table,
                "points.x points.ranged hits.x hits.half hits.place.fY",
                LIST,
                real,
                EXACT,
            );
            assert_numbers(&table, "points.triple event.points.triple", TRIPLES, real, EXACT);
            assert_numbers(&table, "flags", LIST, |entry, _| (entry % 2) as f64, EXACT);
            assert_texts(&table, "text event.label event.name");
            let texts = (0..ENTRIES).flat_map(|entry| vec![text(entry); length(entry)]);
            assert_eq!(read(&table, "texts").unwrap().values, Values::Text(texts.collect()));
            assert_unsupported(&table, "event.nested event.corners");
        }
        assert_numbers(&open(file, "split"), "clones.x clones.half clones.place.fY", LIST, real, EXACT);
        assert_unsupported(&open(file, "unsplit"), "clones");
    }
}

#[test]
fn directories_and_ntuples_are_found() {
    for name in TREES {
        for table in ["outer/inner/floats", "outer/inner/doubles"].map(|path| open(name, path)) {
            assert_numbers(&table, "x", SINGLE, real, EXACT);
            assert_numbers(&table, "whole", SINGLE, whole, EXACT);
        }
        let file = RootFile::new(Cursor::new(bytes(name))).unwrap();
        assert!(matches!(file.table("histogram"), Err(Error::Unsupported(_))));
        assert!(matches!(file.table("floats"), Err(Error::NotFound(_))));
    }
}

#[test]
fn every_codec_is_read_and_so_is_a_basket_of_two_blocks() {
    for file in TREES {
        for codec in ["none", "zlib", "lzma", "old", "lz4", "zstd"] {
            assert_numbers(&open(file, codec), "reals", Shape(false, 30), real, EXACT);
        }
        let large = open(file, "large");
        let expected = (0..2_500_000).map(|item| f64::from(item / 100_000));
        assert!(read(&large, "reals").unwrap().values == Values::Real(expected.collect()));
        assert!(matches!(large.read(0, 1000), Err(Error::TooLarge { limit: 1000, .. })));
    }
}

#[test]
fn rntuples_are_read_across_pages_clusters_and_groups() {
    const FIRST_LATE: usize = 25;
    for table in ["split", "plain"].map(|path| open("ntuples.root", path)) {
        assert_basic_types(&table);
        assert_numbers(&table, "either present", SINGLE, real, EXACT);
        assert_numbers(&table, "quantised", SINGLE, real, 64.0 / 8191.0);
        assert_numbers(&table, "short_index rvec pairs._0", LIST, real, EXACT);
        assert_numbers(&table, "pairs._1", LIST, whole, EXACT);
        assert_numbers(
            &table,
            "late",
            SINGLE,
            |entry, _| if entry < FIRST_LATE { 0.0 } else { real(entry, 0) },
            EXACT,
        );
        let lengths = (0..ENTRIES).map(|entry| if entry < FIRST_LATE { 0 } else { length(entry) });
        assert_eq!(read(&table, "late_list").unwrap().lengths, Some(lengths.collect()));
        assert_unsupported(&table, "absent nested variant");
    }
}

#[test]
fn a_changed_byte_never_changes_a_value_that_has_a_checksum() {
    let cases = [("ntuples.root", "plain", "f64"), ("trees-6.40.root", "lz4", "reals")];
    for (file, path, name) in cases {
        let sound = bytes(file);
        let expected = read(&open(file, path), name).unwrap();
        let mut wrong_checksums = 0;
        for at in (0..sound.len()).step_by(101) {
            let mut changed = sound.clone();
            changed[at] ^= 0x10;
            let table = RootFile::new(Cursor::new(changed)).and_then(|file| file.table(path));
            match table.and_then(|table| read(&table, name)) {
                Ok(array) => assert_eq!(array, expected, "{file}, byte {at}"),
                Err(error) => wrong_checksums += usize::from(error.to_string().contains("checksum")),
            }
        }
        assert!(wrong_checksums > 0, "{file}");
    }
}

#[test]
fn a_file_that_was_cut_is_called_truncated() {
    let whole = bytes("trees-6.40.root");
    for kept in [0, 10, 500, whole.len() - 1] {
        assert!(matches!(RootFile::new(Cursor::new(whole[..kept].to_vec())), Err(Error::Truncated(_))));
    }
}

#[test]
fn the_header_of_a_file_of_over_two_gigabytes_is_read() {
    const VERSION: usize = 4;
    /// Of the file's end, its free segments and its classes, from the last to the first.
    const OFFSETS: [usize; 3] = [37, 16, 12];
    const PADDING: usize = 80;
    let mut bytes = bytes("trees-6.40.root");
    bytes[VERSION..][..4].copy_from_slice(&1_064_000_u32.to_be_bytes());
    bytes.drain(PADDING..PADDING + 4 * OFFSETS.len());
    for at in OFFSETS {
        bytes.splice(at..at, [0; 4]);
    }
    let table = RootFile::new(Cursor::new(bytes)).unwrap().table("zlib").unwrap();
    assert_numbers(&table, "reals", Shape(false, 30), real, EXACT);
}
