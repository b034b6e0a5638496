//! The uses that a closure makes of the variables around it.

use super::Definition;
use crate::source::{Depth, Fact};
use crate::tree::{Expr, ExprKind, Pattern, Stmt, VariableId};

/// What is done with a place.
#[derive(Clone, Copy)]
pub(super) enum Use<'t> {
    /// Its value is taken.
    Value,
    /// It is borrowed or assigned to.
    Address,
    /// What it leads to is used: its target if it is a reference, and otherwise itself.
    Target,
    /// It is the receiver of a method that takes this.
    Receiver(Depth),
    Matched(&'t Pattern),
}

/// One use of a variable, or of a field inside it.
#[derive(Clone)]
pub(super) struct Mention<'t> {
    pub variable: VariableId,
    /// The names of the fields on the way, innermost first.
    pub fields: Vec<String>,
    pub used: Use<'t>,
    /// Whether taking its value moves it.
    pub moves: bool,
}

pub(super) struct Mentions<'t, F> {
    pub definition: &'t Definition,
    /// Gives the first parameter of the method in a slot.
    pub receiver: F,
    pub found: Vec<Mention<'t>>,
}

impl<'t, F: FnMut(&Fact) -> Option<Depth>> Mentions<'t, F> {
    /// The mention that `expr` is, if it is a variable or a field of one.
    fn path(&self, expr: &Expr, used: Use<'t>) -> Option<Mention<'t>> {
        match &expr.kind {
            ExprKind::Variable(variable) => {
                Some(Mention { variable: *variable, fields: Vec::new(), used, moves: false })
            }
            ExprKind::Captured(inner, slot) => {
                let moves = matches!(self.definition.facts[*slot], Fact::Holds(true));
                Some(Mention { moves, ..self.path(inner, used)? })
            }
            ExprKind::Field(base, name) => {
                let mut mention = self.path(base, used)?;
                mention.fields.insert(0, name.clone());
                Some(mention)
            }
            _ => None,
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = &'t Expr>, used: Use<'t>) {
        exprs.into_iter().for_each(|expr| self.visit(expr, used));
    }

    pub fn visit(&mut self, expr: &'t Expr, used: Use<'t>) {
        use ExprKind as E;
        if let Some(mention) = self.path(expr, used) {
            return self.found.push(mention);
        }
        match &expr.kind {
            E::Variable(_) | E::Captured(..) => unreachable!("these are paths"),
            E::Literal(..) | E::Constant(_) | E::Named(_) | E::Builtin(..) | E::Continue(_) => {}
            E::Closure(index) => self.closure(*index),
            E::Field(base, _) | E::Deref(base) => self.visit(base, Use::Target),
            E::Index(base, index, _) => {
                self.visit(base, Use::Target);
                self.visit(index, Use::Value);
            }
            E::Borrow { place, .. } => self.visit(place, Use::Address),
            E::Assign(target, value) | E::Update { target, value, .. } => {
                self.assigned(target);
                self.visit(value, Use::Value);
            }
            E::Binary(op, left, right, _) if op.is_comparison() => self.all([&**left, &**right], Use::Target),
            E::Fail(_, values) | E::Print { arguments: values, .. } => self.all(values, Use::Target),
            E::Method(slot, args) => {
                let receiver = (self.receiver)(&self.definition.facts[*slot]);
                self.visit(&args[0], receiver.map_or(Use::Value, Use::Receiver));
                self.all(&args[1..], Use::Value);
            }
            E::CallValue(callee, args) => {
                self.visit(callee, Use::Target);
                self.all(args, Use::Value);
            }
            E::Construct { fields, base, .. } => {
                self.all(fields.iter().map(|(_, value)| value), Use::Value);
                // Only some of the base's fields are taken, so the whole is not moved.
                self.all(base.as_deref(), Use::Matched(&Pattern::Wild));
            }
            E::Tuple(items) | E::Array(items) | E::Call(_, items) | E::Apply { args: items, .. } => {
                self.all(items, Use::Value);
            }
            E::Repeat(inner, _) | E::Unary(_, inner, _) | E::Cast(inner, _) | E::Loop(_, inner) => {
                self.visit(inner, Use::Value);
            }
            E::Try { operand, .. } => self.visit(operand, Use::Value),
            E::Binary(_, a, b, _)
            | E::And(a, b)
            | E::Or(a, b)
            | E::While(_, a, b)
            | E::For(_, _, a, b, _) => {
                self.all([&**a, &**b], Use::Value);
            }
            E::If(condition, then, otherwise) => {
                self.all([&**condition, &**then].into_iter().chain(otherwise.as_deref()), Use::Value);
            }
            E::Break(_, value) | E::Return(value) => self.all(value.as_deref(), Use::Value),
            E::Matches(pattern, value) => self.visit(value, Use::Matched(pattern)),
            E::Match(value, arms) => {
                for arm in arms {
                    self.visit(value, Use::Matched(&arm.pattern));
                    self.all(arm.guard.iter().chain([&arm.body]), Use::Value);
                }
            }
            E::Block { statements, tail, .. } => {
                statements.iter().for_each(|statement| self.statement(statement));
                self.all(tail.as_deref(), Use::Value);
            }
        }
    }

    fn statement(&mut self, statement: &'t Stmt) {
        match statement {
            Stmt::Expr(expr) => self.visit(expr, Use::Value),
            Stmt::Let { pattern, value, otherwise, .. } => {
                self.all(value, Use::Matched(pattern));
                self.all(otherwise, Use::Value);
            }
        }
    }

    fn assigned(&mut self, target: &'t Expr) {
        match &target.kind {
            ExprKind::Tuple(parts) | ExprKind::Array(parts) => {
                parts.iter().for_each(|part| self.assigned(part))
            }
            _ => self.visit(target, Use::Address),
        }
    }

    /// A closure inside. With `move`, it takes the value of whatever it uses.
    fn closure(&mut self, index: usize) {
        let closure = &self.definition.tree.closures[index];
        let first = self.found.len();
        self.visit(&closure.callable.body, Use::Value);
        if closure.by_move {
            self.found[first..].iter_mut().for_each(|mention| mention.used = Use::Value);
        }
    }
}
