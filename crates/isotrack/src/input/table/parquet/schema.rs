//! The names of a Parquet file's columns, and which of them are lists.

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

/// A column, or a group on the way to one.
#[derive(Clone, Default)]
pub struct Leaf {
    /// Its path, without the groups that only serve to make a list.
    pub name: String,
    /// In a list, the level of definition from which there is an item, null or not.
    pub item_level: Option<i16>,
    level: i16,
}

/// In the order of the file's columns.
pub fn leaves(schema: &Type) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    schema.get_fields().iter().for_each(|field| visit(field, Leaf::default(), 0, &mut leaves));
    leaves
}

/// The names of the next `unnamed` levels are left out.
fn visit(node: &Type, mut leaf: Leaf, unnamed: usize, leaves: &mut Vec<Leaf>) {
    let info = node.get_basic_info();
    if unnamed == 0 {
        let dot = if leaf.name.is_empty() { "" } else { "." };
        leaf.name = format!("{}{dot}{}", leaf.name, node.name());
    }
    leaf.level += i16::from(info.repetition() != Repetition::REQUIRED);
    if info.repetition() == Repetition::REPEATED {
        leaf.item_level = Some(leaf.level);
    }
    if node.is_primitive() {
        return leaves.push(leaf);
    }
    for field in node.get_fields() {
        // A list has a repeated group, and its item in that. Old writers repeat the item itself.
        let wraps_item = field.is_group() && field.get_fields().len() == 1 && field.name() != "array";
        let unnamed = match info.converted_type() {
            ConvertedType::LIST => 1 + usize::from(wraps_item),
            _ => unnamed.saturating_sub(1),
        };
        visit(field, leaf.clone(), unnamed, leaves);
    }
}
