//! A `TTree`: its branches, and the columns in them.

mod basket;
mod leaves;
mod members;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use self::basket::Baskets;
use self::leaves::{Leaf, LeafReader, Length};
use self::members::{Content, SPLIT_BASE, Wanted};
use crate::column::{Array, Builder, Column, Listing, Values, push};
use crate::error::{Result, check_limit, damaged, sound, unsupported};
use crate::object::{Classes, Object, Reader, Value, is_rvec};
use crate::source::{Record, Source};

/// A counter may share its branch with arrays that have counters elsewhere, but not without end.
const MAX_COUNTER_DEPTH: usize = 2;

pub struct Tree {
    pub entries: u64,
    classes: Arc<Classes>,
    plans: Vec<Result<Plan>>,
    /// The column of each leaf, by its tag.
    leaf_columns: HashMap<usize, usize>,
}

struct Plan {
    baskets: Arc<Baskets>,
    is_list: bool,
    part: Part,
}

/// Which part of an entry a column is.
enum Part {
    Leaf(Arc<[Leaf]>, usize),
    Member(Arc<Content>, Wanted),
}

impl Tree {
    pub fn new(record: &Record, class: &str, classes: Arc<Classes>) -> Result<(Self, Vec<Column>)> {
        let mut reader = Reader::new(&record.bytes, &classes, Some(record.key.len()));
        let tree = reader.object(class)?;
        let tree = tree.object()?;
        let entries = tree.count("fEntries")?;
        let mut survey = Survey {
            reader: &reader,
            classes: &classes,
            entries,
            listing: Listing::new(),
            leaf_columns: HashMap::new(),
            seen: HashSet::new(),
        };
        survey.visit_branches(tree, "", 0)?;
        let Survey { listing, leaf_columns, .. } = survey;
        Ok((Self { entries, classes: classes.clone(), plans: listing.plans, leaf_columns }, listing.columns))
    }

    pub fn read(&self, source: &Source, index: usize, max_values: usize) -> Result<Array> {
        self.read_at_depth(source, index, max_values, 0)
    }

    fn read_at_depth(&self, source: &Source, index: usize, max_values: usize, depth: usize) -> Result<Array> {
        let plan = self.plans[index].as_ref().map_err(Clone::clone)?;
        let mut column = Builder::new(plan.is_list, max_values);
        match &plan.part {
            Part::Member(content, wanted) => plan.baskets.for_each(source, self.entries, |basket| {
                content.read(&basket, &self.classes, wanted, &mut column)
            })?,
            Part::Leaf(leaves, wanted) => {
                let length_of = |(at, leaf): (usize, &Leaf)| {
                    let Some(counter) = leaf.counter else { return Ok(Length::One) };
                    match leaves[..at].iter().position(|sibling| sibling.tag == counter) {
                        Some(sibling) => Ok(Length::Sibling(sibling)),
                        None => self.read_counter(source, counter, max_values, depth + 1).map(Length::Known),
                    }
                };
                let lengths = leaves.iter().enumerate().map(length_of).collect::<Result<_>>()?;
                let mut reader = LeafReader { leaves, lengths, wanted: *wanted, next_entry: 0 };
                plan.baskets.for_each(source, self.entries, |basket| reader.read(&basket, &mut column))?;
            }
        }
        Ok(column.finish())
    }

    fn read_counter(
        &self,
        source: &Source,
        tag: usize,
        max_values: usize,
        depth: usize,
    ) -> Result<Vec<usize>> {
        let index = self.leaf_columns.get(&tag).filter(|_| depth <= MAX_COUNTER_DEPTH);
        let index = index.ok_or_else(|| unsupported!("an array whose length cannot be read"))?;
        // A negative length becomes one that no basket holds.
        match self.read_at_depth(source, *index, max_values, depth)?.values {
            Values::Signed(counts) => Ok(counts.into_iter().map(|count| count as usize).collect()),
            Values::Unsigned(counts) => Ok(counts.into_iter().map(|count| count as usize).collect()),
            Values::Real(counts) => Ok(counts.into_iter().map(|count| count as usize).collect()),
            Values::Text(_) => Err(damaged!("the length of an array is a string")),
        }
    }
}

/// Walks the branches, and lists their columns.
struct Survey<'a> {
    reader: &'a Reader<'a>,
    classes: &'a Classes,
    entries: u64,
    listing: Listing<Plan>,
    leaf_columns: HashMap<usize, usize>,
    /// The tags of branches.
    seen: HashSet<usize>,
}

impl<'a> Survey<'a> {
    /// `base` is the name of the branch of a base class, if that is what they lie in.
    fn visit_branches(&mut self, parent: &Object, base: &str, depth: usize) -> Result<()> {
        check_limit(depth, crate::MAX_DEPTH, "levels of objects")?;
        for (tag, branch) in self.objects(parent.list("fBranches")?)? {
            sound!(self.seen.insert(tag), "a branch is listed twice");
            let mut name = branch.text("fName")?;
            if name.ends_with("fData") && branch.text("fClassName").is_ok_and(|class| is_rvec(&class)) {
                name = parent.text("fName")?;
            }
            if !branch.list("fBranches")?.is_empty() {
                let is_base = branch.signed("fType").is_ok_and(|role| role == SPLIT_BASE);
                self.visit_branches(branch, if is_base { &name } else { base }, depth + 1)?;
                continue;
            }
            // An inherited member is named as the object's own, as it is when the object is not split.
            let name = match (name.strip_prefix(base), base.rsplit_once('.')) {
                (Some(member), Some((object, _))) if member.starts_with('.') => format!("{object}{member}"),
                _ => name,
            };
            // The name may end in an array's dimensions, or in a dot that asks for it before those of members.
            let name = name.split('[').next().unwrap_or_default().trim_end_matches('.');
            let added = match branch.class {
                "TBranch" => self.add_leaves(branch, name),
                "TBranchElement" | "TBranchObject" => self.add_members(branch, name),
                class => Err(unsupported!("a branch of the class {class}")),
            };
            added.or_else(|cause| self.listing.refuse(name, cause))?;
        }
        Ok(())
    }

    /// What a list's pointers point to, with their tags.
    fn objects(&self, pointers: &[Value]) -> Result<Vec<(usize, &'a Object<'a>)>> {
        let mut objects = Vec::new();
        for pointer in pointers {
            if let Some((tag, value)) = self.reader.follow(pointer)? {
                push(&mut objects, (tag, value.object()?))?;
            }
        }
        Ok(objects)
    }

    fn add_leaves(&mut self, branch: &Object, name: &str) -> Result<()> {
        let objects = self.objects(branch.list("fLeaves")?)?;
        let leaves = objects.iter().map(|(tag, leaf)| Leaf::new(*tag, leaf, self.reader));
        let leaves: Arc<[Leaf]> = leaves.collect::<Result<_>>()?;
        let baskets = Baskets::of(branch, self.reader, self.entries).map(Arc::new);
        for (index, (leaf, (_, object))) in leaves.iter().zip(objects).enumerate() {
            let name =
                if leaves.len() == 1 { name.into() } else { format!("{name}.{}", object.text("fName")?) };
            let is_list = leaf.counter.is_some();
            let plan = baskets.clone().map(|baskets| Plan {
                baskets,
                is_list,
                part: Part::Leaf(leaves.clone(), index),
            });
            let at = self.listing.columns.len();
            self.listing.add(Column { name, is_list, width: leaf.width }, plan)?;
            self.leaf_columns.insert(leaf.tag, at);
        }
        Ok(())
    }

    fn add_members(&mut self, branch: &Object, name: &str) -> Result<()> {
        let leaf = self.objects(branch.list("fLeaves")?)?.first().copied();
        let content = Arc::new(Content::of(branch, leaf.map(|(_, leaf)| leaf), self.classes)?);
        let baskets = Baskets::of(branch, self.reader, self.entries).map(Arc::new);
        let found = content.columns(name, self.classes)?;
        for (column, path) in found.columns.into_iter().zip(found.plans) {
            let plan = path.and_then(|path| {
                let part = Part::Member(content.clone(), Wanted { path, width: column.width });
                Ok(Plan { baskets: baskets.clone()?, is_list: column.is_list, part })
            });
            let at = self.listing.columns.len();
            self.listing.add(column, plan)?;
            self.leaf_columns.extend(leaf.map(|(tag, _)| (tag, at)));
        }
        Ok(())
    }
}
