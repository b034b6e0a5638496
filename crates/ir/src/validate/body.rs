//! Statements, labels, and the order in which locals are used.

use std::collections::HashSet;

use super::{require, same};
use crate::scope::{Checked, Scope};
use crate::*;

pub(super) struct Validator<'a> {
    pub scope: Scope<'a>,
    pub id: FunctionId,
    /// For each local, whether an earlier statement gives it a value, or a part of one.
    assigned: Vec<bool>,
    /// The labels around the current statement.
    enclosing: Vec<Label>,
    labels: HashSet<Label>,
    loops: HashSet<Label>,
    /// The locals that the counted loops around the current statement depend on.
    counting: Vec<Operand>,
    location: Location,
}

/// Gives the first fault in a function's body, with its place.
pub(super) fn check(scope: Scope, id: FunctionId) -> Result<(), (String, Location)> {
    let function = scope.function;
    let mut validator = Validator {
        scope,
        id,
        assigned: (0..function.locals.len()).map(|local| local < function.params).collect(),
        enclosing: Vec::new(),
        labels: HashSet::new(),
        loops: HashSet::new(),
        counting: Vec::new(),
        location: function.start(),
    };
    validator.body(&function.body).map_err(|why| (why, validator.location))?;
    match function.unrolled.iter().find(|(label, _)| !validator.loops.contains(label)) {
        Some((label, _)) => Err((format!("label {label} is unrolled, but is no loop"), function.start())),
        None => Ok(()),
    }
}

impl<'a> Validator<'a> {
    fn body(&mut self, body: &[Located]) -> Checked {
        for located in body {
            self.location = located.location;
            self.statement(&located.statement)?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Checked {
        match statement {
            Statement::Set(local, value) => {
                self.value(*local, value)?;
                self.assign(*local)
            }
            Statement::Write(place, value) => {
                self.expect(*value, self.scope.route(place)?.ty())?;
                match place.root {
                    Root::Local(local) => self.assign(local)?,
                    Root::Static(index) => return Err(format!("static {index} is written")),
                    Root::Deref(_) | Root::Shared => {}
                }
                self.place(place).map(drop)
            }
            Statement::If(condition, then, otherwise) => {
                self.expect(*condition, &DeviceType::BOOL)?;
                self.body(then)?;
                self.body(otherwise)
            }
            Statement::Block(label, body) => self.labelled(*label, body),
            Statement::Loop(label, body) => {
                self.loops.insert(*label);
                self.labelled(*label, body)
            }
            Statement::Count(label, counter, body) => self.count(*label, counter, body),
            Statement::Break(label) => {
                require!(self.enclosing.contains(label), "label {label} is not around its break");
                Ok(())
            }
            Statement::Fail(site, values) => {
                let site =
                    self.scope.module.sites.get(*site).ok_or_else(|| format!("there is no site {site}"))?;
                self.expect_all(values, site.values.iter().map(|&ty| ty.into()))
            }
            Statement::Print(print, values) => {
                let print = self
                    .scope
                    .module
                    .prints
                    .get(*print)
                    .ok_or_else(|| format!("there is no print {print}"))?;
                self.expect_all(values, print.scalars().into_iter().map(Into::into))
            }
        }
    }

    fn labelled(&mut self, label: Label, body: &[Located]) -> Checked {
        require!(self.labels.insert(label), "label {label} is given twice");
        self.enclosing.push(label);
        self.body(body)?;
        self.enclosing.pop();
        Ok(())
    }

    fn count(&mut self, label: Label, counter: &Counter, body: &[Located]) -> Checked {
        let item = Operand::Local(counter.item);
        let ty = self.scope.scalar_of(item)?;
        require!(ty.is_integer(), "a loop counts in `{ty}`");
        for operand in [counter.start, counter.end, counter.step] {
            self.expect(operand, &ty.into())?;
        }
        let outer = self.counting.len();
        self.counting.extend([counter.end, counter.step]);
        self.assign(counter.item)?;
        self.counting.push(item);
        self.loops.insert(label);
        self.labelled(label, body)?;
        self.counting.truncate(outer);
        Ok(())
    }

    fn assign(&mut self, local: LocalId) -> Checked {
        self.may_change(local)?;
        self.assigned[local] = true;
        Ok(())
    }

    pub fn may_change(&self, local: LocalId) -> Checked {
        self.scope.local(local)?;
        require!(
            !self.counting.contains(&Operand::Local(local)),
            "v{local} may change while a loop counts with it"
        );
        Ok(())
    }

    /// The type of an operand that is read.
    pub fn read(&self, operand: Operand) -> Checked<DeviceType> {
        let ty = self.scope.type_of(operand)?;
        match operand {
            Operand::Local(local) => {
                require!(self.assigned[local] || ty.is_empty(), "v{local} is used before it has a value");
            }
            Operand::Literal(literal) => {
                let most =
                    if literal.ty == Scalar::Bool { 1 } else { Literal::new(literal.ty, u64::MAX).bits };
                require!(literal.bits <= most, "a literal has more bits than a `{ty}`");
            }
        }
        Ok(ty)
    }

    pub fn read_scalar(&self, operand: Operand) -> Checked<Scalar> {
        self.read(operand)?;
        self.scope.scalar_of(operand)
    }

    pub fn expect(&self, operand: Operand, wanted: &DeviceType) -> Checked {
        same(&self.read(operand)?, wanted)
    }

    pub fn expect_all(
        &self,
        operands: &[Operand],
        wanted: impl ExactSizeIterator<Item = DeviceType>,
    ) -> Checked {
        require!(
            operands.len() == wanted.len(),
            "{} operands are given for {}",
            operands.len(),
            wanted.len()
        );
        operands.iter().zip(wanted).try_for_each(|(&operand, ty)| self.expect(operand, &ty))
    }

    /// The type of what a place holds.
    pub fn place(&self, place: &Place) -> Checked<&'a DeviceType> {
        let route = self.scope.route(place)?;
        if let Root::Local(local) | Root::Deref(local) = place.root {
            self.read(Operand::Local(local))?;
        }
        for part in &route.parts {
            if let Part::Element { index, .. } = part {
                self.expect(*index, &DeviceType::INDEX)?;
            }
        }
        Ok(route.ty())
    }
}
