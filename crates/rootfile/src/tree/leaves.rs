//! Plain branches, whose entries are a list of leaves such as `n/I:x[n]/F`.

use super::basket::Basket;
use crate::column::{Builder, Scalar};
use crate::cursor::Cursor;
use crate::error::{Result, damaged, sound, unsupported};
use crate::object::{Number, Object, Reader};

pub struct Leaf {
    /// What other leaves know it by.
    pub tag: usize,
    /// `None` for a string.
    number: Option<Number>,
    pub width: usize,
    /// The tag of the leaf that gives its length.
    pub counter: Option<usize>,
}

/// Where a leaf's length comes from.
pub enum Length {
    One,
    /// The leaf at this index, earlier in the entry.
    Sibling(usize),
    /// Another branch, which has given the lengths for all entries.
    Known(Vec<usize>),
}

impl Leaf {
    pub fn new(tag: usize, leaf: &Object, reader: &Reader) -> Result<Self> {
        let whole = if leaf.count("fIsUnsigned")? == 0 { Number::Signed } else { Number::Unsigned };
        let number = match leaf.class {
            "TLeafC" => None,
            "TLeafO" => Some(Number::Unsigned(1)),
            "TLeafB" => Some(whole(1)),
            "TLeafS" => Some(whole(2)),
            "TLeafI" => Some(whole(4)),
            "TLeafL" | "TLeafG" => Some(whole(8)),
            "TLeafF" => Some(Number::Float),
            "TLeafD" => Some(Number::Double),
            "TLeafF16" | "TLeafD32" => {
                let title = leaf.text("fTitle")?;
                let range = title.split_once('/').filter(|(name, _)| !name.contains(','));
                Some(Number::packed(range.map_or(&title, |(_, range)| range), leaf.class == "TLeafF16"))
            }
            class => return Err(unsupported!("a leaf of the class {class}")),
        };
        let width = if number.is_some() { leaf.count("fLen")? as usize } else { 1 };
        sound!(width > 0, "a leaf has no length");
        let counter = reader.follow(leaf.get("fLeafCount")?)?.map(|(tag, _)| tag);
        Ok(Self { tag, number, width, counter: counter.filter(|_| number.is_some()) })
    }
}

/// Reads one leaf, and passes over the others.
pub struct LeafReader<'a> {
    pub leaves: &'a [Leaf],
    pub lengths: Vec<Length>,
    pub wanted: usize,
    /// In the tree.
    pub next_entry: usize,
}

impl LeafReader<'_> {
    pub fn read(&mut self, basket: &Basket, column: &mut Builder) -> Result<()> {
        let mut cursor = Cursor::new(basket.bytes());
        let mut latest = vec![Scalar::Unsigned(0); self.leaves.len()];
        for entry in 0..basket.entries {
            for (index, leaf) in self.leaves.iter().enumerate() {
                let length = match &self.lengths[index] {
                    Length::One => 1,
                    Length::Sibling(counter) => latest[*counter].count()? as usize,
                    Length::Known(all) => {
                        *all.get(self.next_entry).ok_or_else(|| damaged!("a length is missing"))?
                    }
                };
                for _ in 0..length.saturating_mul(leaf.width) {
                    latest[index] = match leaf.number {
                        Some(number) => number.read(&mut cursor)?,
                        // An empty string may take no bytes at all.
                        None if basket.end_of(entry) == Some(cursor.position()) => Scalar::Text(&[]),
                        None => Scalar::Text(cursor.text()?),
                    };
                    if index == self.wanted {
                        column.push(latest[index])?;
                    }
                }
                if index == self.wanted {
                    column.push_length(length)?;
                }
            }
            basket.close(entry, &cursor)?;
            self.next_entry += 1;
        }
        Ok(())
    }
}
