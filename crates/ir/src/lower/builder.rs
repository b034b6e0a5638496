//! One function under construction, and the small steps that all lowering is made of.

use std::collections::HashMap;
use std::rc::Rc;

use super::control::Exit;
use super::holes::Origin;
use super::place::Spot;
use super::{Definition, Flow, Instance, LowerError, Lowering, Stop, survive};
use crate::source::{Depth, Fact};
use crate::tree::{Slot, Target, VariableId};
use crate::*;

pub(super) struct Builder<'a, 'k> {
    pub shared: &'a mut Lowering<'k>,
    pub definition: Rc<Definition>,
    pub instance: Instance,
    pub locals: Vec<Local<Type>>,
    pub body: Body,
    pub variables: HashMap<VariableId, Spot>,
    /// Where `break` goes for each loop and labelled block; `return` has no target.
    pub exits: HashMap<Option<Target>, Exit>,
    pub continues: HashMap<Target, Label>,
    pub unrolled: Vec<(Label, Option<u16>)>,
    pub at: Position,
    /// The parameter that points at the tables which hold references, if the function has it.
    pub tables: Option<LocalId>,
    labels: usize,
}

impl<'a, 'k> Builder<'a, 'k> {
    pub fn new(shared: &'a mut Lowering<'k>, definition: Rc<Definition>, instance: Instance) -> Self {
        let locals = instance.arguments.iter().map(|ty| Local { name: None, ty: ty.clone() }).collect();
        Self {
            at: definition.tree.function.body.at,
            shared,
            definition,
            instance,
            locals,
            body: Vec::new(),
            variables: HashMap::new(),
            exits: HashMap::new(),
            continues: HashMap::new(),
            unrolled: Vec::new(),
            tables: None,
            labels: 0,
        }
    }

    /// Adds the function to the program.
    pub fn finish(self, name: String, result: LocalId, never_inline: bool) -> FunctionId {
        let params =
            self.instance.arguments.len() + usize::from(self.tables == Some(self.instance.arguments.len()));
        let named = self.shared.kernel.maths.iter().find(|(id, _)| *id == self.instance.function);
        let maths = named.filter(|_| self.instance.closure.is_none()).map(|&(_, maths)| maths);
        let cast = self.shared.kernel.roles.iter().find(|(id, _)| *id == self.instance.function);
        let role = cast.filter(|_| self.instance.closure.is_none()).map(|&(_, role)| role);
        let functions = &mut self.shared.output.functions;
        let Self { locals, body, unrolled, .. } = self;
        functions.push(Function { name, params, locals, result, body, maths, role, never_inline, unrolled });
        functions.len() - 1
    }

    pub fn location(&self) -> Location {
        self.instance.caller.unwrap_or(Location { file: self.definition.file, position: self.at })
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Flow<T> {
        Err(Stop::Error(LowerError { message: message.into(), location: self.location() }))
    }

    /// Ends an operation that does not apply to `ty`. No value of an open hole exists, so code that uses
    /// one is dropped.
    pub fn unsupported<T>(&mut self, what: &str, ty: &Type) -> Flow<T> {
        if let Type::Hole(hole) = ty {
            self.shared.holes.assume_empty(*hole);
            return self.fail(&["entered unreachable code"], &[]);
        }
        self.error(format!("{what} is not supported for `{ty}` in kernels"))
    }

    pub fn fact(&self, slot: Slot) -> Fact {
        self.definition.facts[slot].clone()
    }

    /// The type in a slot, with holes for its unknown parts.
    pub fn type_fact(&mut self, slot: Slot) -> Type {
        let template = if let Fact::Type(ty) = self.fact(slot) { ty } else { Type::Unknown };
        self.open(&template, Origin::Slot(slot))
    }

    pub fn open(&mut self, template: &Type, origin: Origin) -> Type {
        let ty = self.shared.holes.open(template, &self.instance, origin);
        self.resolve(&ty)
    }

    pub fn resolve(&self, ty: &Type) -> Type {
        self.shared.holes.resolve(ty)
    }

    pub fn unify(&mut self, a: &Type, b: &Type) -> Flow<()> {
        if self.shared.holes.unify(a, b) {
            return Ok(());
        }
        let (a, b) = (self.resolve(a), self.resolve(b));
        self.error(format!("`{a}` does not become `{b}` here in a kernel; convert it in a typed `let` first"))
    }

    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Local(local) => self.resolve(&self.locals[local].ty),
            Operand::Literal(literal) => literal.ty.into(),
        }
    }

    pub fn scalar_of(&mut self, what: &str, operand: Operand) -> Flow<Scalar> {
        match self.type_of(operand) {
            Type::Scalar(scalar) => Ok(scalar),
            ty => self.unsupported(what, &ty),
        }
    }

    pub fn local(&mut self, ty: Type) -> LocalId {
        self.locals.push(Local { name: None, ty });
        self.locals.len() - 1
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels
    }

    pub fn emit(&mut self, statement: Statement) {
        self.body.push(Located { statement, location: self.location() });
    }

    /// A new temporary that holds `value`.
    pub fn compute(&mut self, ty: Type, value: Value) -> Operand {
        let local = self.local(ty);
        self.emit(Statement::Set(local, value));
        Operand::Local(local)
    }

    pub fn set(&mut self, local: LocalId, value: Operand) {
        self.emit(Statement::Write(Root::Local(local).into(), value));
    }

    /// A new local that starts as `value` and can be changed.
    pub fn variable(&mut self, value: Operand) -> LocalId {
        let local = self.local(self.type_of(value));
        self.set(local, value);
        local
    }

    pub fn unit(&mut self) -> Operand {
        self.compute(Type::unit(), Value::Record(0, Vec::new()))
    }

    /// An operation on scalars that needs no check.
    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: impl Into<Operand>) -> Operand {
        let ty = if op.is_comparison() { Type::BOOL } else { self.type_of(left) };
        self.compute(ty, Value::Binary(op, left, right.into()))
    }

    /// The statements that `build` emits, and its result unless it diverges.
    pub fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<(Body, Option<T>)> {
        let outer = std::mem::take(&mut self.body);
        let result = build(self);
        let inner = std::mem::replace(&mut self.body, outer);
        Ok((inner, survive(result)?))
    }

    /// Emits a block that `build` can leave through the label.
    pub fn block(&mut self, build: impl FnOnce(&mut Self, Label) -> Flow<()>) -> Flow<()> {
        let label = self.label();
        let (body, _) = self.nested(|this| build(this, label))?;
        self.emit(Statement::Block(label, body));
        Ok(())
    }

    /// Emits a loop, with or without a counter, that `build` can leave through the label.
    pub fn repeat(
        &mut self,
        counter: Option<Counter>,
        build: impl FnOnce(&mut Self, Label) -> Flow<()>,
    ) -> Flow<()> {
        let label = self.label();
        let (body, _) = self.nested(|this| build(this, label))?;
        self.emit(match counter {
            Some(counter) => Statement::Count(label, counter, body),
            None => Statement::Loop(label, body),
        });
        Ok(())
    }

    /// Emits a loop over the indices below `len`.
    pub fn count(&mut self, len: Operand, build: impl FnOnce(&mut Self, Operand) -> Flow<()>) -> Flow<()> {
        let item = self.local(Type::INDEX);
        let counter =
            Counter { item, start: Literal::index(0).into(), end: len, step: Literal::index(1).into() };
        self.repeat(Some(counter), |this, _| build(this, Operand::Local(item)))
    }

    pub fn when(&mut self, condition: Operand, build: impl FnOnce(&mut Self) -> Flow<()>) -> Flow<()> {
        let (body, _) = self.nested(build)?;
        self.emit(Statement::If(condition, body, Vec::new()));
        Ok(())
    }

    pub fn leave<T>(&mut self, label: Label) -> Flow<T> {
        self.emit(Statement::Break(label));
        Err(Stop::Diverged)
    }

    pub fn leave_unless(&mut self, condition: Operand, label: Label) {
        let leave = Located { statement: Statement::Break(label), location: self.location() };
        self.emit(Statement::If(condition, Vec::new(), vec![leave]));
    }

    /// Ends the thread. A value that is no scalar, or is one too many, is shown as `_`.
    pub fn fail<T>(&mut self, pieces: &[impl AsRef<str>], values: &[Operand]) -> Flow<T> {
        let mut site =
            Site { location: self.location(), pieces: vec![pieces[0].as_ref().into()], values: vec![] };
        let mut shown = Vec::new();
        for (&value, piece) in values.iter().zip(&pieces[1..]) {
            match self.type_of(value).scalar().filter(|_| shown.len() < MAX_FAILURE_VALUES) {
                Some(scalar) => {
                    shown.push(value);
                    site.values.push(scalar);
                    site.pieces.push(piece.as_ref().into());
                }
                None => site.pieces[shown.len()] += &format!("_{}", piece.as_ref()),
            }
        }
        self.shared.output.sites.push(site);
        self.emit(Statement::Fail(self.shared.output.sites.len() - 1, shown));
        Err(Stop::Diverged)
    }

    pub fn fail_if(&mut self, condition: Operand, pieces: &[&str], values: &[Operand]) -> Flow<()> {
        self.when(condition, |this| this.fail(pieces, values))
    }
}

impl Definition {
    pub fn depth(&self, slot: Option<Slot>) -> Option<Depth> {
        if let Fact::Depth(depth) = self.facts[slot?] { Some(depth) } else { None }
    }
}
