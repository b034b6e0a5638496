//! A function body as the macros see it: names are resolved, but nothing has a type.
//!
//! The macros serialise a [`Tree`] into the binary. A [`Slot`] stands for what only rustc knows.
#![allow(missing_docs)]

use serde::{Deserialize, Serialize};

use crate::{BinaryOp, Intrinsic, Position, Scalar, UnaryOp};

/// The number of one of a function's [`Fact`](crate::source::Fact)s.
pub type Slot = usize;
/// The number of a variable in [`Tree::variables`].
pub type VariableId = usize;
/// The number of a loop or labelled block within its function.
pub type Target = usize;

#[derive(Debug, Serialize, Deserialize)]
pub struct Tree {
    pub name: String,
    pub function: Callable,
    pub closures: Vec<Closure>,
    pub variables: Vec<Variable>,
    /// Failures inside are reported where the function was called.
    pub track_caller: bool,
    pub never_inline: bool,
}

impl Tree {
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a tree holds only types that can be serialised")
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

/// What functions and closures have in common. Slots hold the depths of declared types.
#[derive(Debug, Serialize, Deserialize)]
pub struct Callable {
    pub params: Vec<(Pattern, Option<Slot>)>,
    pub result: Option<Slot>,
    pub body: Expr,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Closure {
    pub callable: Callable,
    pub captures: Vec<VariableId>,
    pub by_move: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub mutable: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub at: Position,
}

/// `#[unroll]`, or `#[unroll(passes)]`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Unroll(pub Option<u16>);

/// The type of a number: known to the macro, or a slot.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum NumberType {
    Known(Scalar),
    Inferred(Slot),
    /// Directly under `as`: the slot's type if that is the same kind of number, or else this default.
    UnderCast(Slot, Scalar),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ExprKind {
    Literal(String, NumberType),
    Constant(Slot),
    Variable(VariableId),
    /// A constant or a function, as the slot shows.
    Named(Slot),
    /// A variable from outside a closure, or a field of one. The slot says whether using its value moves it.
    Captured(Box<Expr>, Slot),
    Closure(usize),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    /// The slot holds the length.
    Repeat(Box<Expr>, Slot),
    Construct {
        ty: Slot,
        variant: String,
        fields: Vec<(String, Expr)>,
        base: Option<Box<Expr>>,
    },

    Field(Box<Expr>, String),
    /// The slots hold `Index` and `IndexMut` of a user's type.
    Index(Box<Expr>, Box<Expr>, [Slot; 2]),
    Deref(Box<Expr>),
    Borrow {
        place: Box<Expr>,
        mutable: bool,
    },

    Unary(UnaryOp, Box<Expr>, Slot),
    Binary(BinaryOp, Box<Expr>, Box<Expr>, Slot),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, NumberType),
    Assign(Box<Expr>, Box<Expr>),
    Update {
        op: BinaryOp,
        target: Box<Expr>,
        value: Box<Expr>,
        operator: Slot,
        /// Where the order of the sides matters: whether both are primitives, which puts the value first.
        primitives: Option<Slot>,
    },

    Call(Slot, Vec<Expr>),
    /// A call of a function, or of a constructor of the type in `made`.
    Apply {
        callee: Slot,
        made: Slot,
        args: Vec<Expr>,
    },
    /// The first argument is the receiver, which is borrowed or dereferenced as needed.
    Method(Slot, Vec<Expr>),
    CallValue(Box<Expr>, Vec<Expr>),
    /// The whole body of a function that stands for an operation on its parameters. The slot holds the
    /// type of the result, where rustc can name it.
    Builtin(Builtin, Slot),

    Block {
        target: Option<Target>,
        statements: Vec<Stmt>,
        tail: Option<Box<Expr>>,
    },
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    /// `let` as a condition.
    Matches(Pattern, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Loop(Target, Box<Expr>),
    While(Target, Box<Expr>, Box<Expr>),
    For(Target, Pattern, Box<Expr>, Box<Expr>, Option<Unroll>),
    Break(Target, Option<Box<Expr>>),
    Continue(Target),
    Return(Option<Box<Expr>>),
    Try {
        operand: Box<Expr>,
        /// The type that the enclosing function or closure returns.
        returned: Slot,
        /// The function that converts the error, if one is needed.
        conversion: Slot,
    },
    /// A message made of text with a value between each two pieces.
    Fail(Vec<String>, Vec<Expr>),
    /// The slot holds the format.
    Print {
        format: Slot,
        to_stderr: bool,
        arguments: Vec<Expr>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "both kinds are common, and a tree is built once")]
pub enum Stmt {
    Let { pattern: Pattern, depth: Option<Slot>, value: Option<Expr>, otherwise: Option<Expr> },
    Expr(Expr),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Pattern {
    Wild,
    Bind {
        variable: VariableId,
        binding: Binding,
        inner: Option<Box<Pattern>>,
    },
    Equal(Bound),
    Range {
        start: Option<Bound>,
        end: Option<Bound>,
        inclusive: bool,
    },
    Deref(Box<Pattern>),
    Or(Vec<Pattern>),
    /// A tuple, or a struct or variant with fields by position.
    Positional {
        variant: VariantName,
        fields: Sequence,
    },
    Named {
        variant: String,
        fields: Vec<(String, Pattern)>,
    },
    Slice(Sequence),
}

/// What a pattern's variable gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    Value,
    Ref,
    RefMut,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum VariantName {
    Written(String),
    /// One that an import may have changed. The slot holds its own name.
    Resolved(Slot),
}

impl Pattern {
    /// Whether it has a variable that is bound in this way.
    pub(crate) fn binds(&self, how: Binding) -> bool {
        let inside = |part: &Pattern| part.binds(how);
        match self {
            Self::Wild | Self::Equal(_) | Self::Range { .. } => false,
            Self::Bind { binding, inner, .. } => *binding == how || inner.as_deref().is_some_and(inside),
            Self::Deref(inner) => inside(inner),
            Self::Or(alternatives) => alternatives.iter().any(inside),
            Self::Named { fields, .. } => fields.iter().any(|(_, field)| inside(field)),
            Self::Positional { fields: items, .. } | Self::Slice(items) => {
                items.front.iter().chain(items.rest.as_deref()).chain(&items.back).any(inside)
            }
        }
    }
}

/// Patterns for the start and the end of a sequence, with a `..` between them or not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sequence {
    pub front: Vec<Pattern>,
    pub rest: Option<Box<Pattern>>,
    pub back: Vec<Pattern>,
}

/// A value in a pattern.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Bound {
    Literal(String),
    Constant(Slot),
}

/// An operation that the standard library of kernels is built from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Builtin {
    /// Its argument, which has the same form on a GPU.
    Same,
    /// `as`, to the result's type.
    Convert,
    /// The length of a slice.
    Len,
    /// Whether an index or range fits a slice.
    InBounds,
    /// An integer plus a `usize`, wrapping.
    Advance,
    /// How far the second integer is above the first, as a `usize`.
    Distance,
    /// The order of two values as an `i8`: -1, 0, 1, or 2 for none.
    PartialCompare,
    /// The same, but through `Ord` where a type implements that by hand.
    Compare,
    /// `IntoIterator::into_iter`.
    IntoIter,
    /// `Iterator::next`.
    Next,
    /// `DoubleEndedIterator::next_back`.
    NextBack,
    /// `ExactSizeIterator::len`.
    Remaining,
    /// An iterator's own `nth`. If it has none, this and the next three call their last argument with the others.
    Nth,
    /// Its own `nth_back`.
    NthBack,
    /// Its [`Operator::Reach`](crate::source::Operator::Reach).
    Reach,
    /// Its [`Operator::ItemAt`](crate::source::Operator::ItemAt).
    ItemAt,
    /// Calls the closure behind the first argument with the others.
    Invoke,
    /// The array of the given length that a closure makes from each index.
    ArrayFromFn,
    /// `slice, index`: the address of an element. Nothing is checked.
    Element,
    /// `slice, size, len`: a slice of `len` arrays of that constant size, from the same elements. Nothing is checked.
    AsArrays,
    /// `slice, len`: the reverse.
    AsElements,
    /// Something that the backend supplies.
    Intrinsic(Intrinsic),
}
