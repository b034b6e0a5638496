//! Blocks, branches, loops and the ways out of them.

use super::builder::Builder;
use super::place::Spot;
use super::{Flow, Stop};
use crate::source::{Depth, Fact};
use crate::tree::{Arm, Expr, ExprKind, Pattern, Slot, Stmt, Target};
use crate::*;

/// Where the values of several branches meet.
#[derive(Clone, Copy)]
pub(super) struct Join {
    /// The local that takes them, once one has arrived.
    pub result: Option<LocalId>,
    wanted: Option<Depth>,
}

impl Join {
    fn new(wanted: Option<Depth>) -> Self {
        Self { result: None, wanted }
    }

    fn value(self) -> Flow<Operand> {
        self.result.map(Operand::Local).ok_or(Stop::Diverged)
    }
}

/// A join that is reached by leaving a block.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    label: Label,
    join: Join,
}

fn binds(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Matches(..) => true,
        ExprKind::And(left, right) => binds(left) || binds(right),
        _ => false,
    }
}

impl Builder<'_, '_> {
    fn arrive(&mut self, join: &mut Join, value: Operand) -> Flow<()> {
        match join.result {
            Some(result) => {
                self.write(Spot::Sized(Root::Local(result).into(), self.locals[result].ty.clone()), value)
            }
            None => {
                join.result = Some(self.variable(value));
                Ok(())
            }
        }
    }

    fn value_or_unit(&mut self, expr: Option<&Expr>, wanted: Option<Depth>) -> Flow<Operand> {
        match expr {
            Some(expr) => self.value_as(expr, wanted),
            None => Ok(self.unit()),
        }
    }

    fn branch(&mut self, join: &mut Join, expr: Option<&Expr>) -> Flow<()> {
        let value = self.value_or_unit(expr, join.wanted)?;
        self.arrive(join, value)
    }

    /// A block that `break` or `return` can leave with a value. `build` ends by diverging.
    pub fn with_exit(
        &mut self,
        target: Option<Target>,
        wanted: Option<Depth>,
        build: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<Operand> {
        self.block(|this, label| {
            this.exits.insert(target, Exit { label, join: Join::new(wanted) });
            build(this)
        })?;
        self.exits[&target].join.value()
    }

    pub fn exit<T>(&mut self, target: Option<Target>, value: Operand) -> Flow<T> {
        let mut exit = self.exits[&target];
        self.arrive(&mut exit.join, value)?;
        self.exits.insert(target, exit);
        self.leave(exit.label)
    }

    pub fn break_expr<T>(&mut self, target: Option<Target>, value: Option<&Expr>) -> Flow<T> {
        let value = self.value_or_unit(value, self.exits[&target].join.wanted)?;
        self.exit(target, value)
    }

    pub fn block_expr(
        &mut self,
        target: Option<Target>,
        statements: &[Stmt],
        tail: Option<&Expr>,
        wanted: Option<Depth>,
    ) -> Flow<Operand> {
        let run = |this: &mut Self| statements.iter().try_for_each(|statement| this.statement(statement));
        if target.is_some() {
            return self
                .with_exit(target, wanted, |this| run(this).and_then(|()| this.break_expr(target, tail)));
        }
        run(self)?;
        self.value_or_unit(tail, wanted)
    }

    fn statement(&mut self, statement: &Stmt) -> Flow<()> {
        match statement {
            Stmt::Expr(expr) => self.value(expr).map(drop),
            Stmt::Let { pattern, value: None, .. } => self.declare(pattern),
            Stmt::Let { pattern, depth, value: Some(value), otherwise } => {
                let spot = match self.definition.depth(*depth).filter(|depth| depth.references > 0) {
                    Some(depth) => self.value_as(value, Some(depth)).map(|value| self.spill(value))?,
                    None => self.matched(value, [pattern])?,
                };
                let Some(otherwise) = otherwise else { return self.destructure(pattern, spot, None) };
                let mut bound = false;
                self.block(|this, matched| {
                    this.block(|this, mismatch| {
                        this.destructure(pattern, spot, Some(mismatch))?;
                        bound = true;
                        this.leave(matched)
                    })?;
                    this.value(otherwise).map(drop)
                })?;
                if bound { Ok(()) } else { Err(Stop::Diverged) }
            }
        }
    }

    /// Leaves `mismatch` unless the condition holds, and binds the variables of its `let`s.
    fn condition(&mut self, condition: &Expr, mismatch: Label) -> Flow<()> {
        match &condition.kind {
            ExprKind::Matches(pattern, value) => self
                .matched(value, [pattern])
                .and_then(|spot| self.destructure(pattern, spot, Some(mismatch))),
            ExprKind::And(left, right) => {
                self.condition(left, mismatch).and_then(|()| self.condition(right, mismatch))
            }
            _ => self.value(condition).map(|holds| self.leave_unless(holds, mismatch)),
        }
    }

    pub fn if_expr(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: Option<&Expr>,
        wanted: Option<Depth>,
    ) -> Flow<Operand> {
        let mut join = Join::new(wanted);
        if binds(condition) {
            self.block(|this, end| {
                this.block(|this, mismatch| {
                    this.condition(condition, mismatch)?;
                    this.branch(&mut join, Some(then))?;
                    this.leave(end)
                })?;
                this.branch(&mut join, otherwise)
            })?;
        } else {
            let holds = self.value(condition)?;
            let (then, _) = self.nested(|this| this.branch(&mut join, Some(then)))?;
            let (otherwise, _) = self.nested(|this| this.branch(&mut join, otherwise))?;
            self.emit(Statement::If(holds, then, otherwise));
        }
        join.value()
    }

    pub fn match_expr(&mut self, scrutinee: &Expr, arms: &[Arm], wanted: Option<Depth>) -> Flow<Operand> {
        let spot = self.matched(scrutinee, arms.iter().map(|arm| &arm.pattern))?;
        let mut join = Join::new(wanted);
        self.block(|this, end| {
            arms.iter().enumerate().try_for_each(|(index, arm)| {
                this.block(|this, next| {
                    // The arms are exhaustive, so what gets as far as the last one matches it.
                    let mismatch = (index + 1 < arms.len()).then_some(next);
                    match &arm.guard {
                        Some(guard) => this.guarded(&arm.pattern, guard, &spot, next)?,
                        None => this.destructure(&arm.pattern, spot.clone(), mismatch)?,
                    }
                    this.branch(&mut join, Some(&arm.body))?;
                    this.leave(end)
                })
            })
        })?;
        join.value()
    }

    /// Leaves `mismatch` unless the guard holds for one of the ways in which the pattern matches.
    fn guarded(&mut self, pattern: &Pattern, guard: &Expr, spot: &Spot, mismatch: Label) -> Flow<()> {
        let mut passes = false;
        self.block(|this, matched| {
            for way in super::alternatives::ways(pattern, &this.definition.clone().facts) {
                this.block(|this, next| {
                    this.destructure(&way, spot.clone(), Some(next))?;
                    this.condition(guard, next)?;
                    passes = true;
                    this.leave(matched)
                })?;
            }
            this.leave(mismatch)
        })?;
        if passes { Ok(()) } else { Err(Stop::Diverged) }
    }

    /// A loop whose `header` runs before each pass, and can end it by leaving the label.
    pub fn loop_expr(
        &mut self,
        target: Target,
        counter: Option<Counter>,
        body: &Expr,
        wanted: Option<Depth>,
        header: impl FnOnce(&mut Self, Label) -> Flow<()>,
    ) -> Flow<Operand> {
        self.with_exit(Some(target), wanted, |this| {
            this.repeat(counter, |this, end| {
                this.block(|this, next_pass| {
                    this.continues.insert(target, next_pass);
                    header(this, end)?;
                    this.value(body).map(drop)
                })
            })
        })
    }

    /// A loop that has no value, and that ends even if nothing breaks out of it.
    pub fn finite_loop(
        &mut self,
        target: Target,
        counter: Option<Counter>,
        body: &Expr,
        header: impl FnOnce(&mut Self, Label) -> Flow<()>,
    ) -> Flow<Operand> {
        super::survive(self.loop_expr(target, counter, body, None, header))?;
        Ok(self.unit())
    }

    pub fn while_expr(&mut self, target: Target, condition: &Expr, body: &Expr) -> Flow<Operand> {
        self.finite_loop(target, None, body, |this, end| this.condition(condition, end))
    }

    /// `?` on an `Option`, whose variants are `None` and `Some`, or a `Result`, with `Ok` and `Err`.
    pub fn try_expr(&mut self, operand: &Expr, returned: Slot, conversion: Slot) -> Flow<Operand> {
        let spot = self.value(operand).map(|value| self.spill(value))?;
        let record = self.record("`?`", &spot)?;
        let (success, failure) = if record.variant("Some").is_some() { (1, 0) } else { (0, 1) };
        let failed = self.is_variant(&spot, failure)?;
        self.when(failed, |this| {
            let ty = this.type_fact(returned);
            let Type::Record(result) = &ty else { return this.unsupported("`?`", &ty) };
            let mut fields = Vec::new();
            if let Some(field) = result.variants[failure].fields.first() {
                let mut error = this.field(&spot, failure, 0).and_then(|error| this.read(error))?;
                if let Fact::Callee(from) = this.fact(conversion) {
                    error = this.call(from, vec![error])?;
                }
                fields.push(this.convert(error, &field.ty)?);
            }
            let early = this.compute(ty, Value::Record(failure, fields));
            this.exit(None, early)
        })?;
        self.field(&spot, success, 0).and_then(|value| self.read(value))
    }
}
