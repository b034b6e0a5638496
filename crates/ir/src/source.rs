//! What a compiled Rust program tells the lowering about its kernels.

use std::any::TypeId;

use crate::{BinaryOp, Constant, Format, Identity, Maths, Parameter, Role, Type, UnaryOp};

/// One instance of a marked function, with all its generic parameters chosen.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// Differs between any two instances.
    pub id: TypeId,
    /// Builds its description.
    pub describe: fn() -> Source,
}

/// The description of a function.
#[derive(Debug)]
pub struct Source {
    /// The Rust file that holds it.
    pub file: &'static str,
    /// A serialised [`Tree`](crate::tree::Tree).
    pub tree: &'static [u8],
    /// What rustc knows about each slot of the tree.
    pub facts: Vec<Fact>,
}

// A description runs once. Inlined, these would make up most of the code that a crate of kernels optimises.
impl Source {
    /// A description with no facts yet.
    #[inline(never)]
    pub fn new(file: &'static str, tree: &'static [u8]) -> Self {
        Self { file, tree, facts: Vec::new() }
    }

    /// Adds the fact of the next slot.
    #[inline(never)]
    pub fn add(&mut self, fact: Fact) {
        self.facts.push(fact);
    }
}

/// What rustc knows about one slot.
#[derive(Clone, Debug)]
pub enum Fact {
    /// Nothing beyond what the operands' types will show.
    Absent,
    /// A type, with [`Type::Unknown`] where generic code cannot tell.
    Type(Type),
    /// How many references a declared type starts with.
    Depth(Depth),
    /// A value that the host has worked out.
    Constant(Type, Constant),
    /// The function that is called.
    Callee(Callee),
    /// The name of the variant that a constructor makes.
    Variant(&'static str),
    /// That a path names this unmarked function, which shadows the marked item that was found.
    Shadowed(&'static str),
    /// The answer to a question about types.
    Holds(bool),
    /// That the type with this name implements `Deref`.
    Derefs(&'static str),
    /// That the type with this identity is an iterator, and its `next`.
    Iterator(TypeId, Callee),
    /// A comparison that goes field by field.
    Derived,
    /// The format string of a print whose arguments have no named type.
    Format(Format),
}

/// The references that a type starts with: all that implicit conversions depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Depth {
    /// How many there are.
    pub references: usize,
    /// Whether the outermost is `&mut`.
    pub mutable: bool,
    /// Whether the innermost points at a slice.
    pub slice: bool,
    /// The name of the type behind them, if it is known.
    pub target: Option<&'static str>,
}

impl Depth {
    /// Reads the result of [`std::any::type_name`], which unlike a trait works for any type.
    pub fn from_type_name(name: &'static str) -> Self {
        let (mut rest, mut references) = (name, 0);
        while let Some(target) = rest.strip_prefix('&') {
            rest = target.strip_prefix("mut ").unwrap_or(target);
            references += 1;
        }
        let is_array = |inner: &str| inner.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("; ");
        let slice = rest.starts_with('[') && rest.strip_suffix(']').is_some_and(|inner| !is_array(inner));
        Self { references, mutable: name.starts_with("&mut "), slice, target: Some(rest) }
    }
}

/// A trait method that syntax or generic code calls without naming it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Operator {
    Unary(UnaryOp),
    /// `Eq` stands for `PartialEq::eq`, and `Lt` for `PartialOrd::partial_cmp`.
    Binary(BinaryOp),
    Update(BinaryOp),
    Cmp,
    Deref,
    Next,
    NextBack,
    Remaining,
    Nth,
    NthBack,
    /// What is known of an iterator's items without taking any.
    Reach,
    /// An iterator's item at an index, which stays where it is.
    ItemAt,
    IntoIter,
}

/// Lists a type's implementations of one operator, each with the type of its right side if that is
/// not the type itself.
pub type Operators = fn(Operator) -> Vec<(Option<Type>, Fact)>;

/// How one parameter of a kernel is put together from what the host passes.
#[derive(Clone, Debug)]
pub enum ParameterShape {
    /// One value or view.
    Leaf(Parameter<Type>),
    /// A struct or tuple of this type.
    Group(Type, Vec<ParameterShape>),
}

/// An entry point.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name, for people.
    pub name: String,
    /// The function, which takes the context and then all parameters as one tuple.
    pub body: Callee,
    /// `Thread` or `Block`: a struct whose one field points at the shared memory.
    pub context: Type,
    /// Whether the body is written in the block form.
    pub block_form: bool,
    /// The tuple of parameters.
    pub parameters: ParameterShape,
    /// Makes an iterator of a slice.
    pub iterate_slice: Callee,
    /// Makes an iterator of an array.
    pub iterate_array: Callee,
    /// The iterators whose steps a `for` loop takes itself.
    pub iterations: Vec<(Identity, Iteration)>,
    /// The [`Callee::id`] of each function that has a role.
    pub roles: Vec<(TypeId, Role)>,
    /// The [`Callee::id`] of each elementary function.
    pub maths: Vec<(TypeId, Maths)>,
}

/// What an iterator's `next` does, in terms of the numbers of its fields.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Iteration {
    /// If `next` is below `end`, yields it and adds one to it.
    Count { next: usize, end: usize },
    /// The same, but adds `step`, wrapping.
    CountBy { next: usize, end: usize, step: usize },
    /// Takes the first element off the slice `rest`, and yields its address.
    Elements { rest: usize },
    /// Yields what `function` makes of the next item of `inner`.
    Map { inner: usize, function: usize },
    /// Yields the next item of `inner` for which `test` holds.
    Passing { inner: usize, test: usize },
    /// Yields `count` with the next item of `inner`, and adds one to it.
    Enumerate { inner: usize, count: usize },
    /// Takes an item from `first`, and then one from `second`, and yields both. If `is_counted` is set, it first
    /// takes one from `left`, or ends if that is zero.
    Zip { first: usize, second: usize, is_counted: usize, left: usize },
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth<T: ?Sized>() -> (usize, bool, bool) {
        let depth = Depth::from_type_name(std::any::type_name::<T>());
        (depth.references, depth.mutable, depth.slice)
    }

    #[test]
    fn depths_follow_this_compilers_type_names() {
        assert_eq!(depth::<Option<&[u8]>>(), (0, false, false));
        assert_eq!(depth::<&[f32; 3]>(), (1, false, false));
        assert_eq!(depth::<&mut [[f32; 3]]>(), (1, true, true));
        assert_eq!(depth::<&&mut [u32]>(), (2, false, true));
        assert_eq!(depth::<&[&[u8]; 12]>(), (1, false, false));
    }
}
