//! A piece of plain text is read as a block, and must give what its rows would. A quote in it forces the rows.

use isokern_tpc::Geometry;

use super::{ClusterFile, Layout};

const HEADER: [&str; 10] = ["hit_id", "sector", "row", "x", "y", "z", "charge", "bz_kg", "event", "frame"];
const SPELLINGS: &str = "0|00|07|+7|-7|-0|-0.0|7.0|7.|.5|7e0|7E+1|1e-400|1e400|7e|e7|.|-|1_0|0x7|7f|1d2| 7|7 ||nan|NaN|inf|\
    -Infinity|NA|4294967295|4294967296|18446744073709551615|18446744073709551616|9999999999999999999|#7|7#|`7|7,5|7;5|\u{2212}7|\
    85.22499847412109375000001";

/// All that is taken from a file, or the error, and any warnings.
fn outcome(text: &str) -> String {
    let (folder, geometry) = (tempfile::tempdir().unwrap(), Geometry::run3());
    let path = folder.path().join("hits.csv");
    std::fs::write(&path, text).unwrap();
    let read = || {
        ClusterFile::read(&path, &geometry, &Layout::default()).map(|file| {
            Vec::from_iter((0..file.events()).map(|event| {
                let field = file.field(event, None).map(|field| field.kg).map_err(|error| error.to_string());
                (file.event_name(event), field, file.clusters(event).unwrap())
            }))
        })
    };
    let found = crate::log::gather(|| read().map_err(|error| format!("{error:#}")));
    format!("{found:?}").replace(&*folder.path().to_string_lossy(), "")
}

/// Two events, of which the first comes back, with one cell replaced.
fn table(cell: Option<(usize, &str)>, separator: &str, ending: &str, note: &str) -> String {
    let mut text = HEADER.join(separator) + separator + "note" + ending;
    for (id, event) in [3, 3, 12, 3, 12, 12].into_iter().enumerate() {
        let clean = format!("{id} 1 0 85.225 -{id}.25 2{id} {} -5 {event} 1", 20 * id as i32 - 30);
        let mut fields = Vec::from_iter(clean.split(' ').chain([note]));
        if let Some((column, spelling)) = cell.filter(|_| id == 3) {
            fields[column] = spelling;
        }
        text += &(fields.join(separator) + ending);
    }
    text
}

#[test]
fn a_block_gives_what_its_rows_would() {
    for (separator, ending) in [(",", "\n"), (";", "\r\n"), ("\t", "\r"), (" ", "\n\n")] {
        let clean = outcome(&table(None, separator, ending, "a"));
        assert!(clean.starts_with("(Ok([(Some(\"3\"), Ok(-5.0), [Cluster"), "{clean}");
        let cells = (0..HEADER.len()).flat_map(|column| SPELLINGS.split('|').map(move |it| (column, it)));
        for cell in cells.map(Some).chain([None]) {
            let [block, rows] = ["a", "\"a\""].map(|note| outcome(&table(cell, separator, ending, note)));
            assert_eq!(block, rows, "{cell:?} between {separator:?}");
        }
    }
}
