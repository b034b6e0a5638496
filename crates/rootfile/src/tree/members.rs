//! Branches that hold objects, or the members into which objects were split.

use super::basket::Basket;
use crate::MAX_DEPTH;
use crate::column::{Builder, Column, Listing};
use crate::error::{Result, check_limit, damaged, sound, unsupported};
use crate::object::{Class, Classes, Frame, Kind, Object, Reader, Value, array_item, is_rvec};

// The roles of a branch, which are the values of `TBranchElement::fType`.
const STREAMS_ITSELF: i64 = -1;
pub const SPLIT_BASE: i64 = 1;
const LIST_COUNTS: [i64; 2] = [3, 4];
const LIST_MEMBERS: [i64; 2] = [31, 41];

/// What each entry of a branch holds.
pub struct Content {
    kind: Kind,
    prefix: Prefix,
    /// Whether values follow each other until the entry ends.
    is_repeated: bool,
}

/// What comes before an entry's values.
enum Prefix {
    Nothing,
    /// A byte that tells whether an array is there.
    Presence,
    Frame,
    ClassName,
}

impl Content {
    pub fn of(branch: &Object, leaf: Option<&Object>, classes: &Classes) -> Result<Self> {
        let single = |kind, prefix| Ok(Self { kind, prefix, is_repeated: false });
        let repeated = |kind, prefix| Ok(Self { kind, prefix, is_repeated: true });
        let class = branch.text("fClassName")?;
        if branch.class == "TBranchObject" {
            let is_named = leaf.map(|leaf| leaf.count("fVirtual")).transpose()? == Some(1);
            return single(Kind::of_name(&class), if is_named { Prefix::ClassName } else { Prefix::Nothing });
        }
        let role = branch.signed("fType")?;
        if LIST_COUNTS.contains(&role) {
            return Err(unsupported!("a split {class} that has no members"));
        }
        let Ok(index) = usize::try_from(branch.signed("fID")?) else {
            return match Kind::of_name(&class) {
                Kind::Object(name) if role != STREAMS_ITSELF => {
                    let checksum = class_of(branch, &name, classes)?.checksum;
                    single(Kind::Unframed(name, checksum), Prefix::Nothing)
                }
                kind => single(kind, Prefix::Nothing),
            };
        };
        match (member_kind(branch, &class, index, classes)?, LIST_MEMBERS.contains(&role)) {
            (Kind::Counted(_, number), false) => repeated(Kind::Number(number), Prefix::Presence),
            (kind, false) => single(kind, Prefix::Nothing),
            (Kind::FramedText, true) => repeated(Kind::Text, Prefix::Frame),
            (kind, true) => repeated(kind, Prefix::Nothing),
        }
    }

    /// Lists each number and string in an entry, with the names of the members that lead to it.
    pub fn columns(&self, name: &str, classes: &Classes) -> Result<Listing<Vec<String>>> {
        let mut search = Search { classes, listing: Listing::new(), path: Vec::new(), visits: 0 };
        search.visit(&self.kind, name, self.is_repeated, 0)?;
        Ok(search.listing)
    }

    pub fn read(
        &self,
        basket: &Basket,
        classes: &Classes,
        wanted: &Wanted,
        column: &mut Builder,
    ) -> Result<()> {
        let mut reader = Reader::new(basket.bytes(), classes, None);
        for entry in 0..basket.entries {
            let before = column.len();
            let end = basket.end_of(entry);
            match self.prefix {
                Prefix::Frame if end != Some(reader.cursor.position()) => {
                    Frame::read(&mut reader.cursor).map(drop)?
                }
                Prefix::Nothing | Prefix::Frame => {}
                Prefix::Presence => reader.cursor.u8().map(drop)?,
                Prefix::ClassName => {
                    reader.cursor.text()?;
                    reader.cursor.u8()?;
                }
            }
            if self.is_repeated {
                let end = end.ok_or_else(|| unsupported!("a list in a basket without offsets"))?;
                while reader.cursor.position() < end {
                    gather(&reader.read(&self.kind, None)?, &wanted.path, column)?;
                }
            } else {
                gather(&reader.read(&self.kind, None)?, &wanted.path, column)?;
            }
            basket.close(entry, &reader.cursor)?;
            let values = column.len() - before;
            sound!(values.is_multiple_of(wanted.width), "an array is not whole");
            column.push_length(values / wanted.width)?;
        }
        Ok(())
    }
}

/// One of a branch's columns.
pub struct Wanted {
    pub path: Vec<String>,
    pub width: usize,
}

/// The version of a class with which a branch was written.
fn class_of<'a>(branch: &Object, name: &str, classes: &'a Classes) -> Result<&'a Class> {
    let checksum = branch.count("fCheckSum")?;
    let version = branch.count("fClassVersion");
    classes
        .find(name, |class| u64::from(class.checksum) == checksum)
        .or_else(|_| classes.find(name, |class| version.as_ref().ok() == Some(&class.version.into())))
}

fn member_kind(branch: &Object, name: &str, index: usize, classes: &Classes) -> Result<Kind> {
    let class = class_of(branch, name, classes)?;
    let member = class.members.get(index).ok_or_else(|| damaged!("{name} has no member {index}"))?;
    let is_own = matches!(member.kind, Kind::Base(_)) || branch.text("fName")?.contains(&member.name);
    sound!(is_own, "the branch does not fit the member {} of {name}", member.name);
    Ok(member.kind.clone())
}

/// Adds all that `path` leads to, through any lists on the way.
fn gather(value: &Value, path: &[String], column: &mut Builder) -> Result<()> {
    match (value, path) {
        (Value::Scalar(scalar), []) => column.push(*scalar),
        (Value::List(items), _) => items.iter().try_for_each(|item| gather(item, path, column)),
        (Value::Object(object), [member, rest @ ..]) => gather(object.get(member)?, rest, column),
        _ => Err(value.mismatch("a column's value")),
    }
}

struct Search<'a> {
    classes: &'a Classes,
    listing: Listing<Vec<String>>,
    path: Vec<String>,
    visits: usize,
}

impl Search<'_> {
    fn visit(&mut self, kind: &Kind, name: &str, is_list: bool, depth: usize) -> Result<()> {
        self.visits += 1;
        check_limit(self.visits, crate::MAX_COLUMNS, "columns")?;
        check_limit(depth, MAX_DEPTH, "levels of objects")?;
        let mut add = |is_list, width| {
            self.listing.add(Column { name: name.into(), is_list, width }, Ok(self.path.clone()))
        };
        let is_array = matches!(kind, Kind::Object(class) if array_item(class).is_some());
        match kind {
            Kind::Absent => Ok(()),
            Kind::Number(_) | Kind::Text | Kind::Chars | Kind::FramedText => add(is_list, 1),
            Kind::Fixed(width, _) => add(is_list, *width),
            _ if is_list && (is_array || matches!(kind, Kind::Counted(..) | Kind::Sequence(_))) => {
                self.listing.refuse(name, unsupported!("a list within a list"))
            }
            Kind::Counted(..) => add(true, 1),
            Kind::Object(_) if is_array => add(true, 1),
            Kind::Sequence(item) => self.visit(item, name, true, depth + 1),
            Kind::Object(class) | Kind::Unframed(class, _) | Kind::Base(class) => {
                self.visit_members(class, name, is_list, depth)
            }
            Kind::Objects(_, class) => {
                self.listing.refuse(name, unsupported!("an array of the class {class}"))
            }
            Kind::Pointer(own) | Kind::Framed(own) | Kind::Unknown(own) => {
                self.listing.refuse(name, unsupported!("the type {own}"))
            }
        }
    }

    fn visit_members(&mut self, class: &str, name: &str, is_list: bool, depth: usize) -> Result<()> {
        let described = match class {
            "TObject" => return Ok(()),
            "TClonesArray" | "TObjArray" | "TList" => Err(unsupported!("a {class} that is not split")),
            _ => self.classes.find(class, |_| true),
        };
        let members = match described {
            Ok(class) => &class.members,
            Err(cause) => return self.listing.refuse(name, cause),
        };
        for member in members {
            if let Kind::Base(_) = member.kind {
                self.visit(&member.kind, name, is_list, depth + 1)?;
            } else {
                self.path.push(member.name.clone());
                let name = if is_rvec(class) { name } else { &format!("{name}.{}", member.name) };
                self.visit(&member.kind, name, is_list, depth + 1)?;
                self.path.pop();
            }
        }
        Ok(())
    }
}
