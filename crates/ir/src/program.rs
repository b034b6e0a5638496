//! A lowered kernel. The crate's documentation gives its meaning.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    Awareness, Constant, DeviceRecord, DeviceType, Effects, Intrinsic, Literal, LowerError, Maths, Print,
    Role, Scalar, Type,
};

/// An index into [`Function::locals`].
pub type LocalId = usize;
/// An index into [`Program::functions`].
pub type FunctionId = usize;
/// Names a block or loop within its function.
pub type Label = usize;
/// Statements that run in order.
pub type Body = Vec<Located>;

/// The most values that one failure records.
pub const MAX_FAILURE_VALUES: usize = 8;

/// A [`Module`] that backends can run. It cannot be changed.
#[derive(Debug)]
pub struct Program {
    module: Module,
    /// What the kernel does besides computing.
    pub effects: Effects,
    /// What its result can tell about the shape of a launch.
    pub awareness: Awareness,
}

impl Program {
    /// Works out a module's effects.
    pub fn new(module: Module) -> Result<Self, LowerError> {
        let effects = Effects::of(&module.functions, module.block_form)?;
        let awareness = Awareness::of(&module);
        Ok(Self { module, effects, awareness })
    }
}

impl std::ops::Deref for Program {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

/// One entry point with everything that it calls.
#[derive(Debug)]
pub struct Module {
    /// The kernel's name.
    pub name: String,
    /// Whether it is written in the block form.
    pub block_form: bool,
    /// What the host passes; also the parameters of the last function.
    pub parameters: Vec<Parameter>,
    /// The type of the block's shared memory.
    pub shared: DeviceType,
    /// The records of all types, by number.
    pub records: Vec<Arc<DeviceRecord>>,
    /// Each comes after those that it calls, so the last is the entry.
    pub functions: Vec<Function>,
    /// Read-only tables, which hold no pointers.
    pub statics: Vec<(DeviceType, Constant)>,
    /// The places where a thread can fail.
    pub sites: Vec<Site>,
    /// The places where a thread prints.
    pub prints: Vec<Print>,
}

/// One value or view that the host passes.
#[derive(Clone, Debug)]
pub struct Parameter<T = DeviceType> {
    /// How it is passed.
    pub passing: Passing,
    /// The type of the value, or of the view's elements.
    pub ty: T,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As a copy.
    Value,
    /// As a pointer to a copy in constant memory.
    Constant,
    /// As a slice that nothing writes while the kernel runs.
    ReadOnly,
    /// As a slice that threads may write.
    Writable,
}

impl Parameter<Type> {
    /// The type that the entry function receives.
    pub fn received(&self) -> Type {
        match self.passing {
            Passing::Value => self.ty.clone(),
            Passing::Constant => self.ty.clone().pointer(),
            Passing::ReadOnly | Passing::Writable => self.ty.clone().slice(),
        }
    }
}

/// A line and a column of a Rust file, both from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A position in a named Rust file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Location {
    pub file: &'static str,
    pub position: Position,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.position.line)
    }
}

/// A place where a thread can fail.
#[derive(Clone, Debug)]
pub struct Site {
    /// Where it is.
    pub location: Location,
    /// The message's text, with a value between each two pieces.
    pub pieces: Vec<String>,
    /// The types of those values.
    pub values: Vec<Scalar>,
}

impl Site {
    /// The message for the recorded bits of the values.
    pub fn message(&self, bits: &[u64]) -> String {
        let mut values = self.values.iter().zip(bits).map(|(&ty, &bits)| Literal::new(ty, bits).to_string());
        self.pieces.iter().flat_map(|piece| [piece.clone(), values.next().unwrap_or_default()]).collect()
    }
}

/// A function. Lowering builds it with [`Type`]s, and a program holds it with [`DeviceType`]s.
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
    /// Ends the thread at the numbered [`Site`], with these scalar values.
    Fail(usize, Vec<Operand>),
    /// Records these scalar values for the numbered [`Print`].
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
    /// One of [`Program::statics`].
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
