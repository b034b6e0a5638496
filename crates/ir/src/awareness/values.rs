//! What the locals of a program may hold, at any time.

use std::collections::{BTreeMap, BTreeSet};

use super::dealing::ShareId;

/// A local of one call: the number of its function's first local, plus its own.
pub(super) type Variable = usize;

/// The numbers of a variant and of one of its fields.
pub(super) type Field = (usize, usize);

/// Memory that outlasts a thread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Memory {
    /// The numbered parameter's view.
    Buffer(usize),
    Shared,
}

/// What a pointer may point at. An array's elements are not told apart.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Part(Variable, Vec<Field>),
    Memory(Memory),
}

/// What is known of a value.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub targets: BTreeSet<Target>,
    /// The shares whose end it may be.
    pub ends: BTreeSet<ShareId>,
    /// Whether it, and so each part of it, may follow from the block's position.
    pub is_positional: bool,
    /// Whether it, and so each part of it, may be anything. For a pointer, so may what it points at. A `bool` without
    /// this is false, which is how an adaptor's unused mode is seen to be unused.
    pub is_opaque: bool,
    pub fields: BTreeMap<Field, Facts>,
}

impl Facts {
    pub fn opaque() -> Self {
        Self { is_opaque: true, ..Self::default() }
    }

    /// The result of an operation that the analysis does not look into.
    pub fn computed(is_positional: bool) -> Self {
        Self { is_positional, ..Self::opaque() }
    }

    pub fn in_memory(memory: Memory) -> Self {
        Self { is_opaque: true, ..Self::pointing_at(Target::Memory(memory)) }
    }

    pub fn pointing_at(target: Target) -> Self {
        Self { targets: BTreeSet::from([target]), ..Self::default() }
    }

    pub fn has_positional_part(&self) -> bool {
        self.is_positional || self.fields.values().any(Self::has_positional_part)
    }

    fn is_empty(&self) -> bool {
        self.size() == 0 && self.fields.is_empty()
    }

    /// How many facts it has, without those of its fields.
    fn size(&self) -> usize {
        self.targets.len() + self.ends.len() + usize::from(self.is_positional) + usize::from(self.is_opaque)
    }

    /// Takes over what a value says of all its parts.
    fn inherit(&mut self, outer: &Self) {
        self.is_positional |= outer.is_positional;
        self.is_opaque |= outer.is_opaque;
    }

    /// Adds what another value may be, and says whether any of it was new.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let before = self.size();
        self.targets.extend(other.targets.iter().cloned());
        self.ends.extend(&other.ends);
        self.inherit(other);
        let mut grew = self.size() > before;
        for (field, facts) in other.fields.iter().filter(|(_, facts)| !facts.is_empty()) {
            grew |= self.fields.entry(*field).or_default().absorb(facts);
        }
        grew
    }

    fn part(&self, path: &[Field]) -> Option<&Self> {
        path.iter().try_fold(self, |facts, field| facts.fields.get(field))
    }
}

/// The facts of every variable, which only grow.
#[derive(Default)]
pub(super) struct Values {
    variables: Vec<Facts>,
    pub has_grown: bool,
}

impl Values {
    /// Makes room for the locals of a call, and gives the first.
    pub fn add_frame(&mut self, locals: usize) -> Variable {
        let first = self.variables.len();
        self.variables.resize(first + locals, Facts::default());
        first
    }

    pub fn whole(&self, variable: Variable) -> &Facts {
        &self.variables[variable]
    }

    /// What may be read through a pointer.
    pub fn read(&self, pointer: &Facts) -> Facts {
        let mut found = Facts::default();
        found.inherit(pointer);
        for target in &pointer.targets {
            let Target::Part(variable, path) = target else { continue };
            let whole = self.whole(*variable);
            let around = (0..path.len()).filter_map(|depth| whole.part(&path[..depth]));
            around.for_each(|outer| found.inherit(outer));
            if let Some(part) = whole.part(path) {
                found.absorb(part);
            }
        }
        found
    }

    pub fn write(&mut self, variable: Variable, path: &[Field], value: &Facts) {
        if value.is_empty() {
            return;
        }
        let mut part = &mut self.variables[variable];
        for field in path {
            part = part.fields.entry(*field).or_default();
        }
        self.has_grown |= part.absorb(value);
    }

    /// Whether a part is a field of a share's iterator, which only its `next` can change.
    pub fn is_field_of_share(&self, variable: Variable, path: &[Field]) -> bool {
        let Some((_, outer)) = path.split_last() else { return false };
        let Some(record) = self.whole(variable).part(outer) else { return false };
        record.fields.values().any(|field| !field.ends.is_empty())
    }
}
