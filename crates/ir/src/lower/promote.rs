//! Borrowed constants.
//!
//! rustc gives some borrowed expressions, such as `&[1 << 4, 2]`, a static lifetime. Here every borrowed value that
//! follows from constants gets one, which covers all of those and changes no result.

use std::collections::HashMap;

use super::Flow;
use super::builder::Builder;
use super::place::Spot;
use crate::tree::Expr;
use crate::*;

impl Builder<'_, '_> {
    /// The place of an expression that is only read, but may be borrowed.
    pub fn lasting_place(&mut self, expr: &Expr) -> Flow<Spot> {
        let first = self.body.len();
        let spot = self.place(expr, false)?;
        self.promote(spot, first)
    }

    /// The same for a method's receiver, which is borrowed only if it is no reference itself.
    pub fn lasting_receiver(&mut self, expr: &Expr) -> Flow<Spot> {
        let first = self.body.len();
        let spot = self.place(expr, false)?;
        if self.is_reference(&spot) { Ok(spot) } else { self.promote(spot, first) }
    }

    /// Moves a place to a table, if it is part of a constant that the statements from `first` on work out.
    pub fn promote(&mut self, spot: Spot, first: usize) -> Flow<Spot> {
        let Spot::Sized(Place { root: Root::Local(local), path }, ty) = &spot else { return Ok(spot) };
        let Some(constant) = Folder::new(self, &self.body[first..]).local(*local) else { return Ok(spot) };
        let table = self.stored(self.type_of(Operand::Local(*local)), constant)?;
        let (mut place, _) = self.sized(table)?;
        place.path.extend(path);
        Ok(Spot::Sized(place, ty.clone()))
    }
}

/// Works out temporaries. The constant of a reference is that of its target.
struct Folder<'f, 'k> {
    builder: &'f Builder<'f, 'k>,
    definitions: HashMap<LocalId, &'f Value>,
    /// The temporaries that hold a literal, and are written only once.
    literals: HashMap<LocalId, Literal>,
}

impl<'f, 'k> Folder<'f, 'k> {
    fn new(builder: &'f Builder<'f, 'k>, statements: &'f [Located]) -> Self {
        let definitions = statements.iter().filter_map(|located| match &located.statement {
            Statement::Set(local, value) => Some((*local, value)),
            _ => None,
        });
        let mut written = HashMap::new();
        walk(statements, &mut |located| {
            if let Statement::Write(Place { root: Root::Local(local), path }, value) = &located.statement {
                let is_temporary = path.is_empty() && builder.locals[*local].name.is_none();
                let literal = if let Operand::Literal(literal) = value { Some(*literal) } else { None };
                written
                    .entry(*local)
                    .and_modify(|known| *known = None)
                    .or_insert(literal.filter(|_| is_temporary));
            }
        });
        // A temporary that is written inside a branch or loop may have had another value before.
        let literals = statements.iter().filter_map(|located| match &located.statement {
            Statement::Write(Place { root: Root::Local(local), .. }, _) => Some((*local, written[local]?)),
            _ => None,
        });
        Self { builder, definitions: definitions.collect(), literals: literals.collect() }
    }

    fn local(&self, local: LocalId) -> Option<Constant> {
        if let Some(literal) = self.literals.get(&local) {
            return Some(Constant::Scalar(*literal));
        }
        let ty = self.builder.type_of(Operand::Local(local));
        let scalar = |bits| Some(Constant::Scalar(Literal::new(ty.scalar()?, bits)));
        match self.definitions.get(&local)? {
            // A shared borrow would have been promoted already, so this one may be written through.
            Value::Address(Place { root: Root::Local(_), .. }) => None,
            Value::Read(place) | Value::Address(place) => self.place(place),
            Value::Tag(place @ Place { root: Root::Local(whole), path }) if path.is_empty() => {
                match (self.builder.type_of(Operand::Local(*whole)), self.place(place)?) {
                    (Type::Record(record), Constant::Record(variant, _)) => {
                        scalar(record.variants[variant].tag as u64)
                    }
                    _ => None,
                }
            }
            Value::Unary(op, a) => self.scalar(*a).and_then(|a| scalar(arithmetic::unary(*op, a.ty, a.bits))),
            Value::Binary(op, a, b) => {
                let a = self.scalar(*a)?;
                scalar(arithmetic::binary(*op, a.ty, a.bits, self.scalar(*b)?.bits))
            }
            Value::Cast(a) => {
                self.scalar(*a).and_then(|a| scalar(arithmetic::cast(a.ty, ty.scalar()?, a.bits)))
            }
            Value::Record(variant, fields) => Some(Constant::Record(*variant, self.operands(fields)?)),
            Value::Array(items) => Some(Constant::Elements(self.operands(items)?)),
            Value::Repeat(item) if let Type::Array(_, len) = ty => {
                Some(Constant::Elements(vec![self.operand(*item)?; len]))
            }
            Value::Slice(start, len) => self.slice(*start, *len),
            Value::Element(slice, index) => self.step(self.operand(*slice)?, Step::Index(*index)),
            _ => None,
        }
    }

    fn operand(&self, operand: Operand) -> Option<Constant> {
        match operand {
            Operand::Local(local) => self.local(local),
            Operand::Literal(literal) => Some(Constant::Scalar(literal)),
        }
    }

    fn operands(&self, operands: &[Operand]) -> Option<Vec<Constant>> {
        operands.iter().map(|&operand| self.operand(operand)).collect()
    }

    fn scalar(&self, operand: Operand) -> Option<Literal> {
        if let Constant::Scalar(literal) = self.operand(operand)? { Some(literal) } else { None }
    }

    fn place(&self, place: &Place) -> Option<Constant> {
        let shared = &self.builder.shared;
        let (whole, path) = match (place.root, place.path.as_slice()) {
            (Root::Deref(local), [Step::Field(_, table), path @ ..])
                if self.builder.tables == Some(local) =>
            {
                (shared.tables.constant(*table).clone(), path)
            }
            (Root::Local(local) | Root::Deref(local), path) => (self.local(local)?, path),
            (Root::Static(index), path) => (shared.output.statics[index].1.clone(), path),
            (Root::Shared, _) => return None,
        };
        path.iter().try_fold(whole, |whole, step| self.step(whole, *step))
    }

    fn step(&self, whole: Constant, step: Step) -> Option<Constant> {
        match (whole, step) {
            (Constant::Record(_, fields), Step::Field(_, field)) => fields.into_iter().nth(field),
            (Constant::Elements(items), Step::Index(index)) => {
                items.into_iter().nth(self.scalar(index)?.bits as usize)
            }
            _ => None,
        }
    }

    /// A run of an array's elements, from the address of the first.
    fn slice(&self, start: Operand, len: Operand) -> Option<Constant> {
        let Operand::Local(start) = start else { return None };
        let Value::Address(first) = self.definitions.get(&start)? else { return None };
        let (Step::Index(index), path) = first.path.split_last()? else { return None };
        if let Root::Local(_) = first.root {
            return None;
        }
        let Constant::Elements(items) = self.place(&Place { root: first.root, path: path.to_vec() })? else {
            return None;
        };
        let rest = items.get(self.scalar(*index)?.bits as usize..)?;
        Some(Constant::Elements(rest.get(..self.scalar(len)?.bits as usize)?.to_vec()))
    }
}
