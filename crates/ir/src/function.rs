//! Functions and their statements. The crate's documentation gives their meaning.

use serde::{Deserialize, Serialize};

use crate::{DeviceType, Intrinsic, Literal, Location, Maths, Role};

/// An index into [`Function::locals`].
pub type LocalId = usize;
/// An index into [`Module::functions`](crate::Module::functions).
pub type FunctionId = usize;
/// Names a block or loop within its function.
pub type Label = usize;
/// Statements that run in order.
pub type Body = Vec<Located>;

/// A function. Lowering builds it with [`Type`](crate::Type)s, and a program holds it with [`DeviceType`]s.
#[derive(Debug)]
pub struct Function<T = DeviceType> {
    /// Its name in Rust.
    pub name: String,
    /// How many of the first locals are parameters.
    pub params: usize,
    /// Its parameters, variables and temporaries.
    pub locals: Vec<Local<T>>,
    /// The local that it returns.
    pub result: LocalId,
    /// What it does.
    pub body: Body,
    /// The elementary function that it stands for.
    pub maths: Option<Maths>,
    /// Its part in sharing out work.
    pub role: Option<Role>,
    /// Whether it was marked `#[inline(never)]`.
    pub never_inline: bool,
    /// The loops that were marked `#[unroll]`, each with any number of passes that was given.
    pub unrolled: Vec<(Label, Option<u16>)>,
}

impl<T> Function<T> {
    /// Where its body starts.
    pub fn start(&self) -> Location {
        self.body.first().map(|first| first.location).unwrap_or_default()
    }

    /// The same function with another type for each local.
    pub(crate) fn try_map_types<U, E>(
        self,
        mut change: impl FnMut(T) -> Result<U, E>,
    ) -> Result<Function<U>, E> {
        let Self { name, params, locals: given, result, body, maths, role, never_inline, unrolled } = self;
        let mut locals = Vec::new();
        for Local { name, ty } in given {
            locals.push(Local { name, ty: change(ty)? });
        }
        Ok(Function { name, params, locals, result, body, maths, role, never_inline, unrolled })
    }
}

/// A parameter, variable or temporary.
#[derive(Debug)]
pub struct Local<T = DeviceType> {
    /// Its name in Rust, if it has one.
    pub name: Option<String>,
    /// Its type.
    pub ty: T,
}

/// A statement and the Rust code that it came from.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Located {
    pub statement: Statement,
    pub location: Location,
}

/// One step of a function.
#[derive(Debug)]
pub enum Statement {
    /// Gives a local a value.
    Set(LocalId, Value),
    /// Copies a value into a place.
    Write(Place, Operand),
    /// Runs the first body if the condition holds, and otherwise the second.
    If(Operand, Body, Body),
    /// Runs the body once.
    Block(Label, Body),
    /// Repeats the body.
    Loop(Label, Body),
    /// Runs the body for each value of a counter.
    Count(Label, Counter, Body),
    /// Leaves the enclosing block or loop with this label.
    Break(Label),
    /// Ends the thread at the numbered [`Site`](crate::Site), with these scalar values.
    Fail(usize, Vec<Operand>),
    /// Records these scalar values for the numbered [`Print`](crate::Print).
    Print(usize, Vec<Operand>),
}

/// `item = start; while item < end { body; item += step }`, in one integer type, with a sum that wraps.
///
/// The body neither changes nor takes the address of `item`, `end` or `step`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Counter {
    pub item: LocalId,
    pub start: Operand,
    pub end: Operand,
    pub step: Operand,
}

/// An input of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Operand {
    Local(LocalId),
    Literal(Literal),
}

/// What a local is set to. The local's type is the type of the result.
#[derive(Debug)]
pub enum Value {
    /// A copy of what a place holds.
    Read(Place),
    /// The address of a place.
    Address(Place),
    /// The tag of the enum in a place.
    Tag(Place),
    /// An operation on one scalar.
    Unary(UnaryOp, Operand),
    /// An operation on two scalars, which have one type unless it is a shift.
    Binary(BinaryOp, Operand, Operand),
    /// A conversion between scalars.
    Cast(Operand),
    /// The numbered variant of a record, from its fields.
    Record(usize, Vec<Operand>),
    /// An array, from its elements.
    Array(Vec<Operand>),
    /// An array with this in every element.
    Repeat(Operand),
    /// A slice, from the address of its first element and its length.
    Slice(Operand, Operand),
    /// The length of a slice.
    Len(Operand),
    /// The address of a slice's element, or of its end.
    Element(Operand, Operand),
    /// The result of a call.
    Call(FunctionId, Vec<Operand>),
    /// The result of an intrinsic.
    Intrinsic(Intrinsic, Vec<Operand>),
}

/// Memory that holds a value.
#[derive(Clone, Debug)]
pub struct Place {
    /// The whole that it is part of.
    pub root: Root,
    /// The way from there.
    pub path: Vec<Step>,
}

/// Where a place starts.
#[derive(Clone, Copy, Debug)]
pub enum Root {
    /// A local.
    Local(LocalId),
    /// What the pointer in a local points at.
    Deref(LocalId),
    /// One of [`Module::statics`](crate::Module::statics).
    Static(usize),
    /// The block's shared memory.
    Shared,
}

/// A step from a value to a part of it.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The numbers of a variant and of one of its fields.
    Field(usize, usize),
    /// An element of an array.
    Index(Operand),
}

/// An operation on one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum UnaryOp {
    Neg,
    Not,
}

/// An operation on two scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    /// How Rust and C write it.
    #[rustfmt::skip]
    pub fn sign(self) -> &'static str {
        use BinaryOp::*;
        match self {
            Add => "+", Sub => "-", Mul => "*", Div => "/", Rem => "%", BitAnd => "&", BitOr => "|", BitXor => "^",
            Shl => "<<", Shr => ">>", Eq => "==", Ne => "!=", Lt => "<", Le => "<=", Gt => ">", Ge => ">=",
        }
    }

    /// Whether the result is a `bool` whatever the operands are.
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

impl From<Root> for Place {
    fn from(root: Root) -> Self {
        Self { root, path: Vec::new() }
    }
}

impl From<Literal> for Operand {
    fn from(literal: Literal) -> Self {
        Self::Literal(literal)
    }
}

/// Calls `visit` on each statement of a body, nested ones included.
pub fn walk<'a>(body: &'a [Located], visit: &mut impl FnMut(&'a Located)) {
    for located in body {
        visit(located);
        match &located.statement {
            Statement::If(_, then, otherwise) => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Statement::Block(_, inner) | Statement::Loop(_, inner) | Statement::Count(_, _, inner) => {
                walk(inner, visit)
            }
            _ => {}
        }
    }
}
