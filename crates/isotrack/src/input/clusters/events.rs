//! Which columns tell a file's events apart, and what the events are called.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::Layout;
use super::columns::{find_named, plain_name};
use crate::input::table::{Column, Row, Table};

/// A heading that is one of these, with or without one of the endings, numbers the events or the runs.
const EVENT_WORDS: [&str; 3] = ["event", "evt", "evnt"];
const RUN_WORDS: [&str; 1] = ["run"];
const ENDINGS: [&str; 11] = ["", "id", "no", "nr", "nb", "num", "number", "idx", "index", "n", "name"];
/// These may number events, but may also mean something else.
const DOUBTFUL_WORDS: [&str; 17] = [
    "ev",
    "nev",
    "eid",
    "entry",
    "frame",
    "timeframe",
    "tf",
    "trigger",
    "trig",
    "trg",
    "spill",
    "subrun",
    "file",
    // What pandas and uproot call an index that has no name, or its outer level.
    "index",
    "indexlevel0",
    "level0",
    "unnamed0",
];
/// A time frame has many of these, but a triggered event should have one.
const COLLISION_WORDS: [&str; 4] = ["coll", "bc", "globalbc", "orbit"];
/// What `--column` calls the numbers of a file's entries.
pub const ENTRY: &str = "entry";

/// A cell that tells events apart. Numbers come first, and in their own order.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Mark {
    /// With its spelling if that is not the plain one, because `007` may be another event than `7`.
    Number(u64, Option<String>),
    Name(String),
}

impl Mark {
    fn of(row: Row, column: Column) -> Result<Self> {
        if let Some(number) = row.plain_count(column) {
            return Ok(Self::Number(number, None));
        }
        let text = row.name(column)?;
        check_legible(&text)?;
        let Some(number) = row.count(column) else { return Ok(Self::Name(text)) };
        // A fraction of zero is only how a program writes whole numbers.
        let whole = text.trim_end_matches('0').strip_suffix(['.', ',']).unwrap_or(&text);
        let is_plain =
            whole.bytes().all(|it| it.is_ascii_digit()) && (whole == "0" || !whole.starts_with('0'));
        Ok(Self::Number(number, (!is_plain).then(|| whole.into())))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Name(name) if name.is_empty())
    }

    fn plain(&self) -> String {
        match self {
            Self::Number(number, _) => number.to_string(),
            Self::Name(name) => name.clone(),
        }
    }

    fn spelled(&self) -> String {
        if let Self::Number(_, Some(spelling)) = self { spelling.clone() } else { self.plain() }
    }
}

/// Decoding gives one sign for every byte that is not UTF-8, so two such names could seem the same.
pub fn check_legible(name: &str) -> Result<()> {
    ensure!(
        !name.contains(char::REPLACEMENT_CHARACTER),
        "the name {name:?} has a letter that cannot be read, and may tell events apart: save the file as UTF-8"
    );
    Ok(())
}

/// A mark from each of the columns that tell events apart.
pub type EventId = Vec<Mark>;

#[derive(Default)]
pub struct EventColumns {
    /// Rows are of one event if they agree in all of these.
    pub keys: Vec<Column>,
    /// The place among those of the one that names the events.
    naming: usize,
    /// The place of the one that numbers the file's entries, if another numbers the events too.
    entry: Option<usize>,
    /// Columns that may or may not tell events apart.
    pub doubtful: Vec<Column>,
    /// Whether the flags have settled what an event is.
    pub is_chosen: bool,
}

/// Whether a comment is like `# event 2`, `# end of frame` or `# 2`.
pub fn announces_event(comment: &str) -> bool {
    let comment = comment.trim_start_matches('#').trim().to_lowercase();
    let lists =
        [&EVENT_WORDS[..], &RUN_WORDS, &["ev", "entry", "frame", "timeframe", "trigger", "collision"]];
    let mut words = comment.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty());
    comment.parse::<u64>().is_ok() || words.any(|word| lists.iter().any(|list| is_named(word, list)))
}

/// Also with the `f`, `m` or `i` that C++ puts before a name.
fn is_named(name: &str, words: &[&str]) -> bool {
    let stems = [Some(name), name.strip_prefix(['f', 'm', 'i'])].into_iter().flatten();
    let mut endings = stems.flat_map(|stem| words.iter().filter_map(move |word| stem.strip_prefix(word)));
    endings.any(|ending| ENDINGS.contains(&ending))
}

/// A heading's [`plain_name`], with its object in front if it is the number of that, as in `event.id`.
fn name_of(heading: &str) -> String {
    let member = plain_name(heading);
    let Some((object, _)) = heading.trim_end_matches('.').rsplit_once('.') else { return member };
    let object = plain_name(object);
    let is_number = |ending: &&str| !["", "n"].contains(ending) && ENDINGS.contains(ending);
    let ending = [Some(&*member), member.strip_prefix(['f', 'm'])].into_iter().flatten().find(is_number);
    ending.map_or_else(|| member.clone(), |ending| object + ending)
}

impl EventColumns {
    /// `entry` numbers the file's own parts, if it has any.
    pub fn find(table: &Table, layout: &Layout, entry: Option<Column>, is_timed: bool) -> Result<Self> {
        let is_chosen = layout.mapped("event").is_some();
        let wants_entry = layout.mapped("event") == Some(ENTRY) && table.column("event", ENTRY)?.is_none();
        let event = match entry.filter(|_| wants_entry) {
            None => find_named(table, layout, "event", "event")?,
            entry => entry,
        };
        let event_heading = event.and_then(|event| table.own_heading(event));
        let like = |role, is_like: &dyn Fn(&str) -> bool| -> Result<Vec<Column>> {
            let free = table.headings().iter().filter(|heading| !layout.is_taken(&heading.text));
            let alike = free.filter(|heading| is_like(&name_of(&heading.text)));
            let others = alike.filter(|it| event_heading.is_none_or(|event| event.text != it.text));
            others.filter_map(|heading| table.column(role, &heading.text).transpose()).collect()
        };
        let mut keys = match layout.mapped("run") {
            Some(_) => Vec::from_iter(find_named(table, layout, "run", "run")?),
            None if is_chosen && event.is_none() => Vec::new(),
            None => like("run", &|name| is_named(name, &RUN_WORDS))?,
        };
        let runs = keys.len();
        keys.extend(event);
        let mut doubtful = Vec::new();
        if !is_chosen {
            // In a simulated time frame, such a column may name the collision that made each cluster.
            let is_sure = |name: &str| !is_timed && is_named(name, &EVENT_WORDS);
            let is_doubtful = |name: &str| {
                EVENT_WORDS.iter().any(|word| name.contains(word))
                    || is_named(name, &DOUBTFUL_WORDS)
                    || (!is_timed && (name.contains("collision") || is_named(name, &COLLISION_WORDS)))
            };
            keys.extend(entry);
            keys.extend(like("event", &is_sure)?);
            if entry.is_none() {
                doubtful = like("event", &|name| is_doubtful(name) && !is_sure(name))?;
                doubtful.extend(table.unnamed_columns("event"));
            }
        }
        let entry = keys.iter().position(|&key| table.own_heading(key).is_none());
        let entry = entry.filter(|_| keys.len() > runs + 1);
        Ok(Self { naming: runs.min(keys.len().saturating_sub(1)), keys, entry, doubtful, is_chosen })
    }

    /// The place of the first event that only its entry sets apart from an earlier one.
    pub fn repeated<'a>(&self, mut ids: impl Iterator<Item = &'a EventId>) -> Option<usize> {
        let (entry, mut seen) = (self.entry?, HashSet::new());
        ids.position(|id| !seen.insert((&id[..entry], &id[entry + 1..])))
    }

    /// Replaces `id` by that of a row's event.
    pub fn read_id(&self, row: Row, id: &mut EventId) -> Result<()> {
        id.clear();
        self.keys.iter().try_for_each(|&column| Mark::of(row, column).map(|mark| id.push(mark)))
    }

    /// A name for each of several events: its number if no other has that, and otherwise all that sets it apart.
    /// `None` if even those are not all different.
    pub fn names(&self, ids: &[&EventId]) -> Option<Vec<String>> {
        let are_distinct = |names: &Vec<String>| names.iter().collect::<HashSet<_>>().len() == names.len();
        let short = Vec::from_iter(ids.iter().map(|id| id[self.naming].plain()));
        if are_distinct(&short) {
            return Some(short);
        }
        let varies = |&key: &usize| Some(key) != self.entry && ids.iter().any(|id| id[key] != ids[0][key]);
        let telling = Vec::from_iter((0..self.keys.len()).filter(varies));
        let long = |id: &&EventId| Vec::from_iter(telling.iter().map(|&key| id[key].spelled())).join("-");
        Some(ids.iter().map(long).collect()).filter(are_distinct)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_names_of_an_event_s_number_are_known() {
        let is_event = |heading: &str| is_named(&name_of(heading), &EVENT_WORDS);
        let usual = ["event_id", "evt", "EventNumber", "Event No.", "ievt", "header.fEventID", "event #"];
        assert!(usual.into_iter().chain(["event.id", "evt.fId", "header.event.number"]).all(is_event));
        assert!(
            !["event_time", "nevent", "ev", "mc_event", "event.x", "event.n", "hit.id"]
                .into_iter()
                .any(is_event)
        );
    }
}
