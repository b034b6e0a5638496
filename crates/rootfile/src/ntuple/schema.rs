//! An `RNTuple`'s fields, and the stored columns that belong to them.

use super::encoding::Encoding;
use super::envelope::records;
use crate::column::{Column, Listing};
use crate::cursor::Cursor;
use crate::error::{Result, check_limit, damaged, sound, unsupported};
use crate::{MAX_DEPTH, MAX_NAME_BYTES};

const PLAIN: u16 = 0;
const COLLECTION: u16 = 1;
const RECORD: u16 = 2;
const IS_REPEATED: u16 = 1;
const IS_DEFERRED: u16 = 1;
const HAS_RANGE: u16 = 2;

#[derive(Default)]
pub struct Schema {
    pub fields: Vec<Field>,
    pub stored: Vec<Stored>,
}

pub struct Field {
    name: String,
    pub type_name: String,
    parent: usize,
    role: u16,
    /// The length of an array of fixed size.
    repetitions: Option<u64>,
    children: Vec<usize>,
    /// Indices of stored columns. They may be several representations, of which each cluster uses one.
    pub columns: Vec<usize>,
}

/// What the specification calls a column.
pub struct Stored {
    pub encoding: Result<Encoding>,
    field: usize,
    pub representation: u16,
    /// The elements before this were not written, and count as 0. If it is negative, another representation has them.
    pub first_element: i64,
}

/// A field on the way from an entry to its values.
#[derive(Clone, Copy)]
pub enum Level {
    List(usize),
    Optional(usize),
    Fixed(usize),
}

pub struct Plan {
    pub levels: Vec<Level>,
    pub leaf: usize,
}

impl Schema {
    /// Adds the header's description, or the footer's extension of it.
    pub fn extend(&mut self, cursor: &mut Cursor) -> Result<()> {
        for field in records(cursor, read_field)? {
            let index = self.fields.len();
            sound!(field.parent <= index, "a field comes before its parent");
            if let Some(parent) = self.fields.get_mut(field.parent) {
                parent.children.push(index);
            }
            self.fields.push(field);
        }
        for stored in records(cursor, read_stored)? {
            self.attach(self.stored.len(), stored.field)?;
            self.stored.push(stored);
        }
        for (column, field) in records(cursor, |alias| Ok((alias.u32_le()?, alias.u32_le()?)))? {
            sound!((column as usize) < self.stored.len(), "an alias has no column");
            self.attach(column as usize, field as usize)?;
        }
        Ok(())
    }

    fn attach(&mut self, column: usize, field: usize) -> Result<()> {
        self.fields.get_mut(field).ok_or_else(|| damaged!("a column has no field"))?.columns.push(column);
        Ok(())
    }

    pub fn columns(&self) -> Result<Listing<Plan>> {
        let mut listing = Listing::new();
        for (index, field) in self.fields.iter().enumerate().filter(|(index, field)| field.parent == *index) {
            self.visit(index, &field.name, Vec::new(), 0, &mut listing)?;
        }
        Ok(listing)
    }

    fn visit(
        &self,
        index: usize,
        name: &str,
        mut levels: Vec<Level>,
        depth: usize,
        listing: &mut Listing<Plan>,
    ) -> Result<()> {
        check_limit(depth, MAX_DEPTH, "levels of objects")?;
        check_limit(name.len(), MAX_NAME_BYTES, "bytes in a name")?;
        let field = &self.fields[index];
        levels.extend(field.repetitions.map(|count| Level::Fixed(count as usize)));
        let is_optional =
            ["std::optional<", "std::unique_ptr<"].iter().any(|it| field.type_name.starts_with(it));
        match field.role {
            PLAIN if field.children.is_empty() => {
                return listing.add(shape(name, &levels), Ok(Plan { levels, leaf: index }));
            }
            PLAIN | RECORD => {}
            COLLECTION if is_optional => levels.push(Level::Optional(index)),
            COLLECTION if levels.iter().all(|level| matches!(level, Level::Optional(_))) => {
                levels.push(Level::List(index));
            }
            COLLECTION => return listing.refuse(name, unsupported!("a list within a list")),
            _ => return listing.refuse(name, unsupported!("the type {}", field.type_name)),
        }
        for &child in &field.children {
            // Items and base classes have no names of their own.
            let own = &self.fields[child].name;
            let is_member = field.role == RECORD && !own.starts_with(':');
            let name = if is_member { &format!("{name}.{own}") } else { name };
            self.visit(child, name, levels.clone(), depth + 1, listing)?;
        }
        Ok(())
    }
}

fn shape(name: &str, levels: &[Level]) -> Column {
    let mut column = Column { name: name.into(), is_list: false, width: 1 };
    for level in levels {
        match level {
            Level::List(_) => column.is_list = true,
            Level::Fixed(count) => column.width = column.width.saturating_mul(*count),
            Level::Optional(_) => {}
        }
    }
    column
}

fn read_field(cursor: &mut Cursor) -> Result<Field> {
    let _versions = cursor.u64_le()?;
    let parent = cursor.u32_le()? as usize;
    let role = cursor.u16_le()?;
    let flags = cursor.u16_le()?;
    let name = cursor.string_le()?;
    let type_name = cursor.string_le()?;
    let _alias_and_description = (cursor.string_le()?, cursor.string_le()?);
    let repetitions = (flags & IS_REPEATED != 0).then(|| cursor.u64_le()).transpose()?;
    Ok(Field { name, type_name, parent, role, repetitions, children: Vec::new(), columns: Vec::new() })
}

fn read_stored(cursor: &mut Cursor) -> Result<Stored> {
    let code = cursor.u16_le()?;
    let bits = cursor.u16_le()?;
    let field = cursor.u32_le()? as usize;
    let flags = cursor.u16_le()?;
    let representation = cursor.u16_le()?;
    let first_element = if flags & IS_DEFERRED != 0 { cursor.i64_le()? } else { 0 };
    let range = if flags & HAS_RANGE != 0 { Some((cursor.f64_le()?, cursor.f64_le()?)) } else { None };
    Ok(Stored { encoding: Encoding::new(code, bits, range), field, representation, first_element })
}
